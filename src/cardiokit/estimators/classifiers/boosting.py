"""Gradient-boosted trees."""

import re
import sys
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_sample_weight

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.parallel import n_jobs
from cardiokit.core.trees import Trees
from cardiokit.estimators.base import AcceptsMissing, Classifier
from cardiokit.estimators.classifiers.linear import class_probabilities

_CELLS_WORTH_THREADS = 200_000
_OBJECTIVES = ("binary", "multiclass", "cross_entropy")
#: Options that plain trees cannot follow, each with the value that a booster records if it is off.
_UNSUPPORTED = {"categorical_feature": "", "zero_as_missing": "0", "linear_tree": "0"}


class BoostingClassifier(AcceptsMissing, Classifier):
    """LightGBM, with its defaults. `options` are further LightGBM parameters.

    The model predicts what LightGBM would, from plain trees. Options that such trees cannot follow
    are refused: `categorical_feature`, `zero_as_missing`, `linear_tree`, and objectives whose
    probabilities are not a logistic or softmax function of the scores.
    """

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
        lightgbm = _lightgbm()
        rows = lightgbm.Dataset(X, codes.astype(np.float32), weight=weight)
        booster = lightgbm.train(settings, rows, self.n_rounds, keep_training_booster=True)
        self.trees_ = _copy(booster)._asdict()
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X)
        return class_probabilities(Trees(**self.trees_).sums(rows))


def _lightgbm() -> ModuleType:
    """Imported only to train, so that stored models predict even where it cannot load."""
    try:
        import lightgbm
    except OSError as error:
        if "omp" not in str(error):
            raise
        install = "brew install libomp" if sys.platform == "darwin" else "apt install libgomp1"
        raise CardiokitError(
            f"LightGBM needs the OpenMP library, which is missing. Install it with '{install}'."
        ) from error
    return lightgbm


def _copy(booster: Any) -> Trees:
    """Trees whose sums are log odds. The booster's own record has every alias resolved."""
    record = booster.model_to_string(num_iteration=1)
    used = dict(re.findall(r"^\[(\w+): (.*)\]$", record, re.MULTILINE))
    refused = [name for name, off in _UNSUPPORTED.items() if used.get(name, off) != off]
    refused += [] if used["objective"] in _OBJECTIVES else [f"objective={used['objective']}"]
    if refused:
        raise CardiokitError(
            f"BoostingClassifier cannot predict as LightGBM does with {refused[0]}. Leave that "
            "option out, or use lightgbm.LGBMClassifier."
        )
    trees = Trees.from_lightgbm(booster)
    scale = float(used["sigmoid"]) if used["objective"] == "binary" else 1.0
    scale /= booster.current_iteration() if used["boosting"] == "rf" else 1
    return trees._replace(values=scale * trees.values)
