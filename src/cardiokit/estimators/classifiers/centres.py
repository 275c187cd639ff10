"""Small clusters of similar rows, whose centres a shared model keeps in place of the rows."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints

_ROWS_FOR_DIRECTION = 256
_POWER_ITERATIONS = 6


def small_clusters(X: Floats, *, min_size: int, max_centres: int, seed: int | None) -> Ints:
    """The cluster of each row of finite, comparably scaled columns, numbered from 0.

    The distinct rows are halved along their direction of most spread until there are as many
    clusters as the limits allow. Each has `min_size` or more distinct rows, so copies of one
    row never make up a cluster. With too few rows for two clusters there is one.
    """
    rng = np.random.default_rng(seed)
    fingerprints = np.einsum("ij,j->i", X, rng.standard_normal(X.shape[1]))
    _, distinct, original = np.unique(fingerprints, return_index=True, return_inverse=True)
    cluster = np.empty(len(X), dtype=np.intp)
    pending = [(distinct, 0, max(1, min(max_centres, len(distinct) // min_size)))]
    while pending:
        rows, first, count = pending.pop()
        if count == 1:
            cluster[rows] = first
            continue
        members = X.take(rows, axis=0)
        half = count // 2
        cut = len(rows) * half // count
        rows = rows[np.argpartition(members @ _widest_direction(members, rng), cut)]
        pending += [(rows[:cut], first, half), (rows[cut:], first + half, count - half)]
    return cluster[distinct][original]


def cluster_centres(X: Floats, cluster: Ints) -> Floats:
    """Each cluster's mean row."""
    sums = np.column_stack([np.bincount(cluster, weights=column) for column in X.T])
    return sums / np.bincount(cluster)[:, None]


def _widest_direction(X: Floats, rng: np.random.Generator) -> Floats:
    """Roughly the first principal axis."""
    sample = X[:: max(1, len(X) // _ROWS_FOR_DIRECTION)]
    sample = sample - sample.mean(axis=0)
    direction: Floats = rng.standard_normal(sample.shape[1:])
    for _ in range(_POWER_ITERATIONS):
        direction = (sample @ direction) @ sample
        direction /= np.abs(direction).max() or 1.0
    return direction
