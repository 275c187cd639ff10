"""Wrapper feature selection by any population optimiser."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.estimators.folds import Part
from cardiokit.estimators.sampling import stratified_sample
from cardiokit.estimators.search.subset_neighbors import N_NEIGHBORS, SubsetNeighbors
from cardiokit.estimators.search.subset_ridge import SubsetRidge
from cardiokit.estimators.search.swarm_base import BaseSwarm
from cardiokit.estimators.search.trials import (
    Judge,
    Scoring,
    check_classifier,
    check_parts,
    inner_parts,
)
from cardiokit.swarm.driver import Objective, check_count, each
from cardiokit.swarm.spaces import Subset

_FITNESSES = ("error", "ridge")


class SwarmFeatureSelector(SelectorMixin, BaseSwarm):
    """Keep the columns that minimise (1 - size_penalty) * error + size_penalty * share kept.

    Parameters
    ----------
    optimizer : str
        A name in `cardiokit.swarm.registry.OPTIMIZERS`.
    population, iterations : int
        Their product is the number of subsets evaluated.
    cv : int, splitter or list of splits
        A number gives stratified folds that keep each patient on one side.
    random_state : int or None
        Seeds the optimiser, the folds and the sample of rows.
    estimator : classifier or None
        Scores a subset. The default, five nearest neighbours on standardised columns, is far
        faster than any other, provided that `scoring` is left out too.
    scoring : str, scorer or None
        The error is one minus its mean over the folds; by default, the balanced error.
    published_rules : bool
        Use the optimiser's rules as published, where ours differ.
    max_rows : int or None
        Each fold is cut to a stratified sample of this many rows, both halves together.
    size_penalty : float
        From 0 to 1.
    fitness : {"error", "ridge"}
        "ridge" replaces that cost, with `estimator`, `scoring` and `size_penalty`, by the squared
        error of ridge regression, and starts the swarm among the columns that go with a class. It
        chooses better from few rows or many columns, but cannot see a purely non-linear effect.

    Attributes
    ----------
    support_ : ndarray of bool
        The columns kept; never none.
    best_cost_ : float
        Optimistic, since it was searched for: measure accuracy on other patients.
    history_ : ndarray
        The least cost after each evaluation.
    n_failed_ : int
        Distinct subsets that raised or scored NaN.
    """

    stored = ("support_",)
    support_: Bools

    def __init__(
        self,
        optimizer: str = "pso",
        population: int = 20,
        iterations: int = 30,
        cv: Any = 5,
        random_state: int | None = 0,
        estimator: Any = None,
        scoring: Scoring = None,
        published_rules: bool = False,
        max_rows: int | None = 2000,
        size_penalty: float = 0.01,
        fitness: str = "error",
    ) -> None:
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.cv = cv
        self.random_state = random_state
        self.estimator = estimator
        self.scoring = scoring
        self.published_rules = published_rules
        self.max_rows = max_rows
        self.size_penalty = size_penalty
        self.fitness = fitness

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        parts: Sequence[Part] | None = None,
    ) -> Self:
        """Search on the prepared `parts`, or else on folds of the patients in `groups`."""
        rows, codes = self._labelled_rows(X, y)
        if not (isinstance(self.size_penalty, Real) and 0 <= self.size_penalty <= 1):
            raise CardiokitError(f"size_penalty is {self.size_penalty!r}; give 0 to 1.")
        if self.fitness not in _FITNESSES:
            raise unknown("fitness", self.fitness, _FITNESSES)
        if parts is None:
            # Splitting row numbers spares a copy of the table for each fold.
            numbers, labels = np.arange(len(rows))[:, None], self.classes_[codes]
            folds = self._sampled(inner_parts(numbers, labels, groups, self.cv, self.random_state))
            parts = [
                fold._replace(X_train=rows[fold.X_train[:, 0]], X_valid=rows[fold.X_valid[:, 0]])
                for fold in folds
            ]
        check_parts(parts, self.n_features_in_)
        self.support_ = self._search(*self._problem(self._sampled(parts)), "Selecting features")
        return self

    def _problem(self, parts: Sequence[Part]) -> tuple[Objective, Subset]:
        if self.fitness == "error":
            options = self.estimator, self.scoring, self.size_penalty
            return subset_cost(parts, self.classes_, *options), Subset(self.n_features_in_)
        ridge = SubsetRidge(parts, self.classes_)
        return ridge.costs, Subset(self.n_features_in_, ridge.chances())

    def _sampled(self, parts: Sequence[Part]) -> Sequence[Part]:
        if self.max_rows is None:
            return parts
        check_count("max_rows", self.max_rows, least=4 * N_NEIGHBORS)
        rng, sampled = np.random.default_rng(self.random_state), []
        for X_train, y_train, X_valid, y_valid in parts:
            share = len(y_valid) / (len(y_train) + len(y_valid))
            valid = stratified_sample(y_valid, int(np.ceil(share * self.max_rows)), rng)
            train = stratified_sample(y_train, self.max_rows - len(valid), rng)
            sampled.append(Part(X_train[train], y_train[train], X_valid[valid], y_valid[valid]))
        return sampled

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_


def subset_cost(
    parts: Sequence[Part],
    classes: NDArray[Any],
    estimator: Any = None,
    scoring: Scoring = None,
    size_penalty: float = 0.01,
) -> Objective:
    """The selector's objective, over batches of masks."""
    judge = Judge(parts, classes, scoring)

    def cost(error: Any, masks: Bools) -> Floats:
        return (1 - size_penalty) * error + size_penalty * masks.mean(axis=-1)

    if estimator is None and scoring is None:
        coded = [part._replace(y_train=judge.codes(part.y_train)) for part in parts]
        neighbors = SubsetNeighbors(coded)
        return lambda masks: cost(judge.balanced_error(neighbors.predict(masks)), masks)
    if estimator is None:
        estimator = make_pipeline(StandardScaler(), KNeighborsClassifier(N_NEIGHBORS))
    check_classifier(estimator)
    return each(lambda mask: float(cost(judge.trial(estimator, np.flatnonzero(mask)).error, mask)))
