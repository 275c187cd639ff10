"""What the timing of a pulse says about the beat behind it."""

import numpy as np

from cardiokit.core.arrays import Bools
from cardiokit.core.beats import Beats
from cardiokit.core.spans import spans_of, within
from cardiokit.signal.filters import moving_median

_EARLY, _ABRUPT = 0.85, 0.85  # of the usual interval, and of the one before
_CONTEXT = 15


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
