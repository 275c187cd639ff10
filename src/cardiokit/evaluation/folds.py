"""Fitting on one split's training rows and scoring its test rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.errors import CardiokitError
from cardiokit.estimators.classifiers.blend import spread_over
from cardiokit.evaluation import metrics
from cardiokit.evaluation.predictions import Predictions, confusion, squared_errors
from cardiokit.evaluation.protocols import Split
from cardiokit.recipes.pipeline import Pipeline, Trace, fit_pipeline
from cardiokit.recipes.problem import Problem, first_rows, sample_means
from cardiokit.recipes.recipe import Plan, Steps


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts that add up over folds, for uncalibrated side results."""

    confusion: Floats
    squared_error: Floats  # summed over each class's samples

    @classmethod
    def of(cls, probabilities: Floats, truth: Ints) -> Tally:
        n_classes = probabilities.shape[1]
        errors = np.bincount(truth, squared_errors(probabilities, truth), n_classes).astype(float)
        return cls(confusion(truth, probabilities.argmax(axis=1), n_classes), errors)

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.confusion + other.confusion, self.squared_error + other.squared_error)

    def summary(self, positive: int | None) -> dict[str, object]:
        support, n_classes = self.confusion.sum(axis=1), len(self.confusion)
        found = metrics.overall_metrics(self.confusion)
        for name, values in metrics.class_metrics(self.confusion).items():
            found[name] = metrics.macro(values, support) if positive is None else values[positive]
        errors = metrics.ratio(self.squared_error, support)
        class_mse = metrics.loss_metrics(errors, errors, n_classes)["mse"]
        found["mse"] = np.nansum(class_mse * support) / support.sum()
        scalars = {name: float(value) for name, value in found.items()}
        return {**scalars, "class_mse": class_mse.tolist(), "confusion": self.confusion.tolist()}


@dataclass(frozen=True, eq=False)
class Variant:
    """One of the alternatives that a grid fitted."""

    by_sample: Tally
    by_row: Tally
    seconds: float

    def __add__(self, other: Variant) -> Variant:
        return Variant(
            self.by_sample + other.by_sample,
            self.by_row + other.by_row,
            self.seconds + other.seconds,
        )


@dataclass(frozen=True, eq=False)
class Fold:
    """What one split gave. `with_training` also scores the training rows, as one paper does."""

    predictions: Predictions
    by_row: Tally
    with_training: Tally | None
    variants: dict[tuple[str, ...], Variant]
    trace: Trace
    unlearnt: Ints  # classes that the test rows have and the training rows lack


def score_fold(
    problem: Problem, steps: Steps, plan: Plan, with_training: bool, split: Split
) -> Fold:
    """Fit the steps on the training rows, and predict every test row."""
    if len(np.unique(problem.y[split.train])) < 2:
        raise CardiokitError(
            "A training fold holds fewer than two classes. Add patients, or use another protocol."
        )
    leaked = problem if "tuning" in plan.leaks else None
    pipeline, trace = fit_pipeline(steps, problem.take(split.train), plan, leaked)
    test = problem.take(np.arange(len(problem.y)) if "all-rows" in plan.leaks else split.test)
    # Where rows are split blindly, a recording's segments are scored apart.
    samples = np.arange(len(test.y)) if "rows" in plan.leaks else test.samples
    first = first_rows(samples)
    raw = pipeline.row_probabilities(test.X)
    probabilities = pipeline.calibration.probabilities(sample_means(raw, samples))
    predictions = Predictions(
        sample=test.samples[first],
        patient=test.patients[first],
        repeat=np.full(len(first), split.repeat),
        fold=np.full(len(first), split.fold),
        truth=test.y[first],
        predicted=pipeline.calibration.decide(probabilities),
        probabilities=probabilities,
    )
    return Fold(
        predictions,
        Tally.of(raw, test.y),
        Tally.of(pipeline.probabilities(problem.X), problem.y) if with_training else None,
        _variants(pipeline, test, samples),
        trace,
        np.setdiff1d(test.y, problem.y[split.train]),
    )


def _variants(pipeline: Pipeline, test: Problem, samples: Ints) -> dict[tuple[str, ...], Variant]:
    grid = pipeline.classifier
    if not hasattr(grid, "predict_variants"):
        return {}
    variants = {}
    for key, output in grid.predict_variants(pipeline.transform(test.X)):
        raw = spread_over(np.arange(len(test.classes)), grid.classes_, output)
        by_sample = Tally.of(sample_means(raw, samples), test.y[first_rows(samples)])
        variants[key] = Variant(by_sample, Tally.of(raw, test.y), grid.seconds_[key])
    return variants
