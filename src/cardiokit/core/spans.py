"""Arithmetic on spans: (n, 2) arrays of ascending, disjoint [start, stop) sample ranges."""

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Bools, Ints

NO_SPANS: Ints = np.empty((0, 2), np.int64)


def spans_of(mask: Bools) -> Ints:
    """The runs of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def merge_spans(*span_sets: ArrayLike, gap: int = 0) -> Ints:
    """The union of spans in any order, joining those at most `gap` apart."""
    spans = np.concatenate([np.reshape(spans, (-1, 2)) for spans in span_sets]).astype(np.int64)
    spans = spans[spans[:, 1] > spans[:, 0]]
    if not len(spans):
        return spans
    spans = spans[np.argsort(spans[:, 0])]
    reach = np.maximum.accumulate(spans[:, 1])
    apart = spans[1:, 0] > reach[:-1] + gap
    return np.column_stack([spans[np.append(True, apart), 0], reach[np.append(apart, True)]])


def clip_spans(spans: ArrayLike, start: int, stop: int) -> Ints:
    """The parts of the spans between `start` and `stop`."""
    return merge_spans(np.clip(spans, start, stop))


def widen_spans(spans: Ints, margin: int, n_samples: int) -> Ints:
    """The spans with `margin` samples added on both sides, within the signal."""
    return clip_spans(spans + np.array([-margin, margin]), 0, n_samples)


def invert_spans(spans: Ints, n_samples: int) -> Ints:
    """What the spans leave of the signal."""
    return merge_spans(np.concatenate([[0], spans.ravel(), [n_samples]]))


def subtract_spans(spans: Ints, others: Ints) -> Ints:
    """The parts of `spans` that lie in none of the `others`."""
    end = int(max(spans.max(initial=0), others.max(initial=0)))
    return invert_spans(merge_spans(invert_spans(spans, end), others), end)


def common_spans(*span_sets: Ints) -> Ints:
    """What lies in a span of every set."""
    end = max(int(spans.max(initial=0)) for spans in span_sets)
    return invert_spans(merge_spans(*(invert_spans(spans, end) for spans in span_sets)), end)


def gaps_between(spans: Ints) -> Ints:
    """The stretches from each span to the next."""
    return spans.ravel()[1:-1].reshape(-1, 2)


def total(spans: Ints) -> int:
    """How many samples the spans hold."""
    return int(np.diff(spans).sum())


def within(samples: ArrayLike, spans: Ints) -> Bools:
    """Whether each position lies in a span."""
    return np.searchsorted(spans.ravel(), np.asarray(samples), side="right") % 2 == 1


def counted(spans: Ints, positions: Ints) -> Ints:
    """How many of the ascending `positions` each span holds."""
    return np.diff(np.searchsorted(positions, spans))[:, 0]


def holding(spans: Ints, positions: Ints, fewest: int = 1) -> Ints:
    """The spans that hold at least `fewest` of the ascending `positions`."""
    return spans[counted(spans, positions) >= fewest]


def covered(spans: Ints, start: ArrayLike, stop: ArrayLike) -> Ints:
    """How many samples of each window from `start` to `stop` lie in a span."""
    edges = np.concatenate([[-1], spans.ravel()])
    so_far = np.cumsum(np.diff(edges, prepend=-1) * (np.arange(len(edges)) % 2 == 0))
    until_start, until_stop = (np.interp(np.asarray(at), edges, so_far) for at in (start, stop))
    return np.rint(until_stop - until_start).astype(np.int64)
