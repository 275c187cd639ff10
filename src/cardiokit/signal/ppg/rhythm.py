"""What a steady rhythm says about pulses whose shapes leave doubt."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.signal.filters import moving_mean, moving_median, moving_quantile
from cardiokit.signal.ppg.trust import likeness
from cardiokit.signal.ppg.wave import WAVE_RATE_HZ, Pulses, PulseWave, pulses_at, steepest_points

CONTEXT = 25  # pulses over which a rhythm, or a kind of wave, is judged
CRISP = 1.9  # `Shapes.repetition` from which the timing of every pulse is believed

_EARLY, _LATE = 0.8, 1.28  # of the usual interval
_MOSTLY = 0.7  # share of the intervals that are on time in a steady rhythm
_STEADY_STEP, _LARGEST_STEP = 0.15, 0.3  # from one interval to the next, as logarithms

_CYCLE_CONTEXT, _CYCLE_QUANTILE = 41, 0.3  # among skipped pulses, a cycle is a short interval
_SINGLES_IN_A_ROW, _WHOLE_CYCLES = 0.2, 0.8  # shares of the intervals: not bigeminy, and not AF
_SLOT = 0.2  # of a cycle: how far from its time a pulse may lie
_WEAKEST, _WEAKEST_IF_CRISP = 0.1, 0.25  # of the steepness of the pulse before


class Rhythm(NamedTuple):
    """The interval before each pulse, against those around it."""

    usual_s: Floats
    ratio: Floats  # to the usual interval
    on_time: Bools
    steady: Bools  # the intervals around are mostly on time, and change little


def rhythm_of(pulses: Pulses) -> Rhythm:
    """The rhythm of two or more pulses. The first is given the interval of the second."""
    intervals_s = np.diff(pulses.upstrokes) / WAVE_RATE_HZ
    intervals_s = np.append(intervals_s[0], intervals_s)
    usual_s = moving_median(intervals_s, CONTEXT)
    ratio = intervals_s / usual_s
    on_time = (ratio > _EARLY) & (ratio < _LATE)
    steps = np.abs(np.diff(np.log(intervals_s), prepend=np.log(intervals_s[0])))
    steady = moving_mean(np.minimum(steps, _LARGEST_STEP), CONTEXT) < _STEADY_STEP
    return Rhythm(usual_s, ratio, on_time, steady & (moving_mean(on_time, CONTEXT) > _MOSTLY))


def with_masked_pulses(ppg: PulseWave, pulses: Pulses) -> Pulses:
    """Add the weak upstroke that lies just where a steady rhythm skips a pulse.

    Movement flattens some pulses until they pass for dicrotic waves. In a crisp wave the upstroke
    must be stronger, since there it is likely that the heart itself skipped.
    """
    intervals = np.diff(pulses.upstrokes)
    cycle = moving_quantile(intervals, _CYCLE_CONTEXT, _CYCLE_QUANTILE)
    single, double = (np.abs(intervals / cycle - n) < n * _SLOT for n in (1, 2))
    beating = moving_mean(single & np.roll(single, 1), _CYCLE_CONTEXT) > _SINGLES_IN_A_ROW
    whole_cycles = moving_mean(single | double, _CYCLE_CONTEXT) > _WHOLE_CYCLES
    skips = np.flatnonzero(double & beating & whole_cycles)
    if not len(skips) or len(intervals) < _CYCLE_CONTEXT:
        return pulses
    candidates, due = steepest_points(ppg.slope), pulses.upstrokes[skips] + intervals[skips] / 2
    found = _nearest(candidates, due)
    crisp = moving_median(likeness(ppg.slope, pulses), CONTEXT)[skips] > 1 - 10**-CRISP
    weakest = np.where(crisp, _WEAKEST_IF_CRISP, _WEAKEST) * pulses.steepness[skips]
    masked = found[(np.abs(found - due) < _SLOT * cycle[skips]) & (ppg.slope[found] > weakest)]
    points = np.union1d(_nearest(candidates, pulses.upstrokes), masked)
    return pulses_at(ppg.wave, ppg.slope, points)


def _nearest(points: Ints, positions: Floats) -> Ints:
    return points[np.searchsorted((points[1:] + points[:-1]) / 2, positions)]
