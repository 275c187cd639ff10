"""Working through a long recording in overlapping pieces, so that memory stays flat."""

from collections.abc import Callable
from itertools import compress, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.parallel import map_tasks
from cardiokit.core.recording import Recording
from cardiokit.core.spans import clip_spans, covered

Result = TypeVar("Result")


class Piece(NamedTuple):
    """Samples from `first` on. The piece answers for `start` to `stop`; the rest is margin.

    All three are positions in the recording.
    """

    x: Floats
    first: int
    start: int
    stop: int

    def own(self, spans: Ints) -> Ints:
        """Spans of `x` as positions in the recording, without the margins."""
        return clip_spans(spans + self.first, self.start, self.stop)


def map_pieces(
    recording: Recording,
    function: Callable[[Piece], Result],
    *,
    margin_s: float,
    piece_s: float = 1800.0,
    skip_gaps: bool = False,
) -> list[Result]:
    """Apply `function` to pieces of equal length near `piece_s`, on threads and in order.

    There is always a piece, and the pieces do not depend on the number of threads. With
    `skip_gaps`, those that lie wholly in the recording's `gaps` are left out.
    """
    n_pieces = max(round(recording.duration_s / piece_s), 1)
    edges = np.linspace(0, recording.n_samples, n_pieces + 1).astype(np.int64).tolist()
    margin = int(np.ceil(margin_s * recording.rate_hz))

    def work(span: tuple[int, int]) -> Result:
        start, stop = span
        first = max(start - margin, 0)
        return function(Piece(recording.read(first, stop + margin), first, start, stop))

    spans = list(pairwise(edges))
    if skip_gaps:
        spans = (
            list(compress(spans, covered(recording.gaps, edges[:-1], edges[1:]) < np.diff(edges)))
            or spans[:1]
        )
    return map_tasks(work, spans, local=True)
