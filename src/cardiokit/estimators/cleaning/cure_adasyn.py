"""Oversampling between the centres and representatives of CURE clusters."""

from typing import Any, ClassVar

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.estimators.columns import category_columns, dense

_N_REPRESENTATIVES, _MOST_CLUSTERS, _N_NEIGHBORS = 5, 5, 5
_CLUSTERED_ROWS, _MOST_SEEDS = 400, 2_000


class CureAdasyn(BaseOverSampler):
    """CURE-ADASYN (Sasirega and Krishnapriya, 2024), for standardised rows.

    Each smaller class is clustered by CURE. A new row lies between a cluster's centre and the
    representative nearest a seed row, and copies the seed's categories. Rows with more neighbours
    from other classes seed more, and clusters of under three rows seed nothing.

    As in Guha et al.'s CURE, a sample is clustered and other rows join the nearest representative.
    A large class is seeded from 2,000 of its rows.

    Without `copy_categories`, codes are interpolated like any number, as in the paper. A new row
    is then no possible patient, but it does not pair a borderline seed's categories with typical
    measurements, which teaches a classifier to neglect the categories.
    """

    cleans = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {}

    def __init__(
        self,
        sampling_strategy: Any = "auto",
        shrink: float = 0.5,
        random_state: int | None = 0,
        copy_categories: bool = True,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.shrink = shrink
        self.random_state = random_state
        self.copy_categories = copy_categories

    def _check_X_y(self, X: Any, y: Any) -> Any:
        X, y, one_against_rest = super()._check_X_y(X, y)
        return dense(X), y, one_against_rest

    def _fit_resample(self, X: Floats, y: NDArray[Any]) -> tuple[Floats, NDArray[Any]]:
        rng = np.random.default_rng(self.random_state)
        neighbors = NearestNeighbors(n_neighbors=min(_N_NEIGHBORS + 1, len(X)), algorithm="brute")
        neighbors.fit(X)
        categories = category_columns(X) & self.copy_categories
        rows, labels = [X], [y]
        for label, n_new in self.sampling_strategy_.items():
            if n_new == 0:
                continue
            seeds = X[rng.permutation(np.flatnonzero(y == label))[:_MOST_SEEDS]].astype(float)
            hardness = (y[neighbors.kneighbors(seeds, return_distance=False)] != label).mean(axis=1)
            new = self._synthesise(seeds, hardness, n_new, categories, rng)
            rows.append(new.astype(X.dtype))
            labels.append(np.full(n_new, label, dtype=y.dtype))
        return np.vstack(rows), np.concatenate(labels)

    def _synthesise(
        self, seeds: Floats, hardness: Floats, n_new: int, categories: Any, rng: np.random.Generator
    ) -> Floats:
        n_clusters = min(_MOST_CLUSTERS, max(1, len(seeds) // 10))
        centres, points = cure(seeds[:_CLUSTERED_ROWS], n_clusters, self.shrink)
        points = points.reshape(-1, seeds.shape[1])
        nearest = cdist(seeds, points).argmin(axis=1)
        cluster = nearest // _N_REPRESENTATIVES
        large = np.bincount(cluster)[cluster] >= 3
        allowed = large if large.any() else ~large
        weight = hardness * allowed if (hardness * allowed).any() else allowed.astype(float)
        shares = np.diff(np.round(np.cumsum([0, *weight]) * n_new / weight.sum())).astype(int)
        chosen = np.repeat(np.arange(len(seeds)), shares)
        centre = centres[cluster[chosen]]
        new = centre + rng.random((n_new, 1)) * (points[nearest[chosen]] - centre)
        return np.where(categories, seeds[chosen], new)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags


def cure(rows: Floats, n_clusters: int, shrink: float) -> tuple[Floats, Floats]:
    """The centres and shrunken representatives of CURE clusters (Guha et al., 1998)."""
    cluster, centres = np.arange(len(rows)), rows.copy()
    points = np.repeat(rows[:, None], _N_REPRESENTATIVES, axis=1)
    gaps = cdist(rows, rows, "sqeuclidean")
    np.fill_diagonal(gaps, np.inf)
    for _ in range(len(rows) - n_clusters):
        kept, gone = divmod(int(gaps.argmin()), len(rows))
        cluster[cluster == gone] = kept
        gaps[gone] = gaps[:, gone] = np.inf
        members = rows[cluster == kept]
        centres[kept] = members.mean(axis=0)
        _represent(members, centres[kept], shrink, points[kept])
        _update_gaps(points, cluster, kept, gaps)
    alive = np.unique(cluster)
    return centres[alive], points[alive]


@kernel(fastmath=True)
def _squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += (a[j] - b[j]) ** 2
    return total


@kernel
def _represent(members: Floats, centre: Floats, shrink: float, points: Floats) -> None:
    """Fill `points` with members picked farthest first, moved toward the centre."""
    apart = np.empty(len(members))
    last = centre
    for k in range(len(points)):
        farthest = 0
        for i in range(len(members)):
            distance = _squared_distance(members[i], last)
            apart[i] = distance if k < 2 else min(apart[i], distance)
            if apart[i] > apart[farthest]:
                farthest = i
        last = members[farthest]
        for j in range(len(centre)):
            points[k, j] = last[j] + shrink * (centre[j] - last[j])


@kernel
def _update_gaps(points: Floats, cluster: Ints, changed: int, gaps: Floats) -> None:
    """The gap between two clusters is that between their closest representatives."""
    for other in range(len(cluster)):
        if cluster[other] == other and other != changed:
            gap = np.inf
            for a in range(points.shape[1]):
                for b in range(points.shape[1]):
                    gap = min(gap, _squared_distance(points[changed, a], points[other, b]))
            gaps[changed, other] = gaps[other, changed] = gap
