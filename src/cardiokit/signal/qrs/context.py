"""How a likely QRS complex fits among its neighbours in timing, size and shape."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.signal import filters
from cardiokit.signal.qrs.candidates import BACKGROUND_COLUMNS, RATE_HZ, Candidates

REFRACTORY = 20  # samples of the trace

_HOPELESS_LOGIT = -4.0
_N_SHAPE, _N_NEIGHBOURS = 32, 4
# A row starts with these for the beats before the peak, and again for those after it.
_LIKENESS, _ODDS, _IMBALANCE, _EXISTS, _BEST_LIKENESS, _RELATIVE_GAP, _GAP, _N_SIDE = range(8)
_IS_LIKELY, _RELATIVE_SPAN, _N_OWN = range(2 * _N_SIDE, 2 * _N_SIDE + 3)
# Then come these traits, averaged over each of `_WINDOWS`. The last two are the background's.
_LOGIT, _MEAN_LIKENESS, _UNLIKE, _WAVE_UNLIKE, _DISTANCE, _UNEVEN, _UNTIMELY, _SPAN = range(8)
_N_TRAITS = 10
_WINDOWS = ((0, 0), (4, 0), (0, 4), (12, 12), (40, 40))  # peaks before and after, to average over


def describe_context(candidates: Candidates, logits: Floats) -> tuple[Ints, Floats]:
    """The peaks that their shape's `logits` leave a chance, and a row for each."""
    kept = np.flatnonzero(logits > _HOPELESS_LOGIT)
    peaks, logits = candidates.peaks[kept], logits[kept].astype(np.float64)
    rows = np.zeros((len(peaks), _N_OWN + len(_WINDOWS) * _N_TRAITS), np.float32)
    if not len(peaks):
        return peaks, rows
    # With a bar below even odds, noise too gets neighbours to be compared with.
    likely = strongest(peaks, logits + 1.0)
    intervals = np.diff(peaks[likely], append=np.nan)
    usual = np.nan_to_num(filters.moving_median(intervals, 9), nan=RATE_HZ)
    traits = np.empty((len(peaks), _N_TRAITS))
    traits[:, -2:] = candidates.rows[kept[:, None], BACKGROUND_COLUMNS]
    shapes = _shapes(candidates.trace, candidates.envelope, peaks)
    sizes = candidates.envelope[peaks].astype(np.float64)
    _compare(peaks, logits, sizes, shapes, likely, usual, rows, traits)
    _average_traits(traits, 1 / (1 + np.exp(-logits)), rows)
    return peaks, rows


@kernel
def strongest(peaks: Ints, scores: Floats) -> Ints:
    """Indices of the positive scores; of two peaks within `REFRACTORY`, the higher one stays."""
    chosen, count = np.empty(len(peaks), np.int64), 0
    for k in range(len(peaks)):
        if scores[k] <= 0:
            continue
        if count == 0 or peaks[k] - peaks[chosen[count - 1]] >= REFRACTORY:
            chosen[count] = k
            count += 1
        elif scores[k] > scores[chosen[count - 1]]:
            chosen[count - 1] = k
    return chosen[:count]


@kernel(fastmath=True)
def _shapes(trace: Floats, envelope: Floats, peaks: Ints) -> Floats:
    """Two unit vectors per peak: the complex's slope, finely aligned, and the whole beat's wave."""
    shapes = np.empty((len(peaks), 2, _N_SHAPE), np.float32)
    for k in range(len(peaks)):
        left, middle, right = envelope[peaks[k] - 1], envelope[peaks[k]], envelope[peaks[k] + 1]
        centre = peaks[k] + 0.5 * (right - left) / max(2 * middle - left - right, 1e-6 * middle)
        first, late = int(centre) - _N_SHAPE // 2, np.float32(centre - int(centre))
        for j in range(_N_SHAPE):
            i = first + j
            slope = trace[np.uint64(i + 1)] - trace[np.uint64(i - 1)]
            following = trace[np.uint64(i + 2)] - trace[np.uint64(i)]
            shapes[k, 0, j] = (slope + late * (following - slope)) / middle
        for j in range(_N_SHAPE):
            i = peaks[k] + 2 * j - (32 if j < 12 else 22)  # steps over the complex itself
            shapes[k, 1, j] = (trace[np.uint64(i + 1)] - trace[np.uint64(i - 2)]) / middle
        for view in range(2):
            energy = np.float32(1e-12)
            for j in range(_N_SHAPE):
                energy += shapes[k, view, j] * shapes[k, view, j]
            for j in range(_N_SHAPE):
                shapes[k, view, j] /= np.sqrt(energy)
    return shapes


@kernel(fastmath=True)
def _compare(
    peaks: Ints,
    logits: Floats,
    sizes: Floats,
    shapes: Floats,
    likely: Ints,
    usual: Floats,
    rows: Floats,
    traits: Floats,
) -> None:
    """Fill each row's own part from the likely beats on both sides, the peak itself left out."""
    following = 0
    for k in range(len(peaks)):
        while following < len(likely) and likely[following] <= k:
            following += 1
        itself = following > 0 and likely[following - 1] == k
        interval = usual[max(following - 1, 0)] if len(usual) else RATE_HZ
        span, best, total, best_wave, closest = 0.0, -1.0, 0.0, -1.0, 1.0
        for side in range(2):
            nearest = following if side else following - 1 - itself
            gap, alike, first = interval, -1.0, _N_SIDE * side
            for step in range(_N_NEIGHBOURS):
                neighbour = nearest + step if side else nearest - step
                if not 0 <= neighbour < len(likely):
                    break
                other, likeness, wave = likely[neighbour], np.float32(0), np.float32(0)
                for j in range(_N_SHAPE):
                    likeness += shapes[k, 0, j] * shapes[other, 0, j]
                    wave += shapes[k, 1, j] * shapes[other, 1, j]
                imbalance = (sizes[other] - sizes[k]) / (sizes[other] + sizes[k])
                alike, total = max(alike, float(likeness)), total + float(likeness)
                best_wave = max(best_wave, float(wave))
                closest = min(closest, abs(1 - likeness) + 4 * imbalance**2)
                if step == 0:
                    gap = abs(peaks[other] - peaks[k])
                    rows[k, first + _LIKENESS] = likeness
                    rows[k, first + _ODDS] = logits[other] / (4 + abs(logits[other]))
                    rows[k, first + _IMBALANCE] = 2 * imbalance
                    rows[k, first + _EXISTS] = 1
            rows[k, first + _BEST_LIKENESS] = alike
            rows[k, first + _RELATIVE_GAP] = 6 * gap / (gap + interval) - 3
            rows[k, first + _GAP] = 6 * gap / (gap + 50) - 3
            span, best = span + gap, max(best, alike)
        rows[k, _IS_LIKELY], rows[k, _RELATIVE_SPAN] = itself, min(span / interval, 4) - 2
        traits[k, _LOGIT], traits[k, _MEAN_LIKENESS] = min(logits[k], 12) / 4, total / _N_NEIGHBOURS
        traits[k, _UNLIKE], traits[k, _DISTANCE] = np.sqrt(abs(1 - best)), np.sqrt(closest)
        traits[k, _WAVE_UNLIKE] = np.sqrt(abs(1 - best_wave))
        traits[k, _SPAN] = min(span, 400) / 100
        traits[k, _UNEVEN] = abs(rows[k, _IMBALANCE]) + abs(rows[k, _N_SIDE + _IMBALANCE])
        untimely = abs(rows[k, _RELATIVE_GAP] - rows[k, _N_SIDE + _RELATIVE_GAP])
        traits[k, _UNTIMELY] = np.sqrt(min(untimely, 1.5))


@kernel(fastmath=True)
def _average_traits(traits: Floats, weights: Floats, rows: Floats) -> None:
    """Append the traits' weighted means over each of `_WINDOWS`."""
    totals = np.zeros((len(rows) + 1, _N_TRAITS + 1))
    for k in range(len(rows)):
        for j in range(_N_TRAITS):
            totals[k + 1, j] = totals[k, j] + weights[k] * traits[k, j]
        totals[k + 1, _N_TRAITS] = totals[k, _N_TRAITS] + weights[k]
    for k in range(len(rows)):
        for part, (back, ahead) in enumerate(_WINDOWS):
            start, stop = max(k - back, 0), min(k + ahead + 1, len(rows))
            weight = totals[stop, _N_TRAITS] - totals[start, _N_TRAITS]
            for j in range(_N_TRAITS):
                rows[k, _N_OWN + part * _N_TRAITS + j] = (
                    totals[stop, j] - totals[start, j]
                ) / weight
