"""Logistic regression."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier


def class_probabilities(scores: Floats) -> Floats:
    """Softmax of one score per class, or of a single column of log odds for the second of two."""
    if scores.shape[1] == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    return softmax(scores, axis=1)


class LogisticClassifier(Classifier):
    """scikit-learn's multinomial logistic regression, with an L2 penalty of strength 1 / `C`."""

    stored = ("coef_", "intercept_")

    def __init__(self, C: float = 1.0, class_weight: str | None = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        model = LogisticRegression(C=self.C, class_weight=self.class_weight, max_iter=1000)
        model.fit(*self._labelled_rows(X, y))
        self.coef_, self.intercept_ = model.coef_, model.intercept_
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return class_probabilities(self._new_rows(X) @ self.coef_.T + self.intercept_)
