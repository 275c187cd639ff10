"""Random forests, bagged trees and single trees."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import RandomForestClassifier

from cardiokit.core.arrays import Floats
from cardiokit.core.parallel import n_jobs
from cardiokit.core.trees import Trees
from cardiokit.estimators.base import AcceptsMissing, Classifier

#: Leaves grow with the table, so that no tree has more than this many.
_MOST_LEAVES = 5_000


class ForestClassifier(AcceptsMissing, Classifier):
    """scikit-learn's random forest. `max_features=None` gives bagged trees."""

    stored = ("trees_",)

    def __init__(
        self,
        n_trees: int = 200,
        max_features: str | None = "sqrt",
        criterion: str = "gini",
        bootstrap: bool = True,
        ccp_alpha: float = 0.0,
        random_state: int | None = 0,
    ) -> None:
        self.n_trees = n_trees
        self.max_features = max_features
        self.criterion = criterion
        self.bootstrap = bootstrap
        self.ccp_alpha = ccp_alpha
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        options = self.get_params()
        forest = RandomForestClassifier(
            options.pop("n_trees"),
            min_samples_leaf=1 + len(X) // _MOST_LEAVES,
            n_jobs=n_jobs(),
            **options,
        )
        self.trees_ = Trees.from_sklearn(forest.fit(X, codes).estimators_)._asdict()
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X).astype(np.float32)
        return Trees(**self.trees_).sums(rows)
