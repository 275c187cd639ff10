"""What a detector finds in a signal."""

from dataclasses import dataclass, replace

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.spans import clip_spans

BEAT_CLASSES = ("N", "S", "V", "F", "Q")

# de Chazal's (2004) grouping of MIT-BIH annotation symbols, and that of WFDB's bxb for B, n, r and
# ?, which MIT-BIH lacks. Other symbols are not beats.
_SYMBOLS = {"N": "NLRejB", "S": "AaJSn", "V": "VEr", "F": "F", "Q": "/fQ?"}
AAMI_CLASS = {symbol: name for name, symbols in _SYMBOLS.items() for symbol in symbols}


@dataclass(frozen=True, eq=False)
class Beats:
    """Heartbeats or pulses, and the spans in which none could be looked for.

    A detector that times beats between samples gives `fractions`, and `time_s` and `intervals_s`
    then include them.
    """

    samples: Ints  # ascending positions of the R peaks or systolic peaks
    unusable: Ints  # (n, 2) ascending, disjoint [start, stop) spans, in samples
    rate_hz: float
    fractions: Floats | None = None  # of a sample, from -0.5 to 0.5, to add to `samples`

    @property
    def time_s(self) -> Floats:
        """The time of each beat."""
        exact = self.samples if self.fractions is None else self.samples + self.fractions
        return exact / self.rate_hz

    @property
    def intervals_s(self) -> Floats:
        """Time from each beat to the next; NaN where an unusable span lies between them."""
        spans_before = np.searchsorted(self.unusable[:, 0], self.samples)
        return np.where(np.diff(spans_before) == 0, np.diff(self.time_s), np.nan)

    def between(self, start: int, stop: int) -> "Beats":
        """The beats and unusable spans from `start` to `stop`, counted from `start`."""
        low, high = np.searchsorted(self.samples, [start, stop])
        unusable = self.unusable[(self.unusable[:, 1] > start) & (self.unusable[:, 0] < stop)]
        unusable = clip_spans(unusable, start, stop)
        inside = self.take(slice(low, high))
        return replace(inside, samples=inside.samples - start, unusable=unusable - start)

    def take(self, which: slice | Ints | Bools) -> "Beats":
        """The beats that a slice, an index or a mask chooses, with all the unusable spans."""
        fractions = None if self.fractions is None else self.fractions[which]
        return replace(self, samples=self.samples[which], fractions=fractions)
