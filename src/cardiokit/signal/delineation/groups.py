"""Groups of beats that share their boundaries: one shape, one stretch of time and one rate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints, thinned
from cardiokit.core.jit import kernel
from cardiokit.signal.delineation.matching import match_wave
from cardiokit.signal.delineation.network import CENTRE, COMPLEX, LENGTH
from cardiokit.signal.filters import moving_mean
from cardiokit.signal.templates import cut_beats

_ALIKE = 0.85  # the likeness of two complexes of one shape; 1 if they are equal
_MOST_SHAPES = 16  # beats of no shape are noise
_CANDIDATES, _VOTERS = 8, 100  # beats that may lead a shape, and that choose among them
_MOST_BEATS = 400  # of one shape, before a new stretch of time begins
_COMMON = 0.1  # of the beats: a rarer shape is not divided by rate
_RATE_STEP, _RATE_STEPS = 0.18, 3  # of the log of the interval before a beat, on either side
_STEADY_BEATS, _STEADINESS = 7, 8  # a lead counts by this power of its beats' likeness
_ALIGNING = 3  # samples by which a beat may move to fit its group
_AROUND = slice(COMPLEX.start - _ALIGNING, COMPLEX.stop + _ALIGNING)
# Blurs and centres a complex, so that neither its level nor a slip of half a sample is a new shape.
_BLUR = np.array(
    [np.convolve(row, [1, 2, 1], "valid") for row in np.eye(len(range(LENGTH)[COMPLEX]))]
)
_BLUR = (_BLUR - _BLUR.mean(axis=1, keepdims=True)).astype(np.float32)


class Groups(NamedTuple):
    """The beats that belong to a group, in time order."""

    beats: Ints  # their indices among those given
    group: Ints
    centres: Floats  # the positions that fit the template's `CENTRE`
    rows: Floats  # (leads, beats, LENGTH), with each lead's usual complex near 1 in height
    weights: Floats  # (leads, beats): how far each lead can be trusted
    templates: Floats  # (leads, groups, LENGTH)
    present: Bools  # (leads, groups)


def group_beats(traces: Sequence[Floats], at: Floats, shown: Bools) -> Groups:
    """Group the beats `at` positions of the monitor band. `shown` is (leads, beats)."""
    heights = [usual_height(trace, at) for trace in traces]
    complexes = _rows(traces, heights, at - CENTRE + _AROUND.start, _AROUND.stop - _AROUND.start)
    shapes = complexes[..., _ALIGNING:-_ALIGNING] @ _BLUR
    weights = (shown * _steadiness(shapes)).astype(np.float32)
    shape = _shapes(shapes, weights)
    index = np.flatnonzero(shape >= 0)
    keys, group = np.unique(_keys(shape, at)[index], return_inverse=True)
    complexes, weights = complexes.take(index, axis=1), weights.take(index, axis=1)
    rough, _ = _means(complexes, group, weights, len(keys))
    windows = np.tile([_ALIGNING, complexes.shape[2] - _ALIGNING], (len(keys), 1))
    centres = at[index] + match_wave(complexes, rough, group, windows, weights, _ALIGNING).shift
    rows = _rows(traces, heights, centres - CENTRE, LENGTH)
    rough, _ = _means(rows, group, weights, len(keys))
    templates, totals = _means(rows, group, weights * _typicality(rows, rough, group), len(keys))
    return Groups(index, group, centres, rows, weights, templates, totals > 0)


def usual_height(trace: Floats, at: Floats) -> float:
    """The mean height of some of the complexes `at` positions of a trace; never zero."""
    return float(complex_heights(trace, thinned(at, 32)).mean() or np.ptp(trace) or 1.0)


def complex_heights(trace: Floats, at: Floats) -> Floats:
    """From the lowest to the highest point around each position."""
    return np.ptp(
        trace.take(at[..., None].astype(np.int64) + np.arange(-8, 9), mode="clip"), axis=-1
    )


def _rows(traces: Sequence[Floats], heights: list[float], starts: Floats, length: int) -> Floats:
    rows = np.empty((len(traces), len(starts), length), np.float32)
    for k, trace in enumerate(traces):
        np.multiply(cut_beats(trace, starts, length, cubic=True), 1 / heights[k], out=rows[k])
    return rows


def _steadiness(shapes: Floats) -> Floats:
    """How well each lead's complexes repeat around each beat, in bigeminy too."""
    energies = np.vecdot(shapes, shapes) + 1e-12
    likeness = np.zeros(energies.shape)
    for step in (1, 2):
        pairs = 2 * np.vecdot(shapes[:, step:], shapes[:, :-step])
        pairs /= energies[:, step:] + energies[:, :-step]
        np.maximum(likeness[:, step:], pairs, out=likeness[:, step:])
        np.maximum(likeness[:, :-step], pairs, out=likeness[:, :-step])
    return (
        np.array([moving_mean(each, _STEADY_BEATS) for each in likeness]).clip(0.2) ** _STEADINESS
    )


def _shapes(shapes: Floats, weights: Floats) -> Ints:
    """Each beat's shape, or -1. Of a few free beats, the one with most of its like gathers them."""
    shape, energies = np.full(shapes.shape[1], -1), np.vecdot(shapes, shapes) + 1e-12
    free = np.flatnonzero(weights.any(axis=0))

    def alike(leaders: Ints, others: Ints) -> Bools:
        likeness = 2 * shapes.take(leaders, 1) @ shapes.take(others, 1).mT
        likeness /= energies.take(leaders, 1)[..., None] + energies.take(others, 1)[:, None]
        say = weights.take(leaders, 1)[..., None] * weights.take(others, 1)[:, None]
        return (say * (likeness - _ALIKE)).sum(axis=0) > 0

    for k in range(_MOST_SHAPES):
        if not len(free):
            break
        leaders = thinned(free, _CANDIDATES)
        leader = leaders[[alike(leaders, thinned(free, _VOTERS)).sum(axis=1).argmax()]]
        members = alike(leader, free)[0] | (free == leader)
        shape[free[members]], free = k, free[~members]
    return shape


def _keys(shape: Ints, at: Floats) -> Ints:
    """A number for each combination of shape, stretch of time and interval before the beat."""
    keys, n_keys = shape.copy(), _MOST_SHAPES
    log_interval = np.log(np.diff(at).clip(1))
    for k in np.flatnonzero(np.bincount(shape[shape >= 0]) > max(_COMMON * len(at), 2)):
        members = np.flatnonzero(shape == k)
        for stretch in np.array_split(members, -(-len(members) // _MOST_BEATS)):
            before = log_interval[np.maximum(stretch - 1, 0)]
            steps = np.rint((before - np.sort(before)[len(before) // 2]) / _RATE_STEP)
            keys[stretch] = n_keys + _RATE_STEPS + steps.clip(-_RATE_STEPS, _RATE_STEPS)
            n_keys += 2 * _RATE_STEPS + 1
    return keys


@kernel(fastmath=True)
def _typicality(rows: Floats, templates: Floats, group: Ints) -> Floats:
    """Weights that fall as the slopes of a beat differ from those of its template."""
    weights = np.empty(rows.shape[:2], np.float32)
    for lead in range(rows.shape[0]):
        for k in range(len(group)):
            row, template, energy = rows[lead, k], templates[lead, group[k]], np.float32(0.05)
            for j in range(LENGTH - 4):
                energy += (row[j + 4] - row[j] - template[j + 4] + template[j]) ** 2
            weights[lead, k] = 1 / energy
    return weights


@kernel(fastmath=True)
def _means(rows: Floats, group: Ints, weights: Floats, n_groups: int) -> tuple[Floats, Floats]:
    """Each group's weighted mean of its rows, and its total weight."""
    means = np.zeros((len(rows), n_groups, rows.shape[2]), np.float32)
    totals = np.zeros((len(rows), n_groups))
    for lead in range(len(rows)):
        for k in range(len(group)):
            totals[lead, group[k]] += weights[lead, k]
        for k in range(len(group)):
            row, mean = rows[lead, k], means[lead, group[k]]
            share = np.float32(weights[lead, k] / (totals[lead, group[k]] + 1e-30))
            for j in range(len(row)):
                mean[j] += share * row[j]
    return means, totals
