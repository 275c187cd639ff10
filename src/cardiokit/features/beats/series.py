"""Operations on values that come one per beat."""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.jit import kernel
from cardiokit.signal.templates import template

Columns = dict[str, Floats]
TINY = 1e-12


def shifted(values: Floats, offset: int) -> Floats:
    """The value of the beat `offset` places later; the first and last beats are repeated."""
    return values.take(np.arange(offset, len(values) + offset), axis=0, mode="clip")


def dots(a: Floats, b: Floats) -> Floats:
    """Row-by-row inner products."""
    return np.einsum("...j,...j->...", a, b)


def norms(rows: Floats) -> Floats:
    return np.sqrt(dots(rows, rows)) + TINY


def cosines(a: Floats, b: Floats) -> Floats:
    return dots(a, b) / (norms(a) * norms(b))


def log_ratio(a: Floats, b: Floats | float, limit: float = 3.0) -> Floats:
    return np.clip(np.log((a + TINY) / (b + TINY)), -limit, limit)


def nearby_mean(values: Floats, weights: Floats, before: float, after: float) -> Floats:
    """Each beat's weighted mean of the other beats' values or rows.

    Memory fades over `before` and `after` units of weight, so it reaches across beats that have
    none. A reach of zero leaves that side out. The overall mean fills in where weight is lacking.
    """
    rows = np.ascontiguousarray(values, np.float32).reshape(len(values), -1)
    weights = np.ascontiguousarray(weights, np.float32)
    means = _nearby_mean(rows, weights, template(rows, weights), float(before), float(after))
    return means.reshape(values.shape)


@kernel(fastmath=True)
def _nearby_mean(
    rows: Floats, weights: Floats, overall: Floats, before: float, after: float
) -> Floats:
    n, width = rows.shape
    means, totals = np.zeros((n, width), np.float32), np.zeros(n, np.float32)
    for reach, first, step in ((before, 0, 1), (after, n - 1, -1)):
        running, total = np.zeros(width, np.float32), np.float32(0)
        for k in range(n if reach else 0):
            i = np.uint64(first + step * k)
            keep = np.float32(1 - weights[i] / reach)
            for j in range(width):
                means[i, j] += running[j]
                running[j] = keep * running[j] + weights[i] * rows[i, j]
            totals[i] += total
            total = keep * total + weights[i]
    prior = np.float32(0.05)
    for k in range(n):
        for j in range(width):
            means[k, j] = (means[k, j] + prior * overall[j]) / (totals[k] + prior)
    return means
