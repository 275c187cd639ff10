"""How irregular a window of beat intervals is, and whether the irregularity has a pattern.

Atrial fibrillation has none. Ectopic and missed beats leave a steady interval with departures
from it that repeat or add up to whole cycles, and sinus arrhythmia changes smoothly.
"""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.jit import kernel
from cardiokit.features.ragged import (
    gather,
    relative_change,
    row_count,
    row_mean,
    row_median,
    row_quantiles,
    window_index,
)
from cardiokit.features.rhythm.windows import rhythm_intervals_s

_PATTERN_COLUMNS = (
    *("pairs_2pc", "pairs_5pc", "pairs_12pc", "paired_twice_5pc", "paired_twice_12pc"),
    *("nearest_interval", "nearest_couple", "mode_share", "cycle_ratio", "cycle_misfit"),
    *("cycle_share", "steady_run"),
)
COLUMNS = (
    *("intervals", "interval_s", "shortest", "short", "long", "longest", "spread", "deviation"),
    *("skew", "step_10", "step_25", "step_50", "step_75", "step_mean", "step_s"),
    *("lag_2", "lag_3", "lag_4", "best_lag", "bend", "correlation_1", "correlation_2"),
    *("widest_gap", "second_gap", "after_short", "after_short_spread", "before_short_spread"),
    *_PATTERN_COLUMNS,
)


def irregularity(beats: Beats, windows: Ints) -> Floats:
    """One row of `COLUMNS` for each window, given as (n, 2) [start, stop) samples.

    Columns without a unit are counts, shares, or relative to the window's median interval.
    """
    start = int(windows.min())
    beats = beats.between(start, int(windows.max()))
    first, stop = np.searchsorted(beats.samples, windows - start).T
    intervals_s, stop = rhythm_intervals_s(beats), np.maximum(stop - 1, first)
    rr = gather(intervals_s, window_index(first, stop, len(intervals_s)))
    with np.errstate(invalid="ignore", divide="ignore"):
        median_s = row_median(rr)
        rr /= median_s[:, None]
        patterns = np.full((len(rr), len(_PATTERN_COLUMNS)), np.nan)
        _patterns(rr, stop - first, patterns)
        steps = _steps(rr)
        columns = [row_count(rr), median_s, *_distribution(rr), *steps, steps[2] * median_s]
        return np.column_stack([*columns, *_order(rr), *_clusters(rr), patterns])


def _distribution(rr: Floats) -> list[Floats]:
    shortest, short, low, high, long, longest = row_quantiles(rr, 0, 0.1, 0.25, 0.75, 0.9, 1)
    centred = rr - row_mean(rr)[:, None]
    squares = centred * centred
    deviation = np.sqrt(row_mean(squares))
    skew = row_mean(squares * centred) / deviation**3
    return [shortest, short, long, longest, high - low, deviation, skew]


def _steps(rr: Floats) -> list[Floats]:
    steps = relative_change(rr)
    return [*row_quantiles(steps, 0.1, 0.25, 0.5, 0.75), row_mean(steps)]


def _order(rr: Floats) -> list[Floats]:
    """Bigeminy and its like repeat at some lag; a smooth swing has small bends."""
    step, *lags = (row_median(relative_change(rr, lag)) for lag in (1, 2, 3, 4))
    bend = row_mean(np.abs(np.diff(rr, 2))) / row_mean(np.abs(np.diff(rr)))
    centred = rr - row_mean(rr)[:, None]
    variance = row_mean(centred * centred)
    correlations = [row_mean(centred[:, lag:] * centred[:, :-lag]) / variance for lag in (1, 2)]
    return [*(lag / step for lag in lags), np.fmin.reduce([step, *lags]), bend, *correlations]


def _clusters(rr: Floats) -> list[Floats]:
    """Premature beats stand apart from the rest, between intervals that are alike."""
    gaps = np.nan_to_num(np.diff(np.sort(np.log(rr))))
    gaps = np.sort(gaps) / gaps.sum(axis=1, keepdims=True)
    early = (rr[:, 1:-1] < 0.85 * rr[:, :-2]) & (rr[:, 1:-1] < rr[:, 2:])
    before = np.where(early, rr[:, :-2], np.nan)
    after = np.where(early, rr[:, 2:], np.nan)
    spreads = [row_mean(np.abs(side - row_mean(side)[:, None])) for side in (after, before)]
    return [gaps[:, -1], gaps[:, -2], row_mean(after), *spreads]


@kernel
def _patterns(rows: Floats, lengths: Ints, out: Floats) -> None:
    """Compare each interval with every other: the counts of sample entropy, and the cycle."""
    for row in range(len(rows)):
        rr, n = rows[row], lengths[row]
        known = couples = close_2 = close_5 = close_12 = twice_5 = twice_12 = most = 0
        nearest = nearest_couple = 0.0
        for i in range(n):
            if np.isnan(rr[i]):
                continue
            alike, best, best_couple = 0, 1.0, 1.0
            scale = 1 / rr[i]
            for j in range(n):
                apart = abs(rr[i] - rr[j]) * scale
                if j == i or np.isnan(apart):
                    continue
                close_2 += apart < 0.02
                alike += apart < 0.05
                close_12 += apart < 0.12
                best = min(best, apart)
                if i > 0 and j > 0:
                    earlier = abs(rr[i - 1] - rr[j - 1]) * scale
                    both = 1.0 if np.isnan(earlier) else max(apart, earlier)
                    twice_5 += both < 0.05
                    twice_12 += both < 0.12
                    best_couple = min(best_couple, both)
            known += 1
            close_5 += alike
            most = max(most, alike)
            nearest += np.log(best + 0.01)
            if best_couple < 1:
                couples += 1
                nearest_couple += np.log(best_couple + 0.01)
        if known < 2:
            continue
        pairs, couple_pairs = known * (known - 1), couples * (couples - 1)
        out[row, 0], out[row, 1], out[row, 2] = close_2 / pairs, close_5 / pairs, close_12 / pairs
        if couple_pairs:
            out[row, 3], out[row, 4] = twice_5 / couple_pairs, twice_12 / couple_pairs
        out[row, 5], out[row, 6] = nearest / known, nearest_couple / couples
        out[row, 7] = (most + 1) / known
        out[row, 8], out[row, 9], out[row, 10] = _cycle(rr, n, known)
        out[row, 11] = _steady_run(rr, n) / known


@kernel
def _cycle(rr: Floats, n: int, known: int) -> tuple[float, float, float]:
    """The steady cycle that best explains the intervals, its misfit and the share it explains.

    An interval is explained if it lasts one or two cycles, or two together with a neighbour.
    """
    best_cycle, best_misfit, best_share = 1.0, np.inf, 0.0
    for candidate in range(0, n, 1 + n // 12):
        cycle = rr[candidate]
        if np.isnan(cycle):
            continue
        misfit, explained = 0.0, 0
        for i in range(n):
            if np.isnan(rr[i]):
                continue
            off = min(abs(rr[i] - cycle), abs(rr[i] - 2 * cycle))
            if i + 1 < n and rr[i] < cycle < rr[i + 1]:
                off = min(off, abs(rr[i] + rr[i + 1] - 2 * cycle))
            if i > 0 and rr[i - 1] < cycle < rr[i]:
                off = min(off, abs(rr[i] + rr[i - 1] - 2 * cycle))
            misfit += min(off / cycle, 0.15)
            explained += off < 0.06 * cycle
        if misfit < best_misfit:
            best_cycle, best_misfit, best_share = cycle, misfit, explained / known
    return best_cycle, best_misfit / known, best_share


@kernel
def _steady_run(rr: Floats, n: int) -> int:
    longest = run = 0
    for i in range(1, n):
        run = run + 1 if abs(rr[i] - rr[i - 1]) < 0.06 * rr[i] else 0
        longest = max(longest, run)
    return longest
