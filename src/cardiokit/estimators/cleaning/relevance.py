"""Weighting columns before a reduction that cannot see the labels."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import NeedsLabels, Step
from cardiokit.estimators.columns import class_shares_of_variance

_MOST_SDS = 4.0


class RelevanceScaler(NeedsLabels, OneToOneFeatureMixin, TransformerMixin, Step):
    """Scale standardised columns by the root of their correlation ratio with the classes.

    Principal components then follow the classes more, and what merely varies between patients
    less. Values are first limited to four standard deviations.

    Attributes
    ----------
    weights_ : ndarray
        One for each column. Their mean square is 1.
    """

    stored = ("weights_",)
    cleans = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        weights = (class_shares_of_variance(X.clip(-_MOST_SDS, _MOST_SDS), codes) + 1e-12) ** 0.25
        self.weights_ = weights / np.sqrt((weights**2).mean())
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return self._new_rows(X).clip(-_MOST_SDS, _MOST_SDS) * self.weights_
