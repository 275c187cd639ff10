"""The nearest-neighbour vote."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier
from cardiokit.estimators.sampling import stratified_sample


class NeighborsClassifier(Classifier):
    """Each class's share of the nearest training rows, among a stratified sample of `max_rows`."""

    stored = ("rows_", "codes_")
    holds_rows = True

    def __init__(
        self, n_neighbors: int = 5, max_rows: int = 50_000, random_state: int | None = 0
    ) -> None:
        self.n_neighbors = n_neighbors
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        kept = stratified_sample(codes, self.max_rows, np.random.default_rng(self.random_state))
        self.rows_, self.codes_ = X[kept], codes[kept]
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        search = NearestNeighbors(
            n_neighbors=min(self.n_neighbors, len(self.rows_)),
            algorithm="brute" if X.shape[1] > 6 else "kd_tree",
        )
        nearest = search.fit(self.rows_).kneighbors(X, return_distance=False)
        return np.eye(len(self.classes_))[self.codes_[nearest]].mean(axis=1)
