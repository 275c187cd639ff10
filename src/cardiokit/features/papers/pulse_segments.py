"""A PPG as the denoised one-second segments of Palanisamy and Rajaguru (2023)."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.spans import covered
from cardiokit.signal.decomposition.ica import ica_denoise
from cardiokit.signal.filters import highpass, resample
from cardiokit.signal.ppg.wave import BAND_HZ, WAVE_RATE_HZ, PulseWave, find_pulses, pulse_wave

SEGMENT_RATE_HZ = 200


def pulse_segments(
    x: Floats, rate_hz: float, length: int = 200, aligned: bool = True, ica: bool = True
) -> Floats:
    """Z-scored rows of `length` samples at 200 Hz that avoid gaps; none if the signal is dead.

    If `aligned`, each moves from its place in a row of blocks to the nearest foot of a pulse, so
    that columns are comparable.
    """
    ppg = pulse_wave(x, rate_hz)
    if ppg is None:
        return np.empty((0, length))
    signal = resample(ppg.raw, rate_hz, SEGMENT_RATE_HZ)
    # Upsampling stops at the last sample, short of the end of its period.
    missing = max(round(len(x) * SEGMENT_RATE_HZ / rate_hz) - len(signal), 0)
    signal = np.append(signal, np.full(missing, signal[-1]))
    if ica:
        # Copies 50 ms apart cannot part drift from the pulse, and ICA would drop the two together.
        signal = highpass(signal, SEGMENT_RATE_HZ, BAND_HZ[0])
        signal = ica_denoise(signal, SEGMENT_RATE_HZ, BAND_HZ)
    starts: Ints = np.arange(len(signal) // length) * length
    if aligned:
        starts = _nearest_feet(ppg, starts, len(signal) - length)
    step = rate_hz / SEGMENT_RATE_HZ
    starts = starts[covered(ppg.gaps, starts * step, (starts + length) * step) == 0]
    rows = signal[starts[:, None] + np.arange(length)]
    spread = rows.std(axis=1)
    rows = rows[spread > 0]
    return (rows - rows.mean(axis=1, keepdims=True)) / spread[spread > 0, None]


def _nearest_feet(ppg: PulseWave, starts: Ints, last: int) -> Ints:
    feet = find_pulses(ppg.wave, ppg.slope).feet * (SEGMENT_RATE_HZ // WAVE_RATE_HZ)
    feet = feet[feet <= last]
    if not len(feet):
        return starts
    return np.unique(feet[np.searchsorted((feet[1:] + feet[:-1]) / 2, starts)])
