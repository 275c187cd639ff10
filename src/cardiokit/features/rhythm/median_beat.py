"""The shape of a window's median beat, and how far the other beats depart from it.

The beat is turned so that its largest QRS deflection points up, and scaled to a QRS height of 1.
"""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.features.rhythm.repetition import beat_waves
from cardiokit.signal.cleaning import MONITOR_HZ
from cardiokit.signal.templates import template

_BEAT_S = (-0.32, 0.52)
_TIME_MS = np.arange(round(_BEAT_S[0] * MONITOR_HZ), round(_BEAT_S[1] * MONITOR_HZ) + 1) * (
    1000 / MONITOR_HZ
)
_SAMPLED_MS = (*range(-280, -60, 40), *range(-60, 80, 20), *range(80, 500, 40))
_QRS_MS, _P_MS, _T_MS, _BASELINE_MS = (-100, 120), (-300, -80), (140, 460), (-100, -60)

COLUMNS = (
    *(f"beat_at_{time_ms}_ms" for time_ms in _SAMPLED_MS),
    *("qrs_ms", "qrs_upright", "p_height", "p_ms", "t_height", "t_ms", "t_end_ms"),
    *("departure_50", "departure_90", "least_like", "unlike_share", "early_unlike_share"),
)


def median_beat(ecg: Floats, time_s: Floats) -> Floats:
    """The `COLUMNS` of the beats at `time_s` in an ECG in the monitor band; NaN under three."""
    if len(time_s) < 3:
        return np.full(len(COLUMNS), np.nan)
    beats = beat_waves(ecg, time_s, _BEAT_S)
    beats -= beats[:, _during(_BASELINE_MS)].mean(axis=1, keepdims=True)
    qrs = template(beats[:, _during(_QRS_MS)])
    upright = qrs.max() >= -qrs.min()
    with np.errstate(invalid="ignore", divide="ignore"):
        beats /= np.ptp(qrs) * (1 if upright else -1)
        beat = template(beats)
        t_height, t_ms = _peak(beat, _T_MS)
        shape = [_qrs_ms(beat), upright, *_peak(beat, _P_MS), t_height, t_ms]
        shape.append(_t_end_ms(beat, t_height, t_ms))
        sampled = np.interp(_SAMPLED_MS, _TIME_MS, beat)
        return np.concatenate([sampled, shape, _departures(beats, beat, np.diff(time_s))])


def _during(zone_ms: tuple[float, float]) -> slice:
    return slice(*np.searchsorted(_TIME_MS, [zone_ms[0], zone_ms[1] + 1]))


def _qrs_ms(beat: Floats) -> float:
    """The time in which the middle 85% of the QRS complex's rise and fall happens."""
    travel = np.abs(np.gradient(beat))[_during(_QRS_MS)].cumsum()
    onset_ms, end_ms = np.interp([0.075, 0.925], travel / travel[-1], _TIME_MS[_during(_QRS_MS)])
    return float(end_ms - onset_ms)


def _peak(beat: Floats, zone_ms: tuple[float, float]) -> tuple[float, float]:
    """Height and time of the point furthest from the line between the zone's ends."""
    zone = beat[_during(zone_ms)]
    height = zone - np.linspace(zone[0], zone[-1], len(zone))
    peak = np.abs(height).argmax()
    return height[peak], _TIME_MS[_during(zone_ms)][peak]


def _t_end_ms(beat: Floats, t_height: float, t_ms: float) -> float:
    """Where the T wave's return bends most: the point furthest under the chord from its peak."""
    after = _during((t_ms, t_ms + 200))
    wave = beat[after] * np.sign(t_height)
    return float(_TIME_MS[after][np.argmax(np.linspace(wave[0], wave[-1], len(wave)) - wave)])


def _departures(beats: Floats, beat: Floats, intervals_s: Floats) -> list[float]:
    distance = (beats - beat).std(axis=1)
    qrs = _during(_QRS_MS)
    likeness = np.corrcoef(beat[qrs], beats[:, qrs])[0, 1:]
    unlike, early = likeness < 0.8, intervals_s < 0.85 * np.median(intervals_s)
    shares = [unlike.mean(), (unlike[1:] & early).mean()]
    return [*np.quantile(distance, [0.5, 0.9]), likeness.min(), *shares]
