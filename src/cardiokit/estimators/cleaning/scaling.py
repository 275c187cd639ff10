"""The plain cleaning steps: median filling and z-scores."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import AcceptsMissing, Step
from cardiokit.estimators.columns import observed, scales


class MedianImputer(AcceptsMissing, OneToOneFeatureMixin, TransformerMixin, Step):
    """Fill missing cells with the column's training median, or 0 if it had no values."""

    stored = ("medians_",)
    cleans = True

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.medians_ = observed(np.nanmedian, self._training_rows(X))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        missing = np.isnan(X)
        return np.where(missing, self.medians_, X) if missing.any() else X


class Standardiser(AcceptsMissing, OneToOneFeatureMixin, TransformerMixin, Step):
    """Give each column a training mean of 0 and a standard deviation of 1.

    Parameters
    ----------
    together : bool
        Scale all columns alike, to a mean variance of 1. Minor components then stay minor.
    """

    stored = ("means_", "scales_")
    cleans = True

    def __init__(self, together: bool = False) -> None:
        self.together = together

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        X = self._training_rows(X)
        self.means_, self.scales_ = observed(np.nanmean, X), scales(X)
        if self.together:
            self.scales_[:] = np.sqrt(observed(np.nanvar, X).mean()) or 1
        return self

    def transform(self, X: ArrayLike) -> Floats:
        centred = self._new_rows(X) - self.means_
        centred /= self.scales_
        return centred
