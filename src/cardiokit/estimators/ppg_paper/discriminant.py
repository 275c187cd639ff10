"""The three closed-form classifiers of Palanisamy and Rajaguru (2023)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage, shrunk_covariance

from cardiokit.core.arrays import Floats, Ints
from cardiokit.estimators.base import Classifier

_LEAST_SHRINKAGE = 1e-6
_BLOCK_CELLS = 2**18


def pooled_statistics(X: Floats, codes: Ints) -> tuple[Floats, Floats]:
    """Class means, and the pooled covariance with Ledoit and Wolf's shrinkage: never singular."""
    means = np.array([X[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    residuals = X - means[codes]
    covariance = residuals.T @ residuals / len(X)
    if np.trace(covariance) <= 1e-20 * np.mean(means**2):
        return means, np.eye(X.shape[1])
    shrinkage = ledoit_wolf_shrinkage(residuals, assume_centered=True)
    return means, shrunk_covariance(covariance, float(np.clip(shrinkage, _LEAST_SHRINKAGE, 1)))


def discriminants(means: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """The weights and offsets of -(x - mean)' inv(covariance) (x - mean) / 2, less shared terms."""
    weights = np.linalg.solve(covariance, means.T).T
    return weights, -0.5 * (weights * means).sum(axis=1)


class BayesianLDAClassifier(Classifier):
    """Bayes' rule for Gaussian classes with one covariance and equal priors.

    Departure: the means are estimated rather than fixed, and the covariance is shrunk.
    """

    stored = ("coef_", "intercept_")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.coef_, self.intercept_ = discriminants(*pooled_statistics(*self._labelled_rows(X, y)))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return softmax(self._new_rows(X) @ self.coef_.T + self.intercept_, axis=1)


class PCAClassifier(Classifier):
    """The class whose principal subspace lies nearest.

    Departure: the paper gives only a threshold of 0.72. Here each class's subspace holds that
    share of its variance, but is never the whole space. Probabilities are the softmax of minus the
    squared residuals, in units of the mean training residual.
    """

    stored = ("means_", "axes_", "residual_")

    def __init__(self, variance_share: float = 0.72) -> None:
        self.variance_share = variance_share

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        self.means_, self.axes_, left = [], [], 0.0
        for code in range(len(self.classes_)):
            rows = X[codes == code]
            centred = rows - rows.mean(axis=0)
            squares, axes = (part[..., ::-1] for part in np.linalg.eigh(centred.T @ centred))
            before = np.cumsum(squares) - squares
            n_axes = min(np.sum(before < self.variance_share * squares.sum()), X.shape[1] - 1)
            self.means_.append(rows.mean(axis=0))
            self.axes_.append(axes[:, :n_axes].copy())
            left += squares[n_axes:].sum()
        self.residual_ = max(left / len(X), 1e-9 * X.var(axis=0).sum()) or 1.0
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        residuals = []
        for mean, axes in zip(self.means_, self.axes_, strict=True):
            centred = X - mean
            residuals.append(_squared_norms(centred) - _squared_norms(centred @ axes))
        return softmax(-np.column_stack(residuals) / self.residual_, axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it is blind along each class's own axes
        return tags


class SoftmaxDiscriminantClassifier(Classifier):
    """The softmax of ln Σ exp(-`decay` ‖x - row‖) over each class's training rows (SDC)."""

    stored = ("rows_", "codes_")
    holds_rows = True

    def __init__(self, decay: float = 0.5) -> None:
        self.decay = decay

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.rows_, self.codes_ = self._labelled_rows(X, y)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        # With these extra columns, one product gives every squared distance.
        left = np.column_stack([X, _squared_norms(X), np.ones(len(X))])
        right = np.vstack([-2 * self.rows_.T, np.ones(len(self.rows_)), _squared_norms(self.rows_)])
        right *= self.decay**2
        members = np.eye(len(self.classes_))[self.codes_]
        sums, size = np.empty((len(X), members.shape[1])), max(32, _BLOCK_CELLS // len(members))
        for start in range(0, len(X), size):
            terms = left[start : start + size] @ right
            np.sqrt(np.abs(terms, out=terms), out=terms)
            np.subtract(terms.min(axis=1, keepdims=True), terms, out=terms)
            sums[start : start + size] = np.exp(terms, out=terms) @ members
        return sums / sums.sum(axis=1, keepdims=True)


def _squared_norms(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)
