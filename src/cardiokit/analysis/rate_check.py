"""Noticing a sampling rate that is probably wrong."""

import math

import numpy as np

from cardiokit.analysis.heart_rate import mean_rate_bpm
from cardiokit.core.arrays import Floats
from cardiokit.core.beats import Beats
from cardiokit.core.findings import Finding
from cardiokit.core.recording import Recording
from cardiokit.signal.detection import find_beats

SLOWEST_BPM, FASTEST_BPM = 35, 180  # as the mean of a whole recording

_FACTORS = (2, 1 / 2, 4, 1 / 4, 8, 1 / 8)
_USUAL_HZ = {"ecg": (50, 10_000), "ppg": (15, 10_000)}
_PROBE_S, _CLEAR_SHARE, _FEWEST_BEATS = 30, 0.9, 10
_CYCLE, _STEADY = 6, 0.1  # bigeminy and trigeminy also repeat after six beats


def doubt_rate(recording: Recording, beats: Beats, fibrillating: bool) -> list[Finding]:
    """A finding if the sampling rate makes the heart rate implausible.

    A `fibrillating` heart really is too fast, so that casts no doubt.
    """
    rates_bpm = [mean_rate_bpm(beats.intervals_s)]
    if _readable_share(beats, recording.n_samples) < 0.5:
        rates_bpm.insert(0, _hidden_rate_bpm(recording))
    for rate_bpm in rates_bpm:
        if rate_bpm < SLOWEST_BPM or (rate_bpm > FASTEST_BPM and not fibrillating):
            message = (
                f"The stated sampling rate of {recording.rate_hz:g} Hz implies a heart rate of "
                f"{rate_bpm:.0f} bpm, which is implausible short of a grave arrhythmia. If the "
                "sampling rate is wrong, so is every result: check it and --fs."
            )
            return [Finding("implausible_rate", message)]
    return []


def _hidden_rate_bpm(recording: Recording) -> float:
    """The rate of a heartbeat too slow or fast for the detector, found at other sampling rates."""
    low_hz, high_hz = _USUAL_HZ[recording.kind]
    for factor in _FACTORS:
        if low_hz <= (rate_hz := factor * recording.rate_hz) <= high_hz:
            middle, half = recording.n_samples // 2, round(_PROBE_S * rate_hz / 2)
            x = recording.read(middle - half, middle + half)
            beats = find_beats(Recording.from_array(x, rate_hz, recording.kind))
            clear = _readable_share(beats, len(x)) >= _CLEAR_SHARE and _is_steady(beats)
            if clear and not _is_sine(x):
                return mean_rate_bpm(beats.intervals_s) / factor
    return math.nan


def _readable_share(beats: Beats, n_samples: int) -> float:
    return float(1 - np.diff(beats.unusable).sum() / n_samples)


def _is_sine(x: Floats) -> bool:
    """Breathing or hum, played at another speed, is as steady as a pulse but has no harmonics."""
    power = np.abs(np.fft.rfft(np.nan_to_num(x - np.nanmean(x)) * np.hanning(len(x)))) ** 2
    peak = int(power.argmax())
    return bool(power[max(peak - 2, 0) : peak + 3].sum() > 0.99 * power.sum())


def _is_steady(beats: Beats) -> bool:
    """Movement can pass for beats at some sampling rate, but it keeps no rhythm."""
    if len(beats.samples) < _FEWEST_BEATS:
        return False
    intervals = np.diff(beats.samples)
    return bool(np.median(np.abs(intervals[_CYCLE:] / intervals[:-_CYCLE] - 1)) < _STEADY)
