"""Files whose sampling rate changes on the way, and bringing their parts to one rate."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cardiokit.core import limits
from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.errors import CardiokitError
from cardiokit.io.formats.text.timestamps import Timeline, disordered, new_times, timeline
from cardiokit.io.source import Trace

_STRIDE, _BLOCK = 8, 9  # rows to a step, and steps to a block whose median step is its period
_FEWEST_BLOCKS = 3  # at one rate
_LEAST_CHANGE, _NOISE_MARGIN = 0.015, 5.0
_LOST_ROW = 1.75  # usual steps
_MOST_PARTS = 1_000
_JOINING = 2.5  # samples by which two parts may miss each other


class Part(NamedTuple):
    """Rows at one rate. The first of them was sampled at `start_s`."""

    rows: slice
    start_s: float
    clock: Timeline


def parts_by_rate(times: Floats, unit_s: float | None, source: str) -> list[Part]:
    """Split a file where its rate changes for good.

    Parameters
    ----------
    times : array
        Each row's time, oldest first; NaN where unknown.
    unit_s : float or None
        Their unit, if the file states it.
    source : str
        The file's name.

    Returns
    -------
    list of Part
        Empty if the file has one rate, with or without gaps.
    """
    cuts = _likely_changes(times)
    while 0 < len(cuts) < _MOST_PARTS:
        spans = [slice(*span) for span in pairwise([0, *cuts, len(times)])]
        try:
            clocks = [clock for span in spans if (clock := timeline(times[span], unit_s, source))]
        except CardiokitError:  # the whole file's timeline names the fault
            break
        if len(clocks) < len(spans) or len({clock.unit_s for clock in clocks}) > 1:
            break
        changes = _differ([clock.rate_hz for clock in clocks])
        changes &= _differ([_unbroken_step(times[span]) for span in spans])
        if changes.all():
            return [
                Part(span, clock.first_time(times[span]) * clock.unit_s, clock)
                for span, clock in zip(spans, clocks, strict=True)
            ]
        cuts = cuts[changes]
    return []


def at_one_rate(values: Floats, parts: Sequence[Part], source: str) -> Trace:
    """Interpolate the slower `parts` of the `values` up to the fastest rate, keeping all gaps."""
    rate_hz = max(part.clock.rate_hz for part in parts)
    reach = _JOINING * rate_hz / min(part.clock.rate_hz for part in parts)
    runs: list[Floats] = []
    places, end = [], 0
    for rows, start_s, clock in parts:
        ratio = rate_hz / clock.rate_hz
        first = (start_s - parts[0].start_s) * rate_hz
        if first < end - reach:
            raise disordered(source, f"its time goes back after {rows.start:,} samples")
        limits.RECORDING_SAMPLES.check(first + len(values[rows]) * ratio, source)
        first = end if first < end + reach else first
        pieces = np.split(values[rows], clock.run_starts[1:])
        for run, place in zip(pieces, clock.run_places.tolist(), strict=True):
            wanted = np.arange(round(len(run) * ratio)) / ratio
            runs.append(run if ratio == 1 else np.interp(wanted, np.arange(len(run)), run))
            places.append(max(round(first + place * ratio), end))
            end = places[-1] + len(runs[-1])
    starts = np.cumsum([0, *map(len, runs[:-1])])
    return Trace.of(np.concatenate(runs), rate_hz).with_gaps(starts, np.array(places))


def _differ(amounts: Sequence[float]) -> Bools:
    return np.abs(np.diff(np.log(amounts))) > _LEAST_CHANGE


def _unbroken_step(times: Floats) -> float:
    """The mean time per row where none is lost. Frequent losses only look like a lower rate."""
    rows = np.flatnonzero(new_times(times))
    steps = np.abs(np.diff(times[rows]) / np.diff(rows))
    return float(steps[steps <= _LOST_ROW * np.median(steps)].mean())


def _likely_changes(times: Floats) -> Ints:
    """The rows at which the usual step in time changes and stays so. A gap is one odd step."""
    rows = np.flatnonzero(new_times(times))
    stride = max(round(_STRIDE * len(rows) / max(len(times), 1)), 1)
    marks = rows[::stride]
    steps = np.diff(times[marks]) / np.diff(marks)
    periods = np.median(steps[: len(steps) // _BLOCK * _BLOCK].reshape(-1, _BLOCK), axis=1)
    if len(periods) < 2 * _FEWEST_BLOCKS or not (periods > 0).all():
        return np.empty(0, np.int64)
    levels = np.log(periods)
    least = max(_LEAST_CHANGE, _NOISE_MARGIN * float(np.median(np.abs(np.diff(levels)))))
    ahead = np.lib.stride_tricks.sliding_window_view(levels, _FEWEST_BLOCKS)
    steady = np.flatnonzero(np.ptp(ahead, axis=1) < least)
    level, size, cuts = np.median(ahead[steady], axis=1), stride * _BLOCK, []
    for k in np.flatnonzero(np.abs(np.diff(level)) > least).tolist():
        near = rows[steady[k] * size : (steady[k + 1] + _FEWEST_BLOCKS) * size]
        cuts.append(_exact_change(near, times[near], math.exp(level[k]), math.exp(level[k + 1])))
    return np.unique(np.array(cuts, np.int64))


def _exact_change(rows: Ints, ticks: Floats, before: float, after: float) -> int:
    """The row up to which the steps fit one period best, and from which the other."""
    steps = np.diff(ticks) / np.diff(rows)
    fit = np.minimum(np.abs(steps - before), abs(after - before))
    fit -= np.minimum(np.abs(steps - after), abs(after - before))
    last = int(np.argmin(np.cumsum(fit))) + 1
    is_gap = last < len(steps) and steps[last] > 2 * max(before, after)
    return int(rows[last + is_gap])
