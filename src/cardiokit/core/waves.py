"""The boundaries of the waves of an ECG, and its typical beats."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats

#: The columns of an array of boundaries: whole milliseconds from each beat's time, or NaN.
BOUNDARIES = ("p_onset", "p_end", "qrs_onset", "qrs_end", "t_end")
P_ONSET, P_END, QRS_ONSET, QRS_END, T_END = range(len(BOUNDARIES))
P_WAVE = slice(P_ONSET, P_END + 1)
#: The same as times in the recording, as `beats.csv` has them.
TIME_COLUMNS = tuple(f"{name}_s" for name in BOUNDARIES)


class Waves(NamedTuple):
    """Seconds from the first sample, for each beat. NaN where a wave is absent or unreadable."""

    time_s: Floats
    p_onset_s: Floats
    p_end_s: Floats
    qrs_onset_s: Floats
    qrs_end_s: Floats
    t_end_s: Floats


@dataclass(frozen=True, eq=False)
class TypicalBeats:
    """The unfiltered median beat of each few minutes, in each lead."""

    time_s: Floats  # the middle of the beats behind each
    waveforms: Floats  # (n, leads, samples); NaN where a lead could not be read
    waveform_time_ms: Floats  # from the QRS onset
    boundaries_ms: Floats  # (n, 5), likewise
    leads: tuple[str, ...]
    in_mv: Bools  # for each lead; the others are in the recording's own unit


def no_boundaries(n_beats: int) -> Floats:
    """Boundaries for beats of which no wave was read."""
    return np.full((n_beats, len(BOUNDARIES)), np.nan, np.float32)


def in_seconds(time_s: Floats, boundaries_ms: Floats) -> Waves:
    """Boundaries as times in the recording, given the time of each beat."""
    return Waves(time_s, *(time_s + boundaries_ms.T.astype(np.float64) / 1000))


def known_median(values: Floats, least_share: float = 0.0) -> Floats:
    """The median down the first axis, without NaN; NaN if under `least_share` of it is known."""
    if not len(values):
        return np.full(values.shape[1:], np.nan)
    ordered, n_known = np.sort(values, axis=0), np.isfinite(values).sum(axis=0, keepdims=True)
    low, high = (np.take_along_axis(ordered, k, 0) for k in ((n_known - 1) // 2, n_known // 2))
    return np.where(n_known >= least_share * len(values), (low + high) / 2, np.nan)[0]
