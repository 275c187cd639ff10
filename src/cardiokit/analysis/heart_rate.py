"""The heart rate of a series of intervals in which NaN marks a gap."""

import math

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.core.spans import spans_of

RUNNING_INTERVALS = 8  # even, so that bigeminy averages out
_FEWEST_INTERVALS = 4


def mean_rate_bpm(intervals_s: Floats) -> float:
    """Beats per minute of the time between beats; NaN without an interval."""
    n_intervals = np.count_nonzero(~np.isnan(intervals_s))
    return float(60 * n_intervals / np.nansum(intervals_s)) if n_intervals else math.nan


def running_rate_bpm(intervals_s: Floats) -> Floats:
    """For each interval, the rate over the `RUNNING_INTERVALS` around it.

    The window shifts or shrinks so that it crosses no gap. Under four intervals it gives NaN.
    """
    return _running_rate_bpm(intervals_s, spans_of(~np.isnan(intervals_s)))


@kernel
def _running_rate_bpm(intervals_s: Floats, runs: Ints) -> Floats:
    rate_bpm = np.full(len(intervals_s), np.nan)
    for k in range(len(runs)):
        start, stop = runs[k, 0], runs[k, 1]
        count = min(stop - start, RUNNING_INTERVALS)
        for i in range(start, stop if count >= _FEWEST_INTERVALS else start):
            first, elapsed_s = max(min(i - RUNNING_INTERVALS // 2, stop - count), start), 0.0
            for j in range(first, first + count):
                elapsed_s += intervals_s[j]
            rate_bpm[i] = 60 * count / elapsed_s
    return rate_bpm
