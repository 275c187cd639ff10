"""Fitting a recipe's steps so that searches and calibration see only real, unseen patients."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.errors import CardiokitError
from cardiokit.core.parallel import map_tasks
from cardiokit.estimators.classifiers.blend import probabilities_over, spread_over
from cardiokit.estimators.folds import Part, patient_folds
from cardiokit.recipes.calibration import Calibration, balanced_preference, sensitive_preference
from cardiokit.recipes.problem import Problem, first_rows, sample_means
from cardiokit.recipes.recipe import Plan, Steps

#: An inner fold that validates on this many patients of each class needs no others.
_AMPLE_PATIENTS = 2_000


@dataclass
class Trace:
    """What happened while fitting, for the report."""

    selected: tuple[str, ...] | None = None
    searches: dict[str, Floats] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    n_failed: int = 0
    n_removed: int = 0
    n_synthetic: int = 0
    chosen: dict[str, Any] = field(default_factory=dict)
    curves: dict[str, Floats] = field(default_factory=dict)
    validation: Floats | None = None  # a network's `validation_curve_`

    def record(self, name: str, step: Any) -> None:
        if hasattr(step, "history_"):
            self.searches[name] = np.asarray(step.history_)
        self.n_failed += getattr(step, "n_failed_", 0)
        self.chosen |= getattr(step, "best_params_", {})
        if hasattr(step, "chosen_"):
            self.chosen[name] = step.chosen_
        network = getattr(step, "best_estimator_", step)
        self.validation = getattr(network, "validation_curve_", self.validation)
        for curve in ("loss", "accuracy"):
            if hasattr(network, f"{curve}_curve_"):
                self.curves[curve] = np.asarray(getattr(network, f"{curve}_curve_"))


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Fitted transformers, a classifier and its calibration."""

    transformers: list[Any]
    classifier: Any
    calibration: Calibration

    def transform(self, X: Floats) -> Floats:
        for step in self.transformers:
            X = step.transform(X)
        return X

    def row_probabilities(self, X: Floats) -> Floats:
        """The classifier's own output for each row."""
        classes = np.arange(len(self.calibration.offsets))
        return probabilities_over(classes, self.classifier, self.transform(X))

    def probabilities(self, X: Floats, samples: Ints | None = None) -> Floats:
        """Calibrated probabilities for each sample."""
        return self.calibration.probabilities(sample_means(self.row_probabilities(X), samples))


class Training:
    """The training rows and their inner folds, as they pass through the steps.

    The folds are made from patients before any step runs. A cleaning step is fitted again on each
    fold's training half, so removed and synthetic rows never reach a validation half. The
    `leaked` rows of a paper's protocol take the place of those halves.
    """

    def __init__(self, problem: Problem, plan: Plan, leaked: Problem | None = None) -> None:
        self.problem, self.plan = problem, plan
        self.X, self.y = problem.X, problem.y
        self.origin = np.arange(len(self.y))  # each row's place in the problem; -1 if synthetic
        self.columns = np.array(problem.columns)
        self.transformers: list[Any] = []
        self.trace, self.validated = Trace(), leaked or problem
        if leaked is not None:
            self.valid_rows: list[Ints] = [np.arange(len(leaked.y))]
            self.parts = [Part(self.X, self.y, leaked.X, leaked.y)]
            return
        folds = []
        if len(np.unique(problem.patients)) > 1:
            folds = patient_folds(self.y, problem.patients, plan["inner_folds"], plan.seed)
        folds = [(train, valid) for train, valid in folds if np.ptp(self.y[train]) > 0]
        if not folds:
            raise CardiokitError(
                "A training fold has too few patients of some class to be split again for "
                "calibration. Add patients, or merge rare classes with --positive."
            )
        first = folds[0][1]
        patients = (problem.patients[first][self.y[first] == k] for k in np.unique(self.y))
        if all(len(np.unique(each)) >= _AMPLE_PATIENTS for each in patients):
            folds = folds[:1]
        self.valid_rows = [valid for _, valid in folds]
        self.parts = [Part(self.X[t], self.y[t], self.X[v], self.y[v]) for t, v in folds]

    def apply(self, name: str, unfitted: Any) -> None:
        """Pass the rows and the folds through a sampler or transformer."""
        step = clone(unfitted)
        if hasattr(step, "fit_resample"):
            self._resample(step)
        elif getattr(step, "cleans", False):
            self.X = step.fit_transform(self.X, self.y)
            self.transformers.append(step)
        else:
            started = time.perf_counter()
            self._reduce(step)
            self.trace.seconds[name] = time.perf_counter() - started
            self.trace.record(name, step)
            return
        for k, part in enumerate(self.parts):  # one at a time, to hold one spare copy only
            self.parts[k] = _cleaned(clone(unfitted), part)

    def finish(self, name: str, unfitted: Any) -> Pipeline:
        """Fit the classifier, and calibrate it on the folds' validation halves."""
        classifier = self._fit(clone(unfitted))
        self.trace.record(name, classifier)
        classes = np.arange(len(self.problem.classes))
        scored = getattr(classifier, "out_of_fold_", [])
        raw = [spread_over(classes, classifier.classes_, each) for each in scored]
        winner = getattr(classifier, "best_estimator_", classifier)

        def validate(part: Part) -> Floats:
            fitted = clone(winner).fit(part.X_train, part.y_train)
            return probabilities_over(classes, fitted, part.X_valid)

        raw += map_tasks(validate, self.parts[len(raw) :], local=True)
        rows = np.concatenate(self.valid_rows)
        samples = self.validated.samples[rows]
        truth = self.validated.y[rows][first_rows(samples)]
        calibration = self._calibrate(sample_means(np.vstack(raw), samples), truth)
        return Pipeline(self.transformers, classifier, calibration)

    def _calibrate(self, raw: Floats, truth: Ints) -> Calibration:
        calibration, positive = Calibration.fit(raw, truth), self.problem.positive
        if wanted := self.plan["sensitivity"]:
            if positive is None:
                raise CardiokitError("sensitivity needs two classes. Name one with --positive.")
            risks = calibration.probabilities(raw)[truth == positive, positive]
            if len(risks):
                preference = sensitive_preference(risks, positive, wanted)
                return replace(calibration, preference=preference)
        if self.plan["decision"] == "balanced":
            return replace(calibration, preference=balanced_preference(truth, raw.shape[1]))
        return calibration

    def _fit(self, step: Any) -> Any:
        if has_fit_parameter(step, "parts"):
            return step.fit(self.X, self.y, parts=self.parts)
        if has_fit_parameter(step, "groups"):  # it makes its own folds, so it gets real rows only
            real = np.flatnonzero(self.origin >= 0)
            return step.fit(self.X[real], self.y[real], self.problem.patients[self.origin[real]])
        return step.fit(self.X, self.y)

    def _resample(self, sampler: Any) -> None:
        n_before = len(self.y)
        self.X, self.y = sampler.fit_resample(self.X, self.y)
        if hasattr(sampler, "sample_indices_"):
            self.origin = self.origin[sampler.sample_indices_]
            self.trace.n_removed += n_before - len(self.y)
        else:  # oversamplers append their rows
            self.origin = np.append(self.origin, np.full(len(self.y) - n_before, -1))
            self.trace.n_synthetic += len(self.y) - n_before

    def _reduce(self, step: Any) -> None:
        """A step that changes the columns is fitted once, so that all folds keep the same ones."""
        self.X = self._fit(step).transform(self.X)
        self.transformers.append(step)
        for k, (X_train, y_train, X_valid, y_valid) in enumerate(self.parts):
            self.parts[k] = Part(step.transform(X_train), y_train, step.transform(X_valid), y_valid)
        if hasattr(step, "get_support"):
            self.columns = self.columns[step.get_support()]
            self.trace.selected = tuple(self.columns.tolist())
        else:
            self.columns = np.array([f"component {k + 1}" for k in range(self.X.shape[1])])


def _cleaned(step: Any, part: Part) -> Part:
    if hasattr(step, "fit_resample"):
        X, y = step.fit_resample(part.X_train, part.y_train)
        return part._replace(X_train=X, y_train=y)
    X = step.fit_transform(part.X_train, part.y_train)
    return part._replace(X_train=X, X_valid=step.transform(part.X_valid))


def fit_pipeline(
    steps: Steps, problem: Problem, plan: Plan, leaked: Problem | None = None
) -> tuple[Pipeline, Trace]:
    """Fit all the steps on the problem's rows."""
    training = Training(problem, plan, leaked)
    for name, step in steps[:-1]:
        training.apply(name, step)
    return training.finish(*steps[-1]), training.trace
