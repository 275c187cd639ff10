"""Every pair of a reducer and a classifier, and the choice between them."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.validation import has_fit_parameter

from cardiokit.core.arrays import Floats
from cardiokit.core.parallel import map_tasks
from cardiokit.estimators.base import AcceptsMissing, Classifier, KeepsSinglePrecision
from cardiokit.estimators.classifiers.blend import probabilities_over
from cardiokit.estimators.cleaning.scaling import MedianImputer, Standardiser
from cardiokit.estimators.folds import Part, split_parts
from cardiokit.estimators.ppg_paper.fluctuation import BaseFluctuationClassifier
from cardiokit.estimators.ppg_paper.parts import sampled
from cardiokit.estimators.sampling import stratified_sample

_BLOCK_ROWS = 8_192


class _Fitted(NamedTuple):
    """A classifier, with the steps that come between the reducer and it."""

    steps: list[Any]
    classifier: Any


class _Trial(NamedTuple):
    """One pair, fitted on the training rows and on each inner fold."""

    fitted: _Fitted
    by_part: list[_Fitted]
    roc_auc: float
    seconds: float


class PairGridClassifier(AcceptsMissing, KeepsSinglePrecision, Classifier):
    """Fit every reducer once and every classifier on each; predict with the best pair.

    The best pair has the largest one-against-rest ROC AUC on the inner folds, which does not
    favour any class's prior. Missing cells get medians, and reduced columns are standardised for
    all but the classifiers that read a row as a series.

    Parameters
    ----------
    reducers : dict
        By name, a transformer or a list of them; None keeps the columns.
    classifiers : dict
        Classifiers by name.
    max_rows : int
        Each fit sees a stratified sample of at most this many rows.
    cv : int
        Inner folds, where `fit` is given no `parts`.
    random_state : int or None

    Attributes
    ----------
    chosen_ : tuple of the two names
    scores_, seconds_ : dict by pair of names
        The inner ROC AUC, and the CPU time to fit the reducer and the classifier.
    out_of_fold_ : list of ndarray
        The chosen pair's probabilities for each inner fold.
    """

    stored = ("chosen_", "reduction_", "scaling_", "classifier_")

    def __init__(
        self,
        reducers: Mapping[str, Any],
        classifiers: Mapping[str, Any],
        max_rows: int = 10_000,
        cv: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.reducers = reducers
        self.classifiers = classifiers
        self.max_rows = max_rows
        self.cv = cv
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        parts: Sequence[Part] | None = None,
    ) -> Self:
        X, codes = self._labelled_rows(X, y)
        labels, rng = self.classes_[codes], np.random.default_rng(self.random_state)
        if parts is None:
            parts = split_parts(X, labels, groups, self.cv, self.random_state)
            parts = [part for part in parts if len(np.unique(part.y_train)) > 1]
        kept = stratified_sample(codes, self.max_rows, rng)
        samples = [sampled(part, self.max_rows, rng) for part in parts]
        try_reducer = partial(self._try_reducer, X[kept].astype(float), labels[kept], samples)
        reductions, trials = zip(
            *map_tasks(try_reducer, list(self.reducers), local=True), strict=True
        )
        pairs = product(self.reducers, self.classifiers)
        self._reductions = dict(zip(self.reducers, reductions, strict=True))
        self._trials = dict(zip(pairs, (trial for each in trials for trial in each), strict=True))
        self.scores_ = {pair: trial.roc_auc for pair, trial in self._trials.items()}
        self.seconds_ = {pair: trial.seconds for pair, trial in self._trials.items()}
        self.chosen_ = max(self.scores_, key=self.scores_.__getitem__)
        best, self.reduction_ = self._trials[self.chosen_], self._reductions[self.chosen_[0]]
        self.scaling_, self.classifier_ = best.fitted
        self.out_of_fold_ = [
            self._probabilities(self.reduction_, fitted, part.X_valid)
            for fitted, part in zip(best.by_part, parts, strict=True)
        ]
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        return self._probabilities(self.reduction_, _Fitted(self.scaling_, self.classifier_), X)

    def predict_variants(self, X: ArrayLike) -> Iterator[tuple[tuple[str, str], Floats]]:
        """Each pair's names and probabilities. A model file keeps only the chosen pair."""
        X = self._new_rows(X)
        for reducer, reduction in self._reductions.items():
            reduced = np.vstack([_through(reduction, block) for block in _blocks(X)])
            for classifier in self.classifiers:
                pair = reducer, classifier
                yield pair, self._probabilities([], self._trials[pair].fitted, reduced)

    def _try_reducer(
        self, X: Floats, y: NDArray[Any], parts: list[Part], name: str
    ) -> tuple[list[Any], list[_Trial]]:
        reduction, seconds = [MedianImputer().fit(X)], 0.0
        X, parts = _all_through(reduction, X, parts)
        given = self.reducers[name]
        for step in filter(None, given if isinstance(given, list) else [given]):
            started = time.thread_time()
            reduction.append(_fit(step, X, y, parts))
            X, parts = _all_through(reduction[-1:], X, parts)
            seconds += time.thread_time() - started
        scaling = [Standardiser().fit(X)]
        scaled = _all_through(scaling, X, parts)
        trials = []
        for classifier in self.classifiers.values():
            as_series = isinstance(classifier, BaseFluctuationClassifier)
            steps, (rows, folds) = ([], (X, parts)) if as_series else (scaling, scaled)
            started = time.thread_time()
            fitted = _Fitted(steps, _fit(classifier, rows, y, folds))
            spent = seconds + time.thread_time() - started
            inner = [clone(classifier).fit(part.X_train, part.y_train) for part in folds]
            by_part = [_Fitted(steps, each) for each in inner]
            trials.append(_Trial(fitted, by_part, _roc_auc(inner, folds), spent))
        return reduction, trials

    def _probabilities(self, reduction: list[Any], fitted: _Fitted, X: Floats) -> Floats:
        blocks = (_through([*reduction, *fitted.steps], block) for block in _blocks(X))
        return np.vstack([probabilities_over(self.classes_, fitted.classifier, b) for b in blocks])


def _blocks(X: Floats) -> list[Floats]:
    return [X[start : start + _BLOCK_ROWS] for start in range(0, len(X), _BLOCK_ROWS)]


def _fit(unfitted: Any, X: Floats, y: NDArray[Any], parts: list[Part]) -> Any:
    extra = {"parts": parts} if has_fit_parameter(unfitted, "parts") else {}
    return clone(unfitted).fit(X, y, **extra)


def _through(steps: list[Any], X: Floats) -> Floats:
    for step in steps:
        X = step.transform(X)
    return X


def _all_through(steps: list[Any], X: Floats, parts: list[Part]) -> tuple[Floats, list[Part]]:
    return _through(steps, X), [
        part._replace(X_train=_through(steps, part.X_train), X_valid=_through(steps, part.X_valid))
        for part in parts
    ]


def _roc_auc(classifiers: list[Any], parts: list[Part]) -> float:
    """The mean over the folds, and over the classes that both halves of a fold hold."""
    areas = []
    for classifier, part in zip(classifiers, parts, strict=True):
        probabilities = classifier.predict_proba(part.X_valid)
        for label, column in zip(classifier.classes_, probabilities.T, strict=True):
            if 0 < (members := part.y_valid == label).sum() < len(members):
                areas.append(roc_auc_score(members, column))
    return float(np.mean(areas or 0.5))
