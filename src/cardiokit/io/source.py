"""What the reader of each file format hands to `open_recording`."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.findings import Finding
from cardiokit.core.spans import NO_SPANS, clip_spans, invert_spans, merge_spans

Reader = Callable[[int, int], Floats]
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Channel(NamedTuple):
    """`hint` is whatever else the file says about the channel, such as its sensor."""

    name: str
    unit: str = ""
    hint: str = ""


class Trace(NamedTuple):
    """The samples of one channel. The rate is None where the file does not give it."""

    rate_hz: float | None
    n_samples: int
    reader: Reader
    findings: tuple[Finding, ...] = ()
    start_time: datetime | None = None
    gaps: Ints = NO_SPANS  # as in `Recording`

    @classmethod
    def of(cls, values: Floats, rate_hz: float | None) -> "Trace":
        """Samples that are already in memory."""
        return cls(rate_hz, len(values), partial(_read_memory, values))

    def with_gaps(self, run_starts: Ints, run_places: Ints) -> "Trace":
        """Move the run of samples from each of `run_starts` on to its place, with NaN between.

        Gaps take no memory, however long they are.
        """
        if len(run_starts) < 2:
            return self
        lengths = np.diff(run_starts, append=self.n_samples)
        reader = partial(_read_runs, self.reader, run_starts, run_places, run_places + lengths)
        gaps = merge_spans(np.column_stack([(run_places + lengths)[:-1], run_places[1:]]))
        return self._replace(n_samples=int(run_places[-1] + lengths[-1]), reader=reader, gaps=gaps)


class Source(NamedTuple):
    """A file's channels, and a function that opens one by its index.

    `preload` is told which channels are about to be opened, for a format that is parsed whole.
    """

    channels: Sequence[Channel]
    open: Callable[[int], Trace]
    rate_is_certain: bool = False  # the format has a field for it, so --fs is not meant for it
    preload: Callable[[Sequence[int]], None] = lambda indices: None


def spread_windows(
    start: int, stop: int, gaps: Ints, length: int, most: int
) -> Iterator[tuple[int, int]]:
    """Windows to probe a signal with, in an order that spreads the first few over all of it.

    Parameters
    ----------
    start, stop : int
        The samples to cover.
    gaps : array of shape (n, 2)
        Spans to pass over, where they are longer than a window.
    length, most : int
        The samples in a window, and the greatest number of windows.

    Yields
    ------
    first, last : int
        A window's [first, last) samples.
    """
    long_gaps = gaps[gaps[:, 1] - gaps[:, 0] > length]
    held = clip_spans(invert_spans(long_gaps, max(stop, int(gaps.max(initial=0)))), start, stop)
    if not len(held):
        return
    ends = np.cumsum(held[:, 1] - held[:, 0])
    count = min(-(-int(ends[-1]) // length), most)
    middles = ((np.arange(count) + 0.5) * ends[-1] / count).astype(np.int64)
    for middle in middles[np.argsort(np.arange(count) * _GOLDEN_RATIO % 1)].tolist():
        span = np.searchsorted(ends, middle, "right")
        low, high = held[span].tolist()
        first = max(min(high - int(ends[span] - middle) - length // 2, high - length), low)
        yield first, min(first + length, high)


def _read_memory(values: Floats, start: int, stop: int) -> Floats:
    return values[start:stop]


def _read_runs(
    reader: Reader, starts: Ints, places: Ints, ends: Ints, start: int, stop: int
) -> Floats:
    values = np.full(stop - start, np.nan)
    for run in range(np.searchsorted(ends, start, "right"), np.searchsorted(places, stop)):
        low, high = max(start, int(places[run])), min(stop, int(ends[run]))
        shift = int(starts[run] - places[run])
        values[low - start : high - start] = reader(low + shift, high + shift)
    return values
