"""How far the oddest intervals and beats of a window stand from the rest.

They belong to the time-domain and wavelet families of Kusuma and Jothi (2022). A mean over a
minute hides a single ectopic beat; these do not. All are logged.
"""

from typing import Any

import numpy as np
import pywt

from cardiokit.core.arrays import Floats
from cardiokit.signal.filters import moving_median

BEAT_START_S, BEAT_SAMPLES = -0.25, 256
_OF_INTERVALS = (
    *("shortest_rr", "longest_rr", "largest_rr_fall", "largest_rr_rise", "usual_rr_change"),
    *("deepest_rr_notch", "second_rr_notch"),
    *("rr_notch_over_usual", "rr_fall_over_usual", "rr_rise_over_usual"),
)
_OF_SHAPES = ("oddest", "second_oddest", "usual_distance", "oddest_over_usual")
EXTREME_COLUMNS = (
    *_OF_INTERVALS,
    *(f"{band}_{name}" for band in ("qrs", "slow") for name in _OF_SHAPES),
    "oddest_early_beat",
)
_N_QRS, N_COEFFICIENTS = 16, 26
_FEWEST_INTERVALS = 5
_FLOOR, _LEAST_CHANGE, _JOINT_FLOOR = 0.02, 0.005, 0.002


def beat_coefficients(beats: Floats) -> Floats:
    """The wavelet coefficients of each row's QRS complex, then those of its slow waves."""
    centred = beats - beats.mean(axis=1, keepdims=True)
    a5, d5, d4, d3, *_ = pywt.wavedec(centred, "sym4", level=5, mode="periodization")
    return np.hstack([d5[:, 2:5], d4[:, 4:9], d3[:, 8:16], a5[:, 2:7], d5[:, 2:7]])


def extreme_features(before_s: Floats, coefficients: Floats) -> Floats:
    """`EXTREME_COLUMNS` of one window, from each beat's interval and `beat_coefficients`."""
    known = ~np.isnan(coefficients[:, 0])
    intervals = np.log(before_s)
    changes = np.diff(intervals)
    notches = np.minimum(-changes[:-1], changes[1:])
    notches = np.sort(notches[~np.isnan(notches)])
    if min(len(notches), known.sum()) < _FEWEST_INTERVALS:
        return np.full(len(EXTREME_COLUMNS), np.nan)
    late = intervals - moving_median(intervals, 9)
    usual = np.nanmedian(np.abs(changes)) + _LEAST_CHANGE
    fall, rise = -np.nanmin(changes), np.nanmax(changes)
    figures = [*_logged(-np.nanmin(late), np.nanmax(late), fall, rise), np.log(usual)]
    figures += _logged(notches[-1], notches[-2], *np.divide([notches[-1], fall, rise], usual))
    qrs, slow = map(_distances, np.split(coefficients[known], [_N_QRS], axis=1))
    for distances in (qrs, slow):
        largest, second, median, high = _logged(
            *np.sort(distances)[:-3:-1], *np.quantile(distances, [0.5, 0.8])
        )
        figures += [largest, second, median, largest - high]
    return np.array([*figures, np.log(np.nanmax(-late[known] * qrs, initial=0) + _JOINT_FLOOR)])


def _distances(coefficients: Floats) -> Floats:
    usual = np.median(coefficients, axis=0)
    return np.linalg.norm(coefficients - usual, axis=1) / (np.linalg.norm(usual) + 1e-9)


def _logged(*values: Any) -> list[float]:
    return np.log(np.maximum(values, 0) + _FLOOR).tolist()
