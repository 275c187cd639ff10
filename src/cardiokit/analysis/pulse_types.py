"""What the timing of a pulse says about the beat behind it."""

import numpy as np

from cardiokit.core.arrays import Bools, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.spans import spans_of, within
from cardiokit.signal.filters import moving_median

_EARLY, _ABRUPT = 0.85, 0.85  # of the usual interval, and of the one before
_CONTEXT = 15

_GROUP = 4  # intervals that are added up
_LEAST_DRIFT = 0.16  # of the usual interval; fibrillation has about 0.4
_FEWEST_COMPARISONS = 20


def premature_pulses(beats: Beats) -> Bools:
    """Which pulses come early. A pulse cannot show whether atria or ventricles caused that.

    A series of early pulses must begin abruptly, which breathing and effort do not.
    """
    before_s = np.append(np.nan, beats.intervals_s)[: len(beats.samples)]
    previous_s = np.roll(before_s, 1)
    # A short and a long interval average to the usual one, so bigeminy does not move it.
    early = before_s < _EARLY * moving_median((before_s + previous_s) / 2, _CONTEXT)
    runs = spans_of(early)
    gradual = before_s[runs[:, 0]] >= _ABRUPT * previous_s[runs[:, 0]]
    return within(np.arange(len(early)), runs[~gradual])


def keeps_time(beats: Beats, spans: Ints) -> Bools:
    """Whether the pulses of each span keep to a clock, however much they scatter around it.

    Noise, movement or a recorder's uneven clock displace single pulses, which makes the intervals
    look like atrial fibrillation. But in fibrillation the departures add up, so that four
    intervals in a row take another time than the next four.

    Parameters
    ----------
    beats : Beats
        The pulses of a PPG.
    spans : array of shape (n, 2)
        [start, stop) samples.

    Returns
    -------
    array of shape (n,)
        True for a span that is not in fibrillation. False where too few pulses can tell.
    """
    steady, all_intervals_s = np.zeros(len(spans), bool), beats.intervals_s
    for k, (first, stop) in enumerate(np.searchsorted(beats.samples, spans)):
        if stop - first <= 2 * _GROUP:
            continue
        intervals_s = all_intervals_s[first : stop - 1]
        drift_s = np.abs(np.convolve(intervals_s, np.repeat([1.0, -1.0], _GROUP), "valid"))
        if np.isfinite(drift_s).sum() >= _FEWEST_COMPARISONS:
            steady[k] = np.nanmedian(drift_s) < _LEAST_DRIFT * np.nanmedian(intervals_s)
    return steady
