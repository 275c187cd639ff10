"""Windows over the beats of a recording, as (n, 2) [start, stop) samples that may overlap."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording
from cardiokit.core.spans import clip_spans
from cardiokit.signal.monitor import monitor_band

_LONGEST_INTERVAL_S = 3.0  # a longer one is a pause or lost signal, and no part of a rhythm
_MARGIN_S = 2.0


def sliding_windows(n_samples: int, length: float, hop: float) -> Ints:
    """Evenly spread windows from the first sample to the last; one, if the signal is short."""
    length = min(round(length), n_samples)
    spare = n_samples - length
    starts = np.linspace(0, spare, int(np.ceil(spare / hop)) + 1).astype(np.int64)
    return np.column_stack([starts, starts + length])


def beats_between(beats: Beats, start: int, stop: int) -> Beats:
    """The beats and unusable spans from `start` to `stop`, counted from `start`."""
    low, high = np.searchsorted(beats.samples, [start, stop])
    unusable = beats.unusable[(beats.unusable[:, 1] > start) & (beats.unusable[:, 0] < stop)]
    unusable = clip_spans(unusable, start, stop)
    return Beats(beats.samples[low:high] - start, unusable - start, beats.rate_hz)


def rhythm_intervals_s(beats: Beats) -> Floats:
    """`Beats.intervals_s`, with NaN for pauses too."""
    intervals_s = beats.intervals_s
    return np.where(intervals_s <= _LONGEST_INTERVAL_S, intervals_s, np.nan)


def read_around(recording: Recording, beats: Beats, windows: Ints) -> tuple[Floats, Beats, Ints]:
    """The ECG that the windows cover, in the monitor band, with beats and windows moved to it."""
    margin = round(_MARGIN_S * recording.rate_hz)
    start, stop = max(int(windows.min()) - margin, 0), int(windows.max()) + margin
    ecg = monitor_band(recording.read(start, stop), recording.rate_hz)
    return ecg, beats_between(beats, start, stop), windows - start
