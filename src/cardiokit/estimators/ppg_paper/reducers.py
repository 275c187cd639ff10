"""The five reducers of Palanisamy and Rajaguru (2023). Each halves a row."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.estimators.base import Step
from cardiokit.estimators.folds import Part, split_parts
from cardiokit.estimators.ppg_paper.discriminant import discriminants, pooled_statistics
from cardiokit.estimators.ppg_paper.parts import sampled
from cardiokit.estimators.search.swarm_base import BaseSwarm
from cardiokit.features.papers.reductions import halved, harmonic_regression, hilbert_envelope
from cardiokit.swarm.spaces import TopK


class BaseRowReducer(TransformerMixin, Step):
    """A reducer that learns nothing: each row is reduced alone."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._training_rows(X)
        return self


class HilbertReducer(BaseRowReducer):
    """The envelope |y + iH(y)| of each row, where H is the Hilbert transform.

    Departure: the transform keeps the length, so adjacent pairs are averaged.
    """

    def transform(self, X: ArrayLike) -> Floats:
        return hilbert_envelope(self._new_rows(X))


class RegressionReducer(BaseRowReducer):
    """Nonlinear regression by Levenberg-Marquardt on rows that last `duration_s`.

    Departure: the paper names no model. Ours is c + dt + Σ (a cos 2πkft + b sin 2πkft) for k = 1
    to 4, with f free; the output is the fitted curve at even times.
    """

    def __init__(self, duration_s: float = 1.0) -> None:
        self.duration_s = duration_s

    def transform(self, X: ArrayLike) -> Floats:
        return harmonic_regression(self._new_rows(X), float(self.duration_s))


class BaseSwarmReducer(SelectorMixin, BaseSwarm):
    """Keeps the half of the positions on which shrinkage LDA has the least inner balanced error.

    Departure: the paper's fitness also rewards dropping features, a constant at a fixed number.
    A row may hold `n_blocks` figures of each position, one block of columns after another.
    """

    stored = ("support_",)
    estimator = None
    published_rules = False

    def __init__(
        self,
        population: int = 20,
        iterations: int = 30,
        max_rows: int = 2_000,
        cv: int = 3,
        random_state: int | None = 0,
        n_blocks: int = 1,
    ) -> None:
        self.population = population
        self.iterations = iterations
        self.max_rows = max_rows
        self.cv = cv
        self.random_state = random_state
        self.n_blocks = n_blocks

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        parts: Sequence[Part] | None = None,
    ) -> Self:
        X, codes = self._labelled_rows(X, y)
        labels, rng = self.classes_[codes], np.random.default_rng(self.random_state)
        parts = parts or split_parts(X, labels, groups, self.cv, self.random_state)
        judges = [_Judge(sampled(part, self.max_rows, rng)) for part in parts]

        positions = np.arange(X.shape[1]).reshape(self.n_blocks, -1).T

        def errors(batch: Ints) -> Floats:
            columns = positions[batch].reshape(len(batch), -1)
            return np.mean([[judge.error(kept) for kept in columns] for judge in judges], axis=0)

        space = TopK(len(positions), halved(len(positions)))
        best = self._search(errors, space, "Choosing positions")
        self.support_ = np.isin(np.arange(X.shape[1]), positions[best])
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_


class ABCPSOReducer(BaseSwarmReducer):
    """Positions chosen by a hybrid of the artificial bee colony and the particle swarm."""

    optimizer = "abc-pso"


class CuckooReducer(BaseSwarmReducer):
    """Positions chosen by cuckoo search."""

    optimizer = "cuckoo"


class DragonflyReducer(BaseSwarmReducer):
    """Positions chosen by the dragonfly algorithm."""

    optimizer = "dragonfly"


class _Judge:
    """LDA on any subset of one part's columns, from statistics that are computed once."""

    def __init__(self, part: Part) -> None:
        self._classes, codes = np.unique(part.y_train, return_inverse=True)
        self._means, self._covariance = pooled_statistics(part.X_train, codes)
        self._X, self._y = part.X_valid, part.y_valid
        _, truth, counts = np.unique(part.y_valid, return_inverse=True, return_counts=True)
        self._shares = 1 / (counts[truth] * len(counts))

    def error(self, kept: Ints) -> float:
        weights = np.zeros(self._means.shape)
        covariance = self._covariance[kept][:, kept]
        weights[:, kept], offsets = discriminants(self._means[:, kept], covariance)
        predicted = self._classes[(self._X @ weights.T + offsets).argmax(axis=1)]
        return float(self._shares @ (predicted != self._y))
