"""Cutting beats out of a signal at fractional positions, and their typical shape."""

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.jit import kernel


def cut_beats(trace: Floats, starts: Floats, length: int, *, cubic: bool = False) -> Floats:
    """A row of `length` samples from each start; the end samples repeat beyond the trace.

    Interpolation is linear, or else Catmull-Rom's in single precision.
    """
    rows = np.empty((len(starts), length), np.float32 if cubic else np.float64)
    _cut(trace, starts, cubic, rows)
    return rows


def template(rows: Floats, weights: Floats | Bools | None = None) -> Floats:
    """The median of (..., beats, samples) rows or, given each beat's weight, their mean."""
    if weights is None:
        return np.median(rows, axis=-2)
    weights = (weights + 1e-6).astype(rows.dtype)
    return np.vecmat(weights / weights.sum(axis=-1, keepdims=True), rows)


@kernel(fastmath=True)
def _cut(trace: Floats, starts: Floats, cubic: bool, rows: Floats) -> None:
    length = rows.shape[1]
    for k in range(len(starts)):
        first = int(np.floor(starts[k])) - 1
        t = starts[k] - first - 1
        a, b, d = 0.0, 1 - t, 0.0
        if cubic:
            a, b, d = -0.5 * t * (1 - t) ** 2, 1 + t * t * (1.5 * t - 2.5), -0.5 * t * t * (1 - t)
        x = trace[max(first, 0) : max(first + length + 3, 0)]
        if len(x) < length + 3:
            x = np.empty(length + 3)
            for j in range(length + 3):
                x[j] = trace[min(max(first + j, 0), len(trace) - 1)]
        for j in range(length):
            rows[k, j] = a * x[j] + b * x[j + 1] + (1 - a - b - d) * x[j + 2] + d * x[j + 3]
