"""Hyper-parameter tuning by any population optimiser."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import unknown
from cardiokit.core.parallel import map_tasks
from cardiokit.estimators.folds import Part
from cardiokit.estimators.losses import clearly_lower
from cardiokit.estimators.search.swarm_base import BaseSwarm
from cardiokit.estimators.search.trials import (
    CALIBRATED_LOG_LOSS,
    Judge,
    Scoring,
    Trial,
    check_classifier,
    check_parts,
    inner_parts,
)
from cardiokit.swarm.driver import check_count, each
from cardiokit.swarm.spaces import Hyperparameters

_TIE_BREAK = 1e-9  # the weight of the log loss: too small to outweigh one row's error


def _winner_has(method: str) -> Callable[[Any], bool]:
    return lambda search: hasattr(getattr(search, "best_estimator_", search.estimator), method)


class SwarmSearchCV(MetaEstimatorMixin, ClassifierMixin, BaseSwarm):
    """Tune a classifier on inner folds, then refit the winner on all rows.

    Parameters
    ----------
    estimator : classifier
    space : dict
        By parameter: a list of choices, `(low, high)` or `(low, high, "log")`. A range of two
        integers holds whole numbers.
    optimizer : str
        A name in `cardiokit.swarm.registry.OPTIMIZERS`.
    population, iterations : int
        Their product is the number of candidates evaluated.
    cv : int, splitter or list of splits
        A number gives stratified folds that keep each patient on one side.
    scoring : str, scorer or None
        The cost is one minus its mean over the folds; by default, the balanced error with ties
        broken by log loss. With "pooled_log_loss" it is the log loss of all validation rows, and
        with "calibrated_log_loss" the same after a rough calibration.
    published_rules : bool
        Use the optimiser's rules as published, where ours differ.
    max_parts : int or None
        Score on only this many of the folds.
    random_state : int or None
        Seeds the optimiser and the folds, but not `estimator`.
    confirm : bool
        Keep `estimator` as it is, unless the winner has a clearly lower log loss on the folds that
        `max_parts` kept from the search.

    Attributes
    ----------
    best_estimator_, best_params_
        The refitted winner and its parameters.
    best_cost_ : float
        Optimistic, since it was searched for: measure accuracy on other patients.
    out_of_fold_ : list of ndarray or None
        The winner's probabilities, if it has any, for the validation rows of each fold scored.
    history_ : ndarray
        The least cost after each evaluation.
    n_failed_ : int
        Distinct candidates that raised or scored NaN.
    """

    stored = ("best_estimator_", "best_params_")

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Any],
        optimizer: str = "pso",
        population: int = 5,
        iterations: int = 4,
        cv: Any = 3,
        scoring: Scoring = None,
        published_rules: bool = False,
        max_parts: int | None = None,
        random_state: int | None = 0,
        confirm: bool = False,
    ) -> None:
        self.estimator = estimator
        self.space = space
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.cv = cv
        self.scoring = scoring
        self.published_rules = published_rules
        self.max_parts = max_parts
        self.random_state = random_state
        self.confirm = confirm

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        parts: Sequence[Part] | None = None,
    ) -> Self:
        """Search on the prepared `parts`, or else on folds of the patients in `groups`."""
        space = self._checked_space()
        checked, codes = self._labelled_rows(X, y)
        rows, labels = _frame_or(X, checked), self.classes_[codes]
        given = {"groups": groups, "parts": parts}
        if parts is None:
            parts = inner_parts(rows, labels, groups, self.cv, self.random_state)
        check_parts(parts, self.n_features_in_)
        if self.max_parts is not None:
            check_count("max_parts", self.max_parts, least=1)
        judge = Judge(parts[: self.max_parts], self.classes_, self.scoring)
        leader = Trial(np.inf, 0.0, None)

        def objective(candidates: list[dict[str, Any]]) -> list[float | Exception]:
            nonlocal leader
            trials = each(lambda params: judge.trial(self._candidate(params)))(candidates)
            scored = [t for t in trials if isinstance(t, Trial) and np.isfinite(t.error)]
            leader = min([leader, *scored], key=self._cost)
            return [self._cost(t) if isinstance(t, Trial) else t for t in trials]

        self.best_params_ = self._search(objective, space, "Tuning")
        self.out_of_fold_ = leader.probabilities
        unseen = parts[len(judge.parts) :]
        if self.confirm and not self._beats_given(unseen or parts):
            self.best_params_ = {name: self.estimator.get_params()[name] for name in self.space}
            self.out_of_fold_ = []
        winner = self._candidate(self.best_params_)
        taken = {name: value for name, value in given.items() if has_fit_parameter(winner, name)}
        self.best_estimator_ = winner.fit(rows, labels, **taken)
        self.out_of_fold_ = getattr(self.best_estimator_, "out_of_fold_", self.out_of_fold_)
        return self

    def _beats_given(self, parts: Sequence[Part]) -> bool:
        judge = Judge(parts, self.classes_, CALIBRATED_LOG_LOSS)
        rivals = [self._candidate(self.best_params_), self.estimator]
        trials = map_tasks(judge.trial, rivals, local=True)
        return clearly_lower(*(judge.row_losses(trial.probabilities or ()) for trial in trials))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The winner's classes."""
        return self._ask_winner("predict", X)

    @available_if(_winner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The winner's probabilities."""
        return self._ask_winner("predict_proba", X)

    @available_if(_winner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> Floats:
        """The winner's decision values."""
        return self._ask_winner("decision_function", X)

    def _ask_winner(self, method: str, X: ArrayLike) -> NDArray[Any]:
        rows = _frame_or(X, self._new_rows(X))
        return getattr(self.best_estimator_, method)(rows)

    def _checks(self) -> dict[str, Any]:
        """Text and gaps are for the estimator to judge: it may be a pipeline that handles them."""
        return {"dtype": None, "ensure_all_finite": False}

    def _checked_space(self) -> Hyperparameters:
        check_classifier(self.estimator)
        space, known = Hyperparameters(self.space), self.estimator.get_params()
        for name in self.space:
            if name not in known:
                raise unknown(f"{type(self.estimator).__name__} parameter", name, known)
        return space

    def _candidate(self, params: dict[str, Any]) -> Any:
        return clone(self.estimator).set_params(**clone(params, safe=False))

    def _cost(self, trial: Trial) -> float:
        return trial.error + (_TIE_BREAK * trial.log_loss if self.scoring is None else 0.0)


def _frame_or(given: Any, checked: Floats) -> Any:
    """Keep a data frame whole, so that a pipeline can pick its columns by name."""
    return given if hasattr(given, "columns") else checked
