"""The two classifiers of Palanisamy and Rajaguru (2023) that read detrended fluctuations."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier
from cardiokit.estimators.classifiers.linear import LogisticClassifier
from cardiokit.estimators.cleaning.scaling import Standardiser
from cardiokit.estimators.ppg_paper.discriminant import SoftmaxDiscriminantClassifier
from cardiokit.features.complexity import dfa_exponent, dfa_fluctuations

SIZES = (4, 6, 8, 12, 16, 25)


def fluctuation_features(rows: Floats) -> Floats:
    """ln F(n) for each of `SIZES`, and their slope. A row too short for them is mirrored."""
    missing = max(2 * SIZES[-1] - rows.shape[1], 0)
    fluctuations = dfa_fluctuations(np.pad(rows, ((0, 0), (0, missing)), "symmetric"), SIZES)
    fluctuations = np.maximum(fluctuations, 1e-12)
    return np.column_stack([np.log(fluctuations), dfa_exponent(fluctuations, SIZES)])


class BaseFluctuationClassifier(Classifier):
    """Reads each row as a series, so its columns should not be scaled apart.

    Departure: the paper's windows of 100 to 10,000 samples outlast a segment; ours are `SIZES`.
    """

    stored = ("scaler_", "classifier_")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        self.scaler_ = Standardiser()
        features = self.scaler_.fit_transform(fluctuation_features(X))
        self.classifier_ = self._classifier().fit(features, codes)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        features = fluctuation_features(self._new_rows(X))
        return self.classifier_.predict_proba(self.scaler_.transform(features))

    def _classifier(self) -> Any:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it is blind to a row's level
        return tags


class DFAClassifier(BaseFluctuationClassifier):
    """Detrended fluctuation analysis (Peng and others, 1995), then balanced logistic regression."""

    def _classifier(self) -> Any:
        return LogisticClassifier(class_weight="balanced")


class DetrendSDCClassifier(BaseFluctuationClassifier):
    """Detrended fluctuation analysis, then the softmax discriminant."""

    holds_rows = True

    def __init__(self, decay: float = 0.5) -> None:
        self.decay = decay

    def _classifier(self) -> Any:
        return SoftmaxDiscriminantClassifier(self.decay)
