"""Windows over the beats of a recording, as (n, 2) [start, stop) samples that may overlap."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats

_LONGEST_INTERVAL_S = 3.0  # a longer one is a pause or lost signal, and no part of a rhythm


def sliding_windows(n_samples: int, length: float, hop: float) -> Ints:
    """Evenly spread windows from the first sample to the last; one, if the signal is short."""
    length = min(round(length), n_samples)
    spare = n_samples - length
    starts = np.linspace(0, spare, int(np.ceil(spare / hop)) + 1).astype(np.int64)
    return np.column_stack([starts, starts + length])


def rhythm_intervals_s(beats: Beats) -> Floats:
    """`Beats.intervals_s`, with NaN for pauses too."""
    intervals_s = beats.intervals_s
    return np.where(intervals_s <= _LONGEST_INTERVAL_S, intervals_s, np.nan)
