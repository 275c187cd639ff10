"""Heart rate variability of a whole recording, from its normal-to-normal (NN) intervals."""

import math

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.spans import within
from cardiokit.features.hrv import FREQUENCY_COLUMNS, GEOMETRIC_COLUMNS, hrv
from cardiokit.signal.filters import moving_median

FEWEST_INTERVALS = 20

_ENOUGH_S, _ENOUGH_SHARE = 300.0, 1 / 3  # either will do
_NEED_MANY, _MANY = (*GEOMETRIC_COLUMNS, "sample_entropy", "dfa_alpha1"), 100
#: The Task Force asks for about a minute of recording for HF, and two for all that needs LF.
_SHORTEST_S = dict.fromkeys(FREQUENCY_COLUMNS, 120.0) | {"hf_ms2": 60.0}
_CONTEXT, _FURTHEST = 11, 0.3
_SEGMENT_S, _FEWEST_SEGMENTS = 300.0, 6


def normal_intervals(beats: Beats, labels: Texts, excluded: Ints) -> Bools:
    """Which intervals join two N beats that lie outside the `excluded` spans.

    One that is 30% off the median of its neighbours is left out too: a beat was missed, added or
    mistyped there, and a single such error can double RMSSD.
    """
    normal = (labels == "N") & ~within(beats.samples, excluded)
    intervals_s = np.where(normal[:-1] & normal[1:], beats.intervals_s, np.nan)
    kept = ~np.isnan(intervals_s)
    nn_s = intervals_s[kept]
    kept[kept] = np.abs(nn_s / moving_median(nn_s, _CONTEXT) - 1) <= _FURTHEST
    return kept


def variability(beats: Beats, normal: Bools) -> dict[str, float] | None:
    """The figures of `features.hrv`, SDANN and the SDNN index; None if too little is left.

    Source: ESC/NASPE Task Force (1996). A single figure with too little behind it is NaN.
    """
    intervals_s = beats.intervals_s
    count, enough_s = int(normal.sum()), min(_ENOUGH_S, _ENOUGH_SHARE * np.nansum(intervals_s))
    if count < FEWEST_INTERVALS or intervals_s[normal].sum() < enough_s:
        return None
    nn_ms, time_s = np.where(normal, 1000 * intervals_s, np.nan), beats.time_s[1:]
    figures = {"nn_intervals": count, **hrv(nn_ms, time_s)}
    if count < _MANY:
        figures |= dict.fromkeys(_NEED_MANY, math.nan)
    # A recording holds up to one more interval at each end, and the first one ends at its time.
    spanned_s = np.ptp(time_s[normal]) + 3 * intervals_s[normal].mean()
    figures |= {name: math.nan for name, least_s in _SHORTEST_S.items() if spanned_s < least_s}
    return figures | _by_segment(nn_ms[normal], time_s[normal])


def _by_segment(nn_ms: Floats, time_s: Floats) -> dict[str, float]:
    """Over the five-minute segments that are at least half NN intervals."""
    segments = np.split(nn_ms, np.searchsorted(time_s, np.arange(0, time_s[-1], _SEGMENT_S)))
    full = [segment for segment in segments if segment.sum() >= 1000 * _SEGMENT_S / 2]
    if len(full) < _FEWEST_SEGMENTS:
        return {"sdann_ms": math.nan, "sdnn_index_ms": math.nan}
    return {
        "sdann_ms": float(np.std([segment.mean() for segment in full], ddof=1)),
        "sdnn_index_ms": float(np.mean([segment.std(ddof=1) for segment in full])),
    }
