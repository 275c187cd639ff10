"""Where an ECG cannot be read: noise, and beatless stretches that are no pause.

Positions count samples at `candidates.RATE_HZ` from the start of the signal.
"""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.spans import covered, holding, invert_spans, merge_spans, spans_of, within
from cardiokit.signal import filters
from cardiokit.signal.qrs.candidates import RATE_HZ

LONGEST_PAUSE_S = 30  # beyond this, a loose electrode is far likelier than asystole

_LONG = 2 * RATE_HZ  # intervals from this length are examined
_T_WAVE, _P_WAVE = 55, 25  # samples that belong to a beat, after and before it
_SURE_NOISE, _LIKELY_NOISE, _SURE_ECG = 0.9, 0.5, 0.03  # chances of noise, averaged over five peaks
_NEAR_NOISE = 5 * RATE_HZ  # no pause is believed this close to noise
_SURE_QRS, _SOME_NOISE = 0.95, 0.1  # chances
_HISS = 0.6  # a baseline whose steps are this share of its spread is hiss, and no slow wave
# Shares of the nearby complexes' envelope:
_TOO_FAINT = 0.2  # noise below this hides no beat
_QUIET_HISS, _QUIET_WAVES = 0.04, (0.012, 0.035)  # the quietest fifth of a pause
_MOST_MEDIAN, _MOST_PEAK = 0.125, 0.7  # the whole of a pause
_LIVE, _LIKE_FLOOR = 1 / 30, 2  # multiples of the envelope between other beats
_THROWN_SWINGS, _THROWN_HEIGHT = 2, 0.6  # multiples of the usual swing, and of a complex's height


class Traces(NamedTuple):
    """The ECG with its baseline and without, and its slope envelope."""

    unfiltered: Floats
    trace: Floats
    envelope: Floats


def mere_baseline(sizes: Floats, peaks: Ints, qrs: Floats, noise: Floats) -> Bools:
    """Which peaks are noise too faint to hide a beat, as in a long pause, given their chances."""
    sure = qrs > _SURE_QRS
    if not sure.any():
        return sure
    return (noise > _SOME_NOISE) & (sizes < _TOO_FAINT * np.interp(peaks, peaks[sure], sizes[sure]))


def unreadable_spans(traces: Traces, beats: Ints, peaks: Ints, noise: Floats, dead: Ints) -> Ints:
    """Spans to discard, given each of the `peaks` its chance of being `noise`."""
    n_samples = len(traces.trace)
    noise = filters.moving_mean(noise, 5)
    runs = holding(spans_of(noise > _LIKELY_NOISE), np.flatnonzero(noise > _SURE_NOISE))
    noisy = merge_spans(np.column_stack([peaks[runs[:, 0]] - 10, peaks[runs[:, 1] - 1] + 10]))
    beats = beats[~within(beats, noisy)]
    spans = merge_spans(noisy, _false_pauses(traces, beats, noisy, dead))
    # What is left must prove somewhere, for some beats in a row, that it is an ECG.
    sure = filters.moving_max(noise[np.searchsorted(peaks, beats)], 3) < _SURE_ECG
    readable = holding(invert_spans(spans, n_samples), beats[sure], fewest=3)
    return invert_spans(readable, n_samples)


def _false_pauses(traces: Traces, beats: Ints, noisy: Ints, dead: Ints) -> Ints:
    """Long beatless stretches that lie at an end, a gap or noise, or lack a live baseline."""
    edges = np.concatenate([[-_T_WAVE], beats, [len(traces.trace) + _P_WAVE]])
    long = np.flatnonzero(np.diff(edges) >= _LONG)
    spans = np.column_stack([edges[long] + _T_WAVE, edges[long + 1] - _P_WAVE])
    start, stop = spans.T
    n_dead = covered(dead, start, stop)
    explained = (n_dead > 0) & (stop - start - n_dead < _LONG)
    doubtful = (n_dead > 0) | (covered(noisy, start - _NEAR_NOISE, stop + _NEAR_NOISE) > 0)
    doubtful |= (long == 0) | (long == len(beats))
    doubtful[~doubtful] = [not _is_pause(traces, beats, k) for k in long[~doubtful]]
    return spans[doubtful & ~explained]


def _is_pause(traces: Traces, beats: Ints, k: int) -> bool:
    """Whether the baseline before beat `k` is like that between other beats, and far below them."""
    (_, trace, envelope), start, stop = traces, beats[k - 1], beats[k]
    if stop - start > LONGEST_PAUSE_S * RATE_HZ or _is_blocked(traces, beats, k):
        return False
    inside = np.sort(envelope[start + _T_WAVE : stop - _P_WAVE])
    low, middle, high = inside[len(inside) // 5], inside[len(inside) // 2], inside[-1]
    around = beats[max(k - 4, 0) : k + 4]
    qrs = np.sort(envelope[around])[len(around) // 2]
    sides = envelope[max(start - 2 * _LONG, 0) : start + 1], envelope[stop : stop + 2 * _LONG]
    floor = min(np.sort(side)[len(side) // 16] for side in sides)
    # Fine fibrillation is a slow, ceaseless wave, so less is tolerated of that than of hiss.
    baseline = trace[start + _T_WAVE : stop - _P_WAVE]
    if np.diff(baseline).std() > _HISS * baseline.std():
        tolerated = max(_LIKE_FLOOR * floor, _QUIET_HISS * qrs)
    else:  # atrial flutter waves look the same, and get the benefit of the doubt in a short pause
        most = 1 if stop - start < 2 * _LONG else _QUIET_WAVES[1]
        tolerated = np.clip(_LIKE_FLOOR * floor, _QUIET_WAVES[0] * qrs, most * qrs)
    restless = low > tolerated or middle > _MOST_MEDIAN * qrs or high > _MOST_PEAK * qrs
    return bool(not restless and middle > _LIVE * floor)


def _is_blocked(traces: Traces, beats: Ints, k: int) -> bool:
    """Whether an overload threw the baseline far off, after which an amplifier records nothing."""
    block = RATE_HZ // 2
    first, last = max(beats[k - 1] - 40 * block, 0), beats[k] + 40 * block
    around = traces.unfiltered[first:last]
    levels = np.sort(around[: len(around) // block * block].reshape(-1, block))[:, block // 2]
    start, stop = (beats[k - 1 : k + 1] - first) // block
    swing = np.ptp(levels[max(start - 5, 0) : stop + 1])
    usual_swing = np.median(filters.moving_max(levels, 9) + filters.moving_max(-levels, 9))
    heights = [np.ptp(traces.trace[max(at - 8, 0) : at + 8]) for at in beats[max(k - 8, 0) : k + 8]]
    return bool(swing > max(_THROWN_SWINGS * usual_swing, _THROWN_HEIGHT * np.median(heights)))
