"""What the reader of each file format hands to `open_recording`."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.findings import Finding

Reader = Callable[[int, int], Floats]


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
        return self._replace(n_samples=int(run_places[-1] + lengths[-1]), reader=reader)


class Source(NamedTuple):
    """A file's channels, and a function that opens one by its index.

    `preload` is told which channels are about to be opened, for a format that is parsed whole.
    """

    channels: Sequence[Channel]
    open: Callable[[int], Trace]
    rate_is_certain: bool = False  # the format has a field for it, so --fs is not meant for it
    preload: Callable[[Sequence[int]], None] = lambda indices: None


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
