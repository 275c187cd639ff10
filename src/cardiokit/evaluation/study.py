"""Measuring one recipe on one cohort under one protocol."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import listing
from cardiokit.core.findings import Finding
from cardiokit.core.parallel import map_tasks, single_threaded_libraries
from cardiokit.evaluation import protocols, summaries
from cardiokit.evaluation.bootstrap import Resampled
from cardiokit.evaluation.folds import Fold, score_fold
from cardiokit.evaluation.predictions import Predictions
from cardiokit.evaluation.protocols import Split
from cardiokit.evaluation.rare_outcomes import low_sensitivity, useful_threshold
from cardiokit.evaluation.results import Result
from cardiokit.recipes.front_ends.extraction import Extraction
from cardiokit.recipes.pipeline import Trace
from cardiokit.recipes.problem import Problem
from cardiokit.recipes.recipe import SAME_ROWS, Plan, Recipe


def paper_plan(recipe: Recipe, plan: Plan) -> Plan:
    """The plan with all the paper's leaks in training. Its all-rows score is a side result."""
    return replace(plan, leaks=frozenset(leak.name for leak in recipe.paper.leaks) - {"all-rows"})


def covariate_baseline(cohort: Cohort) -> Cohort:
    """The same samples as a table of the covariates that a signal has to beat."""
    assert cohort.covariates is not None
    samples = cohort.covariates[list(cohort.baseline)].astype(float)
    return replace(cohort, kind="table", samples=samples)


def measure(
    cohort: Cohort,
    recipe: Recipe,
    plan: Plan,
    protocol: str = "patient",
    test: Cohort | None = None,
    subgroups: Sequence[str] = (),
) -> Result:
    """Run the protocol, or train on `cohort` and score `test`."""
    started = time.perf_counter()
    findings = protocols.check_classes(cohort)
    extraction = Extraction.of(recipe, plan, cohort)
    problem = Problem.of(cohort, extraction.rows(cohort))
    columns, steps, early = problem.columns, recipe.steps(plan), Trace()
    with single_threaded_libraries():
        if test is not None:
            problem, splits = _with_outside_set(problem, test, extraction)
        elif protocol == "site":
            splits, overlaps = protocols.site_splits(problem, cohort)
            findings += overlaps
        elif protocol in ("patient", "paper"):
            problem, steps, early = protocols.leak(problem, steps, plan, recipe.paper)
            paper = recipe.paper if protocol == "paper" else None
            splits = protocols.patient_splits(problem, plan, paper)
        else:
            splits, overlaps = protocols.named_split(problem, cohort, protocol)
            findings += overlaps
        all_rows = protocol == "paper" and any(k.name == "all-rows" for k in recipe.paper.leaks)
        task = partial(score_fold, problem, steps, plan, all_rows)
        folds = map_tasks(task, splits, f"Evaluating {recipe.name}")

        scored_cohort = cohort if test is None else test
        scored = Predictions.join([fold.predictions for fold in folds])
        sites = None
        if protocol == "site":
            sites = np.unique(np.asarray(cohort.sites), return_inverse=True)[1]
        resampled = Resampled.of(scored, problem.positive, plan.seed, sites)
        groups = summaries.by_group(scored, scored_cohort, subgroups, problem.positive, plan.seed)
    classes = tuple(problem.classes.tolist())
    known = (*recipe.paper.leaks, SAME_ROWS)
    leaks = tuple(leak.description for leak in known if leak.name in plan.leaks)
    traces = [_after(early, fold.trace) for fold in folds]
    metrics = summaries.estimates(scored, resampled, problem.positive)
    side_results = _side_results(folds, problem)
    truth = np.searchsorted(problem.classes, np.asarray(cohort.labels))
    if useful := useful_threshold(scored, truth, problem.positive, plan.settings):
        side_results["useful_threshold"] = useful
        findings.append(low_sensitivity(recipe.name, metrics["sensitivity"].value, useful))
    return Result(
        recipe=recipe.name,
        protocol=protocol,
        design=_design(protocol, splits, plan, scored_cohort),
        leaks=leaks,
        settings=dict(plan.settings),
        classes=classes,
        positive=cohort.positive,
        metrics=metrics,
        per_class=summaries.per_class(resampled, classes) if problem.positive is None else {},
        groups=groups,
        side_results=side_results,
        seconds=time.perf_counter() - started,
        findings=(*findings, *_findings(recipe.name, folds, early, leaks, problem)),
        cohort=scored_cohort,
        columns=columns,
        scored=scored,
        resampled=resampled,
        traces=tuple(traces),
    )


def _with_outside_set(
    problem: Problem, test: Cohort, extraction: Extraction
) -> tuple[Problem, list[Split]]:
    """Both sets in one problem. Each keeps its own sample and patient numbers."""
    outside = Problem.of(test, extraction.rows(test), problem.classes)
    joined = {
        name: np.concatenate([getattr(problem, name), getattr(outside, name)])
        for name in ("X", "y", "patients", "samples")
    }
    is_test = np.arange(len(joined["y"])) >= len(problem.y)
    return replace(problem, **joined), [protocols.fixed_split(~is_test, is_test)]  # type: ignore[arg-type]


def _after(early: Trace, trace: Trace) -> Trace:
    """A fold's trace, with what was done before the split."""
    selected = trace.selected or early.selected
    searches, seconds = early.searches | trace.searches, early.seconds | trace.seconds
    return replace(trace, selected=selected, searches=searches, seconds=seconds)


def _design(protocol: str, splits: list[Split], plan: Plan, scored: Cohort) -> str:
    if protocol == "site":
        return f"each of {len(splits)} sites left out in turn"
    if protocol not in ("patient", "paper"):
        return f"tested on {scored.name}" if protocol == "test" else f"the {protocol} split"
    last = splits[-1]
    unit = "rows" if "rows" in plan.leaks else "patients"
    share = len(last.test) / (len(last.test) + len(last.train))
    split = f"{last.fold + 1} folds over {unit}" if last.fold else f"{share:.0%} of {unit} held out"
    return f"{split}, repeated {last.repeat + 1} times" if last.repeat else split


def _side_results(folds: list[Fold], problem: Problem) -> dict[str, Any]:
    positive, side = problem.positive, dict[str, Any]()
    if (np.diff(problem.samples) == 0).any():
        side["per_segment"] = reduce(add, (fold.by_row for fold in folds)).summary(positive)
    if tallies := [fold.with_training for fold in folds if fold.with_training]:
        side["all_rows"] = reduce(add, tallies).summary(positive)
    if len(folds[0].variants) > 1:
        totals = {key: reduce(add, (f.variants[key] for f in folds)) for key in folds[0].variants}
        side["grid"] = [
            {
                "reducer": reducer,
                "classifier": classifier,
                "metrics": total.by_sample.summary(positive),
                "per_segment": total.by_row.summary(positive),
                "fit_seconds": total.seconds / len(folds),
            }
            for (reducer, classifier), total in totals.items()
        ]
    return side


def _findings(
    recipe: str, folds: list[Fold], early: Trace, leaks: tuple[str, ...], problem: Problem
) -> list[Finding]:
    findings = []
    if leaks:
        message = f"The figures for {recipe} are leaky and overstate it: {'; '.join(leaks)}."
        findings.append(Finding("leaky_protocol", message))
    if early.n_removed or early.n_synthetic:
        message = f"{early.n_removed:,} rows were removed and {early.n_synthetic:,} made up"
        findings.append(Finding("leaky_protocol", f"Before {recipe}'s split, {message}."))
    if unlearnt := sorted({k for fold in folds for k in fold.unlearnt}):
        names = listing(problem.classes[unlearnt])
        message = f"Some training folds lack a class that their test patients have: {names}."
        findings.append(Finding("class_missing_from_fold", message))
    if n_failed := early.n_failed + sum(fold.trace.n_failed for fold in folds):
        message = f"{n_failed:,} candidates of {recipe}'s searches failed, and lost."
        findings.append(Finding("failed_candidates", message))
    return findings
