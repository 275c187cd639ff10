"""A PPG as the denoised one-second segments of Palanisamy and Rajaguru (2023)."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.spans import covered
from cardiokit.signal.decomposition.ica import ica_denoise
from cardiokit.signal.filters import highpass, resample
from cardiokit.signal.ppg.wave import BAND_HZ, WAVE_RATE_HZ, PulseWave, find_pulses, pulse_wave

SEGMENT_RATE_HZ = 200
EPOCH_STATISTICS = ("mean", "sd", "change")
_LEAST_SPREAD = 0.04
_AFTER_FOOT = 70  # samples; the upstroke tells less of the rhythm than when the next one comes


def pulse_segments(
    x: Floats, rate_hz: float, length: int = 200, aligned: bool = True, ica: bool = True
) -> Floats:
    """Z-scored rows of `length` samples at 200 Hz that avoid gaps; none if the signal is dead.

    If `aligned`, each moves from its place in a row of blocks to the nearest foot of a pulse, so
    that columns are comparable.
    """
    return located_segments(x, rate_hz, length, aligned, ica)[1]


def epoch_statistics(segments: Floats) -> Floats:
    """The `EPOCH_STATISTICS` of each column: its mean, and the logs of how far it varies.

    One second shows no rhythm, but an uneven rhythm makes the segments differ.
    """
    changes = np.diff(segments, axis=0) if len(segments) > 1 else np.zeros_like(segments)
    spreads = np.append(segments.std(axis=0), np.sqrt((changes**2).mean(axis=0)))
    return np.append(segments.mean(axis=0), np.log(spreads + _LEAST_SPREAD))


def located_segments(
    x: Floats, rate_hz: float, length: int, aligned: bool, ica: bool, every_pulse: bool = False
) -> tuple[Ints, Floats]:
    """The starts and the rows of `pulse_segments`.

    With `every_pulse`, an aligned segment starts 0.35 s after each foot, so they may overlap.
    """
    ppg = pulse_wave(x, rate_hz)
    if ppg is None:
        return np.empty(0, np.int64), np.empty((0, length))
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
        starts = _nearest_feet(ppg, starts, len(signal) - length, every_pulse)
    step = rate_hz / SEGMENT_RATE_HZ
    starts = starts[covered(ppg.gaps, starts * step, (starts + length) * step) == 0]
    rows = signal[starts[:, None] + np.arange(length)]
    spread = rows.std(axis=1)
    rows = rows[spread > 0]
    return starts[spread > 0], (rows - rows.mean(axis=1, keepdims=True)) / spread[spread > 0, None]


def _nearest_feet(ppg: PulseWave, starts: Ints, last: int, every_pulse: bool) -> Ints:
    feet = find_pulses(ppg.wave, ppg.slope).feet * (SEGMENT_RATE_HZ // WAVE_RATE_HZ)
    feet += _AFTER_FOOT * every_pulse
    feet = feet[feet <= last]
    if not len(feet):
        return starts
    if every_pulse:
        return feet
    return np.unique(feet[np.searchsorted((feet[1:] + feet[:-1]) / 2, starts)])
