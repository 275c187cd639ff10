"""Principal components under a blend of polynomial, sigmoid and RBF kernels."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.estimators.base import Step
from cardiokit.estimators.classifiers.centres import cluster_centres, small_clusters

_MIN_CLUSTER = 3
_BLOCK_ROWS = 256
_SMALLEST_EIGENVALUE = 1e-10


class MultipleKernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Step):
    """Kernel PCA of standardised rows, under a weighted mean of three kernels.

    For d columns they are (x·z/d)³, tanh(x·z/d) and exp(−‖x−z‖²/d), each divided by its mean
    diagonal.

    Parameters
    ----------
    n_components : int
        Columns of the output. Those past the last positive eigenvalue are zero.
    weights : tuple of 3 floats
        Shares of the polynomial, sigmoid and RBF kernels.
    keep_rows : bool
        Fit on the rows themselves, which the model then holds. By default it is fitted on the
        centres of clusters of three or more distinct rows.
    max_rows : int
        The most centres, or randomly drawn rows, to fit on.
    random_state : int or None

    Attributes
    ----------
    eigenvalues_ : ndarray of shape (n_components,)
        Of the centred kernel matrix, largest first.

    Notes
    -----
    Source: Kusuma and Jothi (2022). Departures: the RBF exponent gets its missing minus sign, the
    kernels are scaled alike, and the sigmoid kernel's negative eigenvalues are dropped.
    """

    stored = ("basis_", "kernel_scales_", "projection_", "offset_", "eigenvalues_")

    def __init__(
        self,
        n_components: int = 25,
        weights: tuple[float, float, float] = (1 / 3, 1 / 3, 1 / 3),
        keep_rows: bool = False,
        max_rows: int = 2000,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.weights = weights
        self.keep_rows = keep_rows
        self.max_rows = max_rows
        self.random_state = random_state

    @property
    def holds_rows(self) -> bool:  # type: ignore[override]
        return bool(self.keep_rows)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the components; labels are not used."""
        X = self._training_rows(X)
        shares = self._checked_shares()
        self.basis_ = self._basis(X)
        squares = (self.basis_**2).mean(axis=1)
        diagonals = np.array([(squares**3).mean(), np.tanh(squares).mean(), 1.0])
        self.kernel_scales_ = shares / np.where(diagonals > 0, diagonals, 1)
        kernel = self._kernel(self.basis_)
        means = kernel.mean(axis=0)
        kernel -= means + means[:, None] - means.mean()

        size = len(kernel)
        values, vectors = eigh(kernel, subset_by_index=(max(0, size - self.n_components), size - 1))
        positive = np.flatnonzero(values > _SMALLEST_EIGENVALUE)[::-1]
        values, vectors = values[positive], vectors[:, positive]
        vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
        missing = (0, self.n_components - len(values))
        self.eigenvalues_ = np.pad(values, missing)
        # Centred vectors ignore a row's own mean, so centring a new row's kernel is one offset.
        vectors -= vectors.mean(axis=0)
        self.projection_ = np.pad(vectors / np.sqrt(values), ((0, 0), missing))
        self.offset_ = means @ self.projection_
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's components."""
        X = self._new_rows(X)
        blocks = (X[start : start + _BLOCK_ROWS] for start in range(0, len(X), _BLOCK_ROWS))
        return np.vstack([self._kernel(rows) @ self.projection_ - self.offset_ for rows in blocks])

    @property
    def _n_features_out(self) -> int:
        return len(self.offset_)

    def _checked_shares(self) -> Floats:
        for name, count in {"n_components": self.n_components, "max_rows": self.max_rows}.items():
            if not (isinstance(count, Integral) and count >= 1):
                raise CardiokitError(f"{name} is {count!r}; give a whole number from 1 up.")
        weights = np.asarray(self.weights, dtype=np.float64)
        if not (weights.shape == (3,) and (weights >= 0).all() and 0 < weights.sum() < np.inf):
            raise CardiokitError(
                f"weights is {self.weights!r}; give three shares from 0 up, not all of them 0."
            )
        return weights / weights.sum()

    def _basis(self, X: Floats) -> Floats:
        if self.keep_rows:
            drawn = np.random.default_rng(self.random_state).permutation(len(X))[: self.max_rows]
            return X[np.sort(drawn)]
        cluster = small_clusters(
            X, min_size=_MIN_CLUSTER, max_centres=self.max_rows, seed=self.random_state
        )
        if cluster.max() == 0:
            raise CardiokitError(
                f"{len(X)} sample(s) give one cluster, and kernel PCA needs two or more. "
                f"Give {2 * _MIN_CLUSTER} or more distinct rows, or set keep_rows=True."
            )
        return cluster_centres(X, cluster)

    def _kernel(self, X: Floats) -> Floats:
        """The blended kernel of each row with each of the basis."""
        polynomial, sigmoid, rbf = self.kernel_scales_
        inner = X @ (self.basis_.T / X.shape[1])
        distances = (X**2).mean(axis=1)[:, None] + (self.basis_**2).mean(axis=1) - 2 * inner
        kernel = rbf * np.exp(-np.maximum(distances, 0))
        kernel += sigmoid * np.tanh(inner)
        kernel += polynomial * inner * inner * inner
        return kernel
