"""Gradient-boosted trees."""

from typing import Any, Self

import lightgbm
import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_sample_weight

from cardiokit.core.arrays import Floats
from cardiokit.core.parallel import n_jobs
from cardiokit.core.trees import Trees
from cardiokit.estimators.base import AcceptsMissing, Classifier
from cardiokit.estimators.classifiers.linear import class_probabilities

_CELLS_WORTH_THREADS = 200_000


class BoostingClassifier(AcceptsMissing, Classifier):
    """LightGBM, with its defaults. `options` are further LightGBM parameters."""

    stored = ("trees_",)

    def __init__(
        self,
        n_rounds: int = 100,
        learning_rate: float = 0.1,
        n_leaves: int = 31,
        min_leaf_rows: int = 20,
        class_weight: str | None = None,
        options: dict[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_rounds = n_rounds
        self.learning_rate = learning_rate
        self.n_leaves = n_leaves
        self.min_leaf_rows = min_leaf_rows
        self.class_weight = class_weight
        self.options = options
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        n_classes = len(self.classes_)
        settings = {
            "objective": "multiclass" if n_classes > 2 else "binary",
            "num_class": n_classes if n_classes > 2 else 1,
            "learning_rate": self.learning_rate,
            "num_leaves": self.n_leaves,
            "min_data_in_leaf": min(self.min_leaf_rows, 1 + len(X) // 8),
            # Without a cap, the leaves of a very rare class run away.
            "max_delta_step": 5.0 if n_classes > 2 else 0.0,
            "seed": self.random_state,
            "num_threads": n_jobs() if X.size > _CELLS_WORTH_THREADS else 1,
            "deterministic": True,
            "force_col_wise": True,
            "verbose": -1,
            **(self.options or {}),
        }
        weight = compute_sample_weight(self.class_weight, codes) if self.class_weight else None
        rows = lightgbm.Dataset(X, codes.astype(np.float32), weight=weight)
        booster = lightgbm.train(settings, rows, self.n_rounds, keep_training_booster=True)
        self.trees_ = Trees.from_lightgbm(booster)._asdict()
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X)
        return class_probabilities(Trees(**self.trees_).sums(rows))
