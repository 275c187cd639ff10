"""What a detector finds in a signal."""

from dataclasses import dataclass

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.spans import clip_spans

BEAT_CLASSES = ("N", "S", "V", "F", "Q")

# de Chazal's (2004) grouping of MIT-BIH annotation symbols, and that of WFDB's bxb for B, n, r and
# ?, which MIT-BIH lacks. Other symbols are not beats.
_SYMBOLS = {"N": "NLRejB", "S": "AaJSn", "V": "VEr", "F": "F", "Q": "/fQ?"}
AAMI_CLASS = {symbol: name for name, symbols in _SYMBOLS.items() for symbol in symbols}


@dataclass(frozen=True, eq=False)
class Beats:
    """Heartbeats or pulses, and the spans in which none could be looked for."""

    samples: Ints  # ascending positions of the R peaks or systolic peaks
    unusable: Ints  # (n, 2) ascending, disjoint [start, stop) spans, in samples
    rate_hz: float

    @property
    def time_s(self) -> Floats:
        return self.samples / self.rate_hz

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
        return Beats(self.samples[low:high] - start, unusable - start, self.rate_hz)
