"""Outlier removal by improved HDBSCAN."""

from typing import Any, ClassVar

import numpy as np
from imblearn.base import BaseSampler
from imblearn.utils import check_target_type
from numpy.typing import NDArray
from scipy.cluster.hierarchy import ClusterNode, fcluster, linkage, to_tree
from scipy.spatial.distance import squareform
from sklearn.metrics import euclidean_distances
from sklearn.utils.validation import validate_data

from cardiokit.core.arrays import Bools, Floats
from cardiokit.estimators.columns import dense, filled_scores

_BLOCK_ROWS = 1_200


class IHDBSCAN(BaseSampler):
    """Remove the training rows that improved HDBSCAN calls noise.

    A cluster born at a distance below `epsilon` gives way to its nearest ancestor born above it
    (Sasirega and Krishnapriya, 2024). Distances use a median-filled, standardised copy.

    Departures: at most `max_share` of a class is removed, sparsest rows first; and since the
    hierarchy is quadratic in the rows, a large table is clustered in random blocks of 1,200.
    """

    cleans = True
    sampling_strategy = "auto"
    _sampling_type = "bypass"
    _parameter_constraints: ClassVar[dict[str, Any]] = {}

    def __init__(
        self,
        min_points: int = 5,
        epsilon: float = 5.0,
        max_share: float = 0.05,
        random_state: int | None = 0,
    ) -> None:
        self.min_points = min_points
        self.epsilon = epsilon
        self.max_share = max_share
        self.random_state = random_state

    def _check_X_y(self, X: Any, y: Any) -> tuple[Floats, NDArray[Any], bool]:
        y, one_against_rest = check_target_type(y, indicate_one_vs_all=True)
        X, y = validate_data(self, X, y, accept_sparse=True, ensure_all_finite="allow-nan")
        return dense(X), y, one_against_rest

    def _fit_resample(self, X: Floats, y: NDArray[Any]) -> tuple[Floats, NDArray[Any]]:
        scores = filled_scores(X.astype(float))
        shuffled = np.random.default_rng(self.random_state).permutation(len(X))
        noise, core = np.zeros(len(X), dtype=bool), np.zeros(len(X))
        for block in np.array_split(shuffled, -(-len(X) // _BLOCK_ROWS)):
            if len(block) > self.min_points:
                noise[block], core[block] = self._noise(scores[block])
        keep = np.ones(len(X), dtype=bool)
        for label in np.unique(y):
            outliers = np.flatnonzero(noise & (y == label))
            most = int(self.max_share * np.sum(y == label))
            keep[outliers[np.argsort(-core[outliers], kind="stable")[:most]]] = False
        self.sample_indices_ = np.flatnonzero(keep)
        return X[keep], y[keep]

    def _noise(self, rows: Floats) -> tuple[Bools, Floats]:
        """Which rows lie in no chosen cluster, and every row's core distance."""
        reach = euclidean_distances(rows)
        core = np.partition(reach, self.min_points - 1, axis=1)[:, self.min_points - 1].copy()
        np.maximum(reach, core, out=reach)
        np.maximum(reach, core[:, None], out=reach)
        tree = linkage(squareform(reach, checks=False), "single")
        root = to_tree(tree)
        noise, born = np.ones(len(rows), dtype=bool), [root]
        while born:
            cluster = born.pop()
            if children := self._children(cluster):
                born += children
            elif cluster is root:
                groups = fcluster(tree, self.epsilon, "distance")
                return np.bincount(groups)[groups] < self.min_points, core
            else:
                noise[cluster.pre_order()] = False
        return noise, core

    def _children(self, node: ClusterNode) -> list[ClusterNode]:
        """The two clusters that this one splits into at `epsilon` or above, if it does."""
        while not node.is_leaf() and node.dist >= self.epsilon:
            small, large = sorted((node.left, node.right), key=lambda side: side.count)
            if small.count >= self.min_points:
                return [small, large]
            node = large
        return []

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.input_tags.sparse = True, False
        tags.sampler_tags.sample_indices = True
        return tags
