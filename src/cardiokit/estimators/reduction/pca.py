"""Linear principal components that a model file can hold."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.decomposition import PCA

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.estimators.base import Step


class PrincipalComponents(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Step):
    """scikit-learn's PCA, keeping `n_components` or as many as the training rows have."""

    stored = ("mean_", "components_")

    def __init__(self, n_components: int = 25) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the components; labels are not used."""
        if not (isinstance(self.n_components, Integral) and self.n_components >= 1):
            raise CardiokitError(
                f"n_components is {self.n_components!r}; give a whole number from 1 up."
            )
        X = self._training_rows(X)
        with np.errstate(invalid="ignore"):  # the variance shares of constant rows, not used here
            model = PCA(min(self.n_components, *X.shape), svd_solver="full").fit(X)
        self.mean_: Floats = model.mean_
        self.components_: Floats = model.components_
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's components."""
        return (self._new_rows(X) - self.mean_) @ self.components_.T

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)
