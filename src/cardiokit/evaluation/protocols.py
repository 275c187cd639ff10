"""Which rows train and which are scored."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Ints
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.estimators.folds import patient_folds
from cardiokit.recipes.pipeline import Trace, Training
from cardiokit.recipes.problem import Problem
from cardiokit.recipes.recipe import SAME_ROWS, ByBudget, PaperProtocol, Plan, Steps

PROTOCOLS = ("patient", "site", "paper", "ds1-ds2")
#: Small cohorts, whose figures depend most on the split, repeat it up to about this many samples.
_REPEATED_SAMPLES, _MOST_REPEATS = ByBudget(1_000, 2_400, 6_000), ByBudget(3, 5, 10)
#: A table's row counts as one sample for each so many of its columns.
_USUAL_COLUMNS = 400
_FEWEST_PATIENTS = 3


class Split(NamedTuple):
    """Row indices, ascending."""

    repeat: int
    fold: int
    train: Ints
    test: Ints


def check_classes(cohort: Cohort) -> list[Finding]:
    """Refuse classes too rare to split. Among recordings, a rare beat or rhythm is only noted."""
    labels = np.asarray(cohort.labels)
    counts = {name: len(set(cohort.patients[labels == name])) for name in np.unique(labels)}
    by_count = sorted(counts, key=counts.__getitem__)
    lone = [name for name in by_count if counts[name] < 2]
    if counts[by_count[-2]] < _FEWEST_PATIENTS or (lone and cohort.kind == "table"):
        raise CardiokitError(
            f"The class '{by_count[0]}' has only {counts[by_count[0]]} patient(s), too rare to "
            f"split into training and test patients; {_FEWEST_PATIENTS} or more are needed. Check "
            "its spelling, merge classes with --positive, or add patients."
        )
    return [
        Finding("rare_class", f"Only one patient has the class '{name}', so no fold can learn it.")
        for name in lone
    ]


def patient_splits(problem: Problem, plan: Plan, paper: PaperProtocol | None = None) -> list[Split]:
    """Repeated stratified folds, or one held-out share, over patients."""
    if SAME_ROWS.name in plan.leaks:
        return [fixed_split(*np.ones((2, len(problem.y)), bool))]
    folds, share = plan["folds"], plan["test_share"]
    if not (folds or share):
        folds, share = (paper.folds, paper.test_share) if paper else (5, None)
    samples, most = (getattr(each, plan.budget) for each in (_REPEATED_SAMPLES, _MOST_REPEATS))
    scale = 3 if share else 1  # a single split is cheaper and noisier
    affordable = scale * samples // len(np.unique(problem.samples))
    if plan.kind == "table":
        affordable //= max(1, problem.X.shape[1] // _USUAL_COLUMNS)
    repeats = plan["repeats"] or max(1, min(affordable, scale * most))
    return [
        Split(repeat, fold, *rows)
        for repeat in range(repeats)
        for fold, rows in enumerate(
            _holdout(problem, share, plan.seed + repeat)
            if share
            else patient_folds(problem.y, problem.patients, folds, plan.seed + repeat)
        )
    ]


def _holdout(problem: Problem, share: float, seed: int) -> Iterator[tuple[Ints, Ints]]:
    """Twenty stratified folds, of which an evenly spread share is scored."""
    folds = patient_folds(problem.y, problem.patients, 20, seed)
    n_held = int(np.clip(round(share * len(folds)), 1, len(folds) - 1))
    held = np.linspace(0, len(folds), n_held, endpoint=False).astype(int)
    test = np.sort(np.concatenate([folds[k][1] for k in held]))
    yield np.setdiff1d(np.arange(len(problem.y)), test), test


def site_splits(problem: Problem, cohort: Cohort) -> tuple[list[Split], list[Finding]]:
    """Leave each site out. Its patients' rows from other sites stay out of training too."""
    if cohort.sites is None or len(names := np.unique(cohort.sites)) < 2:
        raise CardiokitError("--protocol site needs two or more sites. Name them with --site.")
    splits, findings = [], []
    for fold, name in enumerate(names):
        test = cohort.sites[problem.samples] == name
        train = ~np.isin(problem.patients, problem.patients[test])
        splits.append(Split(0, fold, np.flatnonzero(train), np.flatnonzero(test)))
        if n_shared := np.sum(~train & ~test):
            message = f"{n_shared:,} rows from other sites belong to patients of '{name}'"
            findings.append(Finding("patient_overlap", f"{message}, and do not train its model."))
    return splits, findings


def named_split(problem: Problem, cohort: Cohort, name: str) -> tuple[list[Split], list[Finding]]:
    """A dataset's standard split, as published."""
    if name not in cohort.splits or not all(side.any() for side in cohort.splits[name]):
        raise CardiokitError(
            f"--protocol {name} needs MIT-BIH records from both DS1 and DS2, and {cohort.name} "
            "does not have them. Use --protocol patient."
        )
    train, test = cohort.splits[name]
    findings = []
    for patient in np.intersect1d(cohort.patients[train], cohort.patients[test]):
        records = " and ".join(cohort.ids.iloc[cohort.patients == patient, 0].astype(str).unique())
        message = f"Records {records} are one person, on both sides of the published {name} split."
        findings.append(Finding("patient_overlap", f"{message} --protocol patient groups them."))
    return [fixed_split(train[problem.samples], test[problem.samples])], findings


def fixed_split(train: Bools, test: Bools) -> Split:
    """One split, from masks of rows."""
    return Split(0, 0, np.flatnonzero(train), np.flatnonzero(test))


def leak(
    problem: Problem, steps: Steps, plan: Plan, paper: PaperProtocol
) -> tuple[Problem, Steps, Trace]:
    """Do before the split what the plan's leaks say; return the rows and the steps that remain.

    Synthetic rows become samples and patients of their own, numbered after the real ones.
    """
    if "rows" in plan.leaks and len(np.unique(problem.patients)) < len(problem.y):
        problem = replace(problem, patients=np.arange(len(problem.y)))
    names = [name for name, _ in steps]
    early = [each for each in paper.leaks if each.name in plan.leaks and each.through in names]
    if not early:
        return problem, steps, Trace()
    cut = 1 + max(names.index(str(each.through)) for each in early)
    training = Training(problem, plan)
    for name, step in steps[:cut]:
        training.apply(name, step)
    columns = tuple(training.columns.tolist())
    if not any(each.rewrites for each in early):
        X = problem.X
        for step in training.transformers:
            X = step.transform(X)
        samplers = [(name, step) for name, step in steps[:cut] if hasattr(step, "fit_resample")]
        trace = replace(training.trace, n_removed=0, n_synthetic=0)
        return replace(problem, X=X, columns=columns), samplers + steps[cut:], trace
    origin, fresh = training.origin, len(problem.y) + np.arange(len(training.y))
    rewritten = replace(
        problem,
        X=training.X,
        columns=columns,
        y=training.y,
        patients=np.where(origin < 0, fresh, problem.patients[origin]),
        samples=np.where(origin < 0, fresh, problem.samples[origin]),
    )
    return rewritten, steps[cut:], training.trace
