"""One channel of a recording, read on demand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core import limits
from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.core.spans import NO_SPANS

SignalKind = Literal["ecg", "ppg"]
_MILLIVOLTS = {"v": 1e3, "mv": 1.0, "uv": 1e-3, "μv": 1e-3, "nv": 1e-6}
_MILLIVOLTS |= {"volt": 1e3, "millivolt": 1.0, "microvolt": 1e-3}


@dataclass(frozen=True, eq=False)
class Recording:
    """An evenly sampled ECG or PPG channel in any unit. NaN marks a gap.

    `reader(start, stop)` returns those samples. It must pickle, so that a cluster can run it.
    """

    name: str
    kind: SignalKind
    channel: str
    rate_hz: float
    n_samples: int
    reader: Callable[[int, int], Floats] = field(repr=False)
    findings: tuple[Finding, ...] = ()
    unit: str = ""  # as the file spells it
    #: Spans for which the file holds no rows. They read as NaN, and so need not be read at all.
    gaps: Ints = field(default_factory=lambda: NO_SPANS, repr=False)

    def __post_init__(self) -> None:
        if not 0 < self.rate_hz < np.inf:
            raise CardiokitError(
                f"{self.name} has a sampling rate of {self.rate_hz} Hz. Give it with --fs."
            )
        limits.RECORDING_SAMPLES.check(self.n_samples, self.name)
        limits.RECORDING_DAYS.check(self.duration_s / 86_400, self.name)

    @classmethod
    def from_array(
        cls,
        samples: ArrayLike,
        rate_hz: float,
        kind: SignalKind,
        *,
        name: str = "signal",
        channel: str = "",
    ) -> Recording:
        """Wrap samples that are already in memory."""
        values = np.asarray(samples)
        if values.ndim != 1:
            raise CardiokitError(f"{name} has shape {values.shape}; pass one channel as 1-D.")
        return cls(name, kind, channel, float(rate_hz), len(values), partial(_slice, values))

    @property
    def duration_s(self) -> float:
        return self.n_samples / self.rate_hz

    @property
    def millivolts(self) -> float | None:
        """How many millivolts one unit is; None if the file names no voltage."""
        return _MILLIVOLTS.get(self.unit.strip("[]() ").casefold().removesuffix("s"))

    def read(self, start: int = 0, stop: int | None = None) -> Floats:
        """Samples `start` to `stop` as float64, clipped to the recording. Do not write to them."""
        stop = self.n_samples if stop is None else min(stop, self.n_samples)
        start = max(start, 0)
        if stop <= start:
            return np.empty(0)
        return np.ascontiguousarray(self.reader(start, stop), dtype=np.float64)


def _slice(values: Floats, start: int, stop: int) -> Floats:
    return values[start:stop]
