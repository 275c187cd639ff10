"""Telling a pulse from walking and running, which repeat as faithfully as a heart does."""

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.spans import holding, spans_of, within
from cardiokit.signal.filters import moving_max, moving_mean, moving_median
from cardiokit.signal.ppg.rhythm import CONTEXT, CRISP, Rhythm, rhythm_of
from cardiokit.signal.ppg.trust import Shapes
from cardiokit.signal.ppg.wave import WAVE_RATE_HZ, Pulses, PulseWave

_STRIP_S = 20  # a shorter recording has no surroundings to judge by
_SURROUNDINGS = 101  # pulses

_BRISK_LEAN, _CLEAR_LEAN = 0.85, 1.5  # skewness over the usual interval in seconds, up to one
_BRISK_UPSTROKE_S = 0.175  # height over steepness at 60 bpm; it shrinks as the interval's root

_FEWEST_STEADY = 12  # pulses in a row
_LEAST_REPETITION = 0.7
_STEADY_LEAN = 1.35  # somewhere in the run
_SLOWEST_STEADY_S = 1.1  # arms swing more slowly than this in walking

_STILL, _MOTIONLESS = 1.5, 2.2  # levels of `Shapes.constancy`
_AMONG_BRISK, _AMONG_CLEAN, _UNBROKEN = 0.4, 0.45, 0.9  # shares of the surroundings
_LOUDER = 1.3  # than the nearest brisk pulses
_SWELL, _SWELL_S = 3.0, 240  # times the lowest size within so long, both before and after
_OTHER_RATE = 0.15  # as a logarithm; a change of gain leaves the rate as it was
_MIDWAY, _SECOND_STEP = (0.42, 0.5, 0.58), 0.15  # shares of the interval, and of the steepness
_FASTEST_STRIDE_S = 0.64  # in a shorter cycle, a dicrotic wave lies midway too
_SLOWEST_STEP_S = 0.45  # in running
_UNEQUAL, _ALTERNATION = 0.35, 1.5  # change of log steepness, and its ratio to that over two pulses
_PAUSE_S, _PAUSE_RATIO = 2.0, 2.5  # a longer interval is more than a masked pulse or two


def from_the_heart(ppg: PulseWave, pulses: Pulses, shapes: Shapes) -> Bools:
    """Which of two or more pulses are read.

    A heart ejects briskly at any rate, and a limb swings smoothly. So a brisk wave is read if its
    shapes are clean, in any rhythm, or else if its rhythm is steady. A smooth one is read only
    where nothing suggests movement.
    """
    rhythm = rhythm_of(pulses)
    lean = moving_median(shapes.skew, CONTEXT) / np.minimum(rhythm.usual_s, 1)
    upstroke_s = moving_median(pulses.heights(ppg.wave) / pulses.steepness, CONTEXT) / WAVE_RATE_HZ
    brisk = (lean > _BRISK_LEAN) & (upstroke_s < _BRISK_UPSTROKE_S * np.sqrt(rhythm.usual_s))
    steady = _in_steady_run(brisk, lean, shapes, rhythm)
    if len(ppg.wave) < _STRIP_S * WAVE_RATE_HZ:
        return shapes.clean | steady

    size = moving_median(pulses.steepness, CONTEXT)
    crisp = moving_median(shapes.repetition, CONTEXT) > CRISP
    clean = shapes.clean & (brisk | _at_rest(pulses, shapes, rhythm, brisk, size))
    clean &= crisp | ~(_on_an_island(shapes) | _out_of_step(rhythm))

    swollen = _swollen(pulses, size)
    apart = moving_max(swollen, CONTEXT) == 0
    gait = swollen | _two_steps(ppg.slope, pulses, rhythm)
    unswollen_s = _nearby(rhythm.usual_s, shapes.clean & brisk & apart, pulses)
    other_rate = np.abs(np.log(rhythm.usual_s / unswollen_s)) > _OTHER_RATE
    motionless = moving_median(shapes.constancy, CONTEXT) > _MOTIONLESS
    beyond_doubt = (lean > _CLEAR_LEAN) | brisk & motionless & ~other_rate
    return (clean | steady) & (beyond_doubt | ~gait) & (crisp | ~_left_and_right(pulses, rhythm))


def _in_steady_run(brisk: Bools, lean: Floats, shapes: Shapes, rhythm: Rhythm) -> Bools:
    """Long runs of brisk pulses that are all on time, though their shapes may be rough."""
    shaped = brisk & shapes.possible & (shapes.repetition > _LEAST_REPETITION)
    timed = rhythm.steady & rhythm.on_time & (rhythm.usual_s < _SLOWEST_STEADY_S)
    runs = spans_of(shaped & timed)
    runs = runs[runs[:, 1] - runs[:, 0] >= _FEWEST_STEADY]
    return within(np.arange(len(brisk)), holding(runs, np.flatnonzero(lean > _STEADY_LEAN)))


def _at_rest(pulses: Pulses, shapes: Shapes, rhythm: Rhythm, brisk: Bools, size: Floats) -> Bools:
    """Where a smooth wave is a damped or racing pulse. Those are smaller than brisk ones."""
    sure = shapes.clean & brisk
    rest = moving_median(shapes.constancy, _SURROUNDINGS) > _STILL
    rest |= moving_mean(sure, _SURROUNDINGS) > _AMONG_BRISK
    unbroken = moving_mean(shapes.clean, _SURROUNDINGS) > _UNBROKEN
    rest |= unbroken & (moving_mean(rhythm.steady, _SURROUNDINGS) < 0.5)  # a gait is steady
    return rest & (size <= _LOUDER * _nearby(size, sure, pulses))


def _nearby(values: Floats, sure: Bools, pulses: Pulses) -> Floats:
    """The values of the nearest `sure` pulses; each pulse's own if there are too few of those."""
    if sure.sum() < _FEWEST_STEADY:
        return values
    return np.interp(pulses.upstrokes, pulses.upstrokes[sure], values[sure])


def _on_an_island(shapes: Shapes) -> Bools:
    """In a long disturbance, some stretch looks clean by chance."""
    return moving_mean(shapes.clean, _SURROUNDINGS) < _AMONG_CLEAN


def _out_of_step(rhythm: Rhythm) -> Bools:
    """Pulses that break a steady rhythm. In a rough wave, one was probably missed or added."""
    paused = rhythm.ratio > np.maximum(_PAUSE_RATIO, _PAUSE_S / rhythm.usual_s)
    return rhythm.steady & ~rhythm.on_time & ~paused


def _swollen(pulses: Pulses, size: Floats) -> Bools:
    """A bout of movement: a wave far larger than it was before, and than it is afterwards."""
    second = pulses.feet // WAVE_RATE_HZ
    by_second = np.interp(np.arange(second[-1] + 1), second, size)
    padded = np.pad(by_second, _SWELL_S // 2, constant_values=np.inf)
    lowest = -moving_max(-padded, _SWELL_S + 1)
    before, after = lowest[second], lowest[second + _SWELL_S]
    return size > _SWELL * np.maximum(before, after)


def _two_steps(slope: Floats, pulses: Pulses, rhythm: Rhythm) -> Bools:
    """A stride: a second rise midway through each cycle, so that the rate could be double."""
    midway = pulses.upstrokes[:-1] + np.outer(_MIDWAY, np.diff(pulses.upstrokes))
    share = slope[np.rint(midway).astype(np.int64)].max(axis=0) / pulses.steepness[:-1]
    rises = moving_median(np.append(share, np.nan), CONTEXT) > _SECOND_STEP
    return rises & (rhythm.usual_s > _FASTEST_STRIDE_S)


def _left_and_right(pulses: Pulses, rhythm: Rhythm) -> Bools:
    """Running steps, which are large and small by turns as the arm swings."""
    size = np.log(pulses.steepness)
    next_one, next_but_one = (
        moving_median(np.abs(size - np.roll(size, lag)), CONTEXT) for lag in (1, 2)
    )
    alternating = next_one > np.maximum(_UNEQUAL, _ALTERNATION * next_but_one)
    return alternating & rhythm.steady & (rhythm.usual_s < _SLOWEST_STEP_S)
