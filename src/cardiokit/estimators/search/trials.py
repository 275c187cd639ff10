"""Scoring one candidate estimator on the inner parts of a search."""

from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.estimators.folds import Part, patient_folds
from cardiokit.estimators.losses import calibrated_losses
from cardiokit.swarm.driver import check_count

Scoring = str | Callable[..., float] | None

POOLED_LOG_LOSS, CALIBRATED_LOG_LOSS = "pooled_log_loss", "calibrated_log_loss"
_LEAST_PROBABILITY = 1e-15


def inner_parts(
    X: Any, y: NDArray[Any], groups: ArrayLike | None, cv: Any, seed: int | None
) -> list[Part]:
    """Split by `cv`: a number of patient-wise folds, or a scikit-learn splitter or its splits."""
    if groups is not None and np.shape(groups) != y.shape:
        raise CardiokitError(
            f"groups has shape {np.shape(groups)} for {len(y)} rows; give one patient per row."
        )
    if cv is None or isinstance(cv, Number | str):
        check_count("cv", cv, least=2)
        if groups is not None and len(np.unique(np.asarray(groups))) < 2:
            raise CardiokitError("groups names one patient; folds need two or more.")
        folds = patient_folds(y, groups, cast(int, cv), seed)
    else:
        folds = check_cv(cv).split(X, y, groups)
    return [
        Part(_safe_indexing(X, train), y[train], _safe_indexing(X, valid), y[valid])
        for train, valid in folds
    ]


def check_classifier(estimator: Any) -> None:
    """Refuse an `estimator` that a `Judge` could not score."""
    if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator)):
        raise CardiokitError(f"estimator is {estimator!r}; give a classifier.")


def check_parts(parts: Sequence[Part], n_features: int) -> None:
    """Refuse prepared parts that do not go with the rows given to `fit`."""
    if not parts or not all(
        len(part.y_train)
        and len(part.y_valid)
        and part.X_train.shape == (len(part.y_train), n_features)
        and part.X_valid.shape == (len(part.y_valid), n_features)
        for part in parts
    ):
        raise CardiokitError(
            f"Give one or more parts, each half with labelled rows of X's {n_features} columns."
        )


class Trial(NamedTuple):
    """How one candidate did."""

    error: float  # the balanced error, or one minus the scorer's mean
    log_loss: float  # zero without probabilities
    probabilities: list[Floats] | None  # of each part's validation rows, by the judge's classes


class Judge:
    """Scores candidates on fixed parts.

    Without `scoring` the error is the balanced error of all validation rows pooled, which a class
    absent from a part does not disturb; the two log losses are pooled likewise. A scorer is
    averaged over the parts, leaving out those that lack a class if it is undefined there.
    """

    def __init__(self, parts: Sequence[Part], classes: NDArray[Any], scoring: Scoring) -> None:
        self._calibrated = scoring == CALIBRATED_LOG_LOSS
        self._by_log_loss = self._calibrated or scoring == POOLED_LOG_LOSS
        scoring = None if self._by_log_loss else scoring
        if not (scoring is None or callable(scoring) or scoring in get_scorer_names()):
            raise unknown("scoring", scoring, get_scorer_names())
        self.parts, self._classes, self._scorer = parts, classes, get_scorer(scoring)
        self._truth = self.codes(np.concatenate([part.y_valid for part in parts]))
        counts = np.bincount(self._truth)
        self._weights = 1 / (counts[self._truth] * np.count_nonzero(counts))

    def codes(self, labels: NDArray[Any]) -> Ints:
        """Labels as indices into the classes."""
        return np.searchsorted(self._classes, labels)

    def balanced_error(self, predicted: Ints) -> Floats:
        """Of class indices whose last axis runs over every part's validation rows in turn."""
        return ((predicted != self._truth) * self._weights).sum(axis=-1)

    def trial(self, estimator: Any, columns: Ints | None = None) -> Trial:
        """Fit a copy of `estimator` on each part, using only `columns` if given."""
        probabilistic = hasattr(estimator, "predict_proba")
        scores, predicted, probabilities = [], [], []
        parts = self.parts if columns is None else [part.of_columns(columns) for part in self.parts]
        if self._by_log_loss and getattr(estimator, "patience", None):
            return self._by_losses(estimator.rehearse(parts, self._classes).probabilities)
        for part in parts:
            one_class = (part.y_train == part.y_train[0]).all()
            model = DummyClassifier() if one_class else clone(estimator)
            model.fit(part.X_train, part.y_train)
            if probabilistic:
                probabilities.append(self._probabilities(model, part.X_valid))
            if self._scorer is not None:
                scores += self._score(model, part)
            elif probabilistic:
                predicted.append(probabilities[-1].argmax(axis=1))
            else:
                predicted.append(self.codes(model.predict(part.X_valid)))
        if self._scorer is None:
            error = float(self.balanced_error(np.concatenate(predicted)))
        else:
            error = 1 - float(np.mean(scores)) if scores else np.nan
        if not probabilistic:
            if self._by_log_loss:
                raise CardiokitError(f"{estimator} has no probabilities. Choose another scoring.")
            return Trial(error, 0.0, None)
        trial = self._by_losses(probabilities)
        return trial if self._by_log_loss else trial._replace(error=error)

    def row_losses(self, probabilities: Sequence[Floats]) -> Floats:
        """The log loss of each validation row."""
        if self._calibrated:
            return calibrated_losses(probabilities, self._truth)
        of_truth = np.vstack(probabilities)[np.arange(len(self._truth)), self._truth]
        return -np.log(of_truth.clip(_LEAST_PROBABILITY))

    def _by_losses(self, probabilities: list[Floats]) -> Trial:
        log_loss = self.row_losses(probabilities).mean()
        return Trial(log_loss, log_loss, probabilities)

    def _probabilities(self, model: Any, X: Any) -> Floats:
        probabilities = np.zeros((len(X), len(self._classes)))
        probabilities[:, self.codes(model.classes_)] = model.predict_proba(X)
        if not np.isfinite(probabilities).all():
            raise CardiokitError(
                f"{model} predicted probabilities that are not finite. Scale the features, or "
                "narrow the ranges searched."
            )
        return probabilities

    def _score(self, model: Any, part: Part) -> list[float]:
        """The part's score, or nothing where an absent class leaves it undefined."""
        complete = min(len(model.classes_), len(np.unique(part.y_valid))) == len(self._classes)
        try:
            with config_context(skip_parameter_validation=True):
                score = self._scorer(model, part.X_valid, part.y_valid)
        except (ValueError, IndexError):
            if complete:
                raise
            return []
        return [score] if complete or np.isfinite(score) else []
