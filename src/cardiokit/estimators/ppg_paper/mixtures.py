"""The two Gaussian-mixture classifiers of Palanisamy and Rajaguru (2023)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier

VARIANCE_FLOOR = 1e-3
_TOLERANCE_PER_COLUMN = 1e-3  # in mean log-likelihood


class BaseMixture(Classifier):
    """Diagonal Gaussian components, each with its own probabilities of the classes."""

    stored = ("weights_", "means_", "variances_", "class_shares_")

    weights_: Floats
    means_: Floats
    variances_: Floats
    class_shares_: Floats
    random_state: int | None

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._responsibilities(self._new_rows(X)) @ self.class_shares_

    def _responsibilities(self, X: Floats) -> Floats:
        precisions = 1 / self.variances_
        squares = (X * X) @ precisions.T - 2 * X @ (self.means_ * precisions).T
        constants = (self.means_**2 * precisions + np.log(self.variances_)).sum(axis=1)
        return softmax(np.log(self.weights_) - (squares + constants) / 2, axis=1)

    def _mixture(self, X: Floats, n_components: int) -> tuple[Floats, Floats, Floats]:
        """Weights, means and variances by expectation-maximisation, with ten rows a component."""
        mixture = GaussianMixture(
            int(np.clip(len(X) // 10, 1, n_components)),
            covariance_type="diag",
            tol=_TOLERANCE_PER_COLUMN * X.shape[1],
            reg_covar=VARIANCE_FLOOR,
            max_iter=1_000,
            init_params="k-means++",
            random_state=self.random_state,
        ).fit(X if len(X) > 1 else np.vstack([X, X]))
        return mixture.weights_, mixture.means_, mixture.covariances_


class EMClassifier(BaseMixture):
    """One label-free mixture, fitted by expectation-maximisation (Dempster and others, 1977).

    Departure: the paper describes no classifier. Here each component votes with the smoothed class
    shares of the training rows it is responsible for.
    """

    def __init__(self, components_per_class: int = 4, random_state: int | None = 0) -> None:
        self.components_per_class = components_per_class
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        members = np.eye(len(self.classes_))[codes]
        n_components = self.components_per_class * len(self.classes_)
        self.weights_, self.means_, self.variances_ = self._mixture(X, n_components)
        counts = self._responsibilities(X).T @ members + members.mean(axis=0)
        self.class_shares_ = counts / counts.sum(axis=1, keepdims=True)
        return self


class GMMClassifier(BaseMixture):
    """A diagonal Gaussian mixture for each class, then Bayes' rule."""

    def __init__(self, components_per_class: int = 3, random_state: int | None = 0) -> None:
        self.components_per_class = components_per_class
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        priors = np.bincount(codes) / len(codes)
        each = [self._mixture(X[codes == k], self.components_per_class) for k in range(len(priors))]
        weights, self.means_, self.variances_ = map(np.concatenate, zip(*each, strict=True))
        owners = np.repeat(np.arange(len(priors)), [len(mixture[0]) for mixture in each])
        self.weights_, self.class_shares_ = weights * priors[owners], np.eye(len(priors))[owners]
        return self
