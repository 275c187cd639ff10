"""Estimates overall, by class, by subgroup, and between recipes."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Texts
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError
from cardiokit.evaluation.bootstrap import Resampled, at_least_wilson
from cardiokit.evaluation.metrics import TITLES
from cardiokit.evaluation.predictions import Predictions
from cardiokit.evaluation.results import Comparison, Estimates, Result
from cardiokit.io.tables.cells import as_labels, find_column, try_numbers

HEADLINE = ("roc_auc", "accuracy", "balanced_accuracy", "sensitivity", "specificity", "brier")
_PER_CLASS = ("sensitivity", "specificity", "precision", "f1", "g_measure", "roc_auc", "pr_auc")
_MOST_GROUPS = 50


def estimates(scored: Predictions, resampled: Resampled, positive: int | None) -> Estimates:
    """Every overall metric with its interval."""
    found = {name: resampled.estimate(name) for name in TITLES if name in resampled.values}
    counts = scored.confusion()
    trials = {"accuracy": counts.sum(), "error_rate": counts.sum()}
    if positive is not None:
        trials["specificity"], trials["sensitivity"] = counts.sum(axis=1)[[1 - positive, positive]]
        trials["npv"], trials["precision"] = counts.sum(axis=0)[[1 - positive, positive]]
    return found | {name: at_least_wilson(found[name], n) for name, n in trials.items()}


def per_class(resampled: Resampled, classes: Sequence[str]) -> dict[str, Estimates]:
    """Each of several classes against the rest."""
    return {
        label: {name: resampled.estimate(f"{name}/{k}") for name in _PER_CLASS}
        for k, label in enumerate(classes)
    }


def subgroup_values(cohort: Cohort, name: str) -> Texts:
    """Each sample's value of a column. A measurement is cut into thirds."""
    frames = [f for f in (cohort.samples, cohort.covariates) if isinstance(f, pd.DataFrame)]
    columns = {str(column): cells for frame in frames for column, cells in frame.items()}
    if not columns:
        raise CardiokitError(f"{cohort.name} has no columns for --subgroup. Leave it out.")
    cells = columns[find_column(columns, name, "subgroup column")]
    numbers, other = try_numbers(cells)
    if not other.any() and numbers.nunique() > 10:
        third = pd.qcut(numbers, 3, labels=False, duplicates="drop")
        names = numbers.groupby(third).agg(lambda part: f"{part.min():g} to {part.max():g}")
        cells = third.map(names)
    if cells.nunique() > _MOST_GROUPS:
        raise CardiokitError(f"'{name}' has over {_MOST_GROUPS} values. Choose another --subgroup.")
    return as_labels(cells).fillna("missing").to_numpy(dtype=str)


def by_group(
    scored: Predictions, cohort: Cohort, subgroups: Sequence[str], positive: int | None, seed: int
) -> dict[str, dict[str, dict[str, Any]]]:
    """The headline metrics within each site and each subgroup."""
    columns = {name: subgroup_values(cohort, name) for name in subgroups}
    if cohort.sites is not None and len(np.unique(cohort.sites)) <= _MOST_GROUPS:
        columns["site"] = cohort.sites
    real = scored.take(scored.sample < len(cohort))
    groups: dict[str, dict[str, dict[str, Any]]] = {}
    for name, values in columns.items():
        for value in np.unique(values[real.sample]).tolist():
            part = real.take(values[real.sample] == value)
            found = estimates(part, Resampled.of(part, positive, seed), positive)
            groups.setdefault(name, {})[value] = {
                "n_patients": len(np.unique(part.patient)),
                "metrics": {metric: found[metric] for metric in HEADLINE},
            }
    return groups


def compare(results: Sequence[Result]) -> tuple[Comparison, ...]:
    """Paired differences between every two results that scored the same samples alike."""
    return tuple(
        Comparison(a.label, b.label, {m: a.resampled.minus(b.resampled, m) for m in HEADLINE})
        for a, b in combinations(results, 2)
        if all(
            np.array_equal(getattr(a.scored, name), getattr(b.scored, name))
            for name in ("sample", "patient", "truth", "fold")
        )
    )
