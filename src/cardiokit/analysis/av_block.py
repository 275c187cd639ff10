"""Second-degree or higher AV block: P waves that come on time, and that no complex follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints, Texts, thinned
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS, counted, holding, merge_spans, spans_of, within
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.delineation.groups import complex_heights, usual_height
from cardiokit.signal.delineation.matching import match_wave
from cardiokit.signal.delineation.network import FOLD
from cardiokit.signal.delineation.p_network import PWaves, find_p_waves
from cardiokit.signal.templates import cut_beats

# An interval is searched if it is slow, or suddenly longer than those around it.
_SLOW_S, _SHORTEST_S, _LONGEST_S, _SUDDEN = 1.05, 0.8, 12.0, 1.45
_PROBES, _MOST_SUDDEN = 8, 40  # intervals of a piece that are searched first
_FADED = 0.2  # of a lead's usual height: a fainter stretch is not enlarged further
_EARLY = 0.85  # of the interval before
_FADING = 0.5  # one beat's height over the next's: where the signal fades, a beat can pass for a P
# Lengths below count samples of the monitor band.
_BEFORE, _AFTER = 100, 50  # signal read around an interval
_CLEAR_OF_BEAT, _LONGEST_PR = 25, 40
_P_TO_P = (40, 150)
_ON_TIME = (0.8, 1.2)  # the interval before a lone P wave, over that after it
_HALF_P, _SLACK = 8, 3
# The network's chance of a lone P wave. U waves reach the first, and seldom the second.
_LIKELY, _CLEAR, _SURE = 0.5, 0.8, 0.92
_UNLIKE_EITHER, _UNLIKE_NEXT = 0.8, 0.5  # its most misfit to the P waves beside it
_CONTEXT, _FEWEST = 7, 3  # so many slow intervals in a row, and those of them that must show block
_JOINED_S = 6.0  # a Wenckebach cycle's conducted beats belong to its episode


class Block(NamedTuple):
    """Spans from the beat before a lone P wave to that after. One such interval is doubtful."""

    spans: Ints
    doubtful: Ints


def av_block(
    cleans: Sequence[Cleaned], unusable: Sequence[Ints], beats: Beats, labels: Texts, apart: Ints
) -> Block:
    """Search the intervals that may hide a P wave, outside the spans `apart`.

    A long slow stretch is probed, and searched throughout only if a probe shows block.
    """
    slow, sudden = _suspects(beats, labels, apart)
    probed = np.union1d(
        thinned(np.flatnonzero(slow), _PROBES), thinned(np.flatnonzero(sudden), _MOST_SUDDEN)
    )
    chance, clear = np.zeros(len(slow)), np.zeros(len(slow), bool)
    chance[probed], clear[probed] = _lone_p_waves(cleans, unusable, beats, probed)
    if not len(telling := np.flatnonzero(chance > _CLEAR)):
        return Block(NO_SPANS, NO_SPANS)
    rest = np.setdiff1d(np.flatnonzero(slow | sudden), probed)
    stretches = holding(merge_spans(spans_of(slow), gap=_CONTEXT), telling)
    rest = rest[sudden[rest] | within(rest, stretches)]
    chance[rest], clear[rest] = _lone_p_waves(cleans, unusable, beats, rest)

    index = np.union1d(_sustained(chance * slow), np.flatnonzero(clear & sudden))
    spans = np.column_stack([beats.samples[index], beats.samples[index + 1] + 1])
    spans = merge_spans(spans, gap=round(_JOINED_S * beats.rate_hz))
    return Block(spans, spans[counted(spans, beats.samples[index]) < 2])


def _sustained(chance: Floats) -> Ints:
    """The intervals of series in which lone P waves are frequent, and one is beyond doubt."""
    index = np.flatnonzero(chance > _LIKELY)
    around = index[:, None] + np.array([-(_CONTEXT // 2), _CONTEXT // 2 + 1])
    often = index[counted(around, index) >= _FEWEST]
    series = merge_spans(often[:, None] + np.array([-_CONTEXT, _CONTEXT]))
    return index[within(index, holding(series, np.flatnonzero(chance > _SURE)))]


def _suspects(beats: Beats, labels: Texts, apart: Ints) -> tuple[Bools, Bools]:
    """Which intervals are slow, and which are suddenly long."""
    intervals_s = beats.intervals_s
    around = np.pad(intervals_s, 2, constant_values=np.nan)
    second_before, before, after = around[:-4], around[1:-3], around[3:-1]
    ventricular = np.pad(np.isin(labels, ["V", "F", "Q"]), 2)
    last, own, next_but_one = (ventricular[k : k + len(intervals_s)] for k in (1, 2, 4))
    # The sinus P wave after a premature beat meets a conduction system that has not recovered.
    # In 3:2 block a beat only seems early, since the interval before the last was long too.
    early = own & ~(before > _EARLY * np.fmin(second_before, intervals_s))
    early |= (before < _EARLY**2 * second_before) & (second_before < _EARLY * intervals_s)
    outside = ~within(beats.samples, apart)
    possible = (intervals_s > _SHORTEST_S) & (intervals_s < _LONGEST_S) & ~early
    possible &= outside[:-1] & outside[1:]
    # The short intervals around a premature beat prove nothing.
    shorter_s = np.fmin(
        np.where((labels[:-1] == "N") & ~last, before, np.nan),
        np.where(next_but_one, np.nan, after),
    )
    return possible & (intervals_s > _SLOW_S), possible & (intervals_s > _SUDDEN * shorter_s)


def _lone_p_waves(
    cleans: Sequence[Cleaned], unusable: Sequence[Ints], beats: Beats, index: Ints
) -> tuple[Floats, Bools]:
    """The chance that each of these intervals holds a lone P wave, and whether one is clear."""
    chance = np.zeros(len(index))
    if not len(index):
        return chance, chance > 0
    scale = MONITOR_HZ / beats.rate_hz
    at = beats.samples * scale
    bounds = np.column_stack([at[index], at[index + 1]])
    windows = merge_spans((bounds + np.array([-_BEFORE, _AFTER])) // FOLD)
    steps = np.concatenate([np.arange(*window) for window in windows])
    positions = (FOLD * steps[:, None] + np.arange(FOLD)).ravel()
    series = np.array([_scaled(c.monitor, positions, at, index) for c in cleans], np.float32)
    present = np.array([~within(FOLD * steps / scale, spans) for spans in unusable], np.float32)
    found = find_p_waves(series, present)
    p_at = np.interp(found.at, np.arange(len(positions)), positions)
    inside = bounds + np.array([_CLEAR_OF_BEAT, -_LONGEST_PR])
    likely, clear = _in_step(series, present, found, p_at)
    likely = likely[within(p_at[likely], inside)]
    np.maximum.at(chance, np.searchsorted(inside[:, 1], p_at[likely]), found.lone[likely])
    heights = np.sort([complex_heights(clean.monitor, bounds) for clean in cleans])
    steady = (heights[..., 0] > _FADING * heights[..., 1]).any(axis=0)
    return chance, steady & (counted(inside, p_at[clear]) > 0)


def _scaled(trace: Floats, positions: Ints, at: Floats, index: Ints) -> Floats:
    """The trace at `positions`, over the height of the beats around each interval."""
    heights = complex_heights(trace, at.take(index[:, None] + np.arange(-1, 3), mode="clip"))
    usual = np.interp(positions, at[index], np.sort(heights)[:, 1:3].mean(axis=1))
    return trace.take(positions, mode="clip") / np.maximum(usual, _FADED * usual_height(trace, at))


def _in_step(series: Floats, present: Floats, found: PWaves, p_at: Floats) -> tuple[Ints, Ints]:
    """The likely and the clear lone P waves. They keep time and shape, unlike a premature one.

    A clear one is like the next P wave. For a likely one the last will do: the next may lie on a T.
    """
    k = np.flatnonzero(found.lone[1:-1] > _LIKELY) + 1
    before, after = p_at[k] - p_at[k - 1], p_at[k + 1] - p_at[k]
    ratio = before / after
    k = k[
        (ratio > _ON_TIME[0]) & (ratio < _ON_TIME[1]) & (after > _P_TO_P[0]) & (after < _P_TO_P[1])
    ]
    half, leads = _HALF_P + _SLACK, series.astype(np.float64)
    own, *neighbours = (
        np.array([cut_beats(lead, found.at[j] - half, 2 * half + 1, cubic=True) for lead in leads])
        for j in (k, k - 1, k + 1)
    )
    windows = np.tile([_SLACK, 2 * half + 1 - _SLACK], (len(k), 1))
    weights = present.take((found.at[k] // FOLD).astype(np.int64), axis=1, mode="clip")
    to_last, to_next = (
        match_wave(own, other, np.arange(len(k)), windows, weights, _SLACK).misfit
        for other in neighbours
    )
    likely = (np.minimum(to_last, to_next) < _UNLIKE_EITHER) & weights.any(axis=0)
    return k[likely], k[likely & (found.lone[k] > _CLEAR) & (to_next < _UNLIKE_NEXT)]
