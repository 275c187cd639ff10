"""Running a paper's experiments, and keeping each finished run so that a rerun resumes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from cardiokit.core import progress
from cardiokit.core.cohort import Cohort
from cardiokit.core.files import atomic_file, plain, to_json
from cardiokit.core.findings import NOT_A_DEVICE
from cardiokit.core.version import __version__
from cardiokit.evaluation.provenance import data_hash, provenance
from cardiokit.evaluation.reproduction.experiments import (
    Case,
    Experiment,
    ExperimentRuns,
    Listing,
    Paper,
    Run,
)
from cardiokit.evaluation.results import Result
from cardiokit.evaluation.study import measure, paper_plan
from cardiokit.io.cohorts.data import load_cohort, locate
from cardiokit.recipes.recipe import Budget, Plan, Recipe
from cardiokit.recipes.registry import get_recipe
from cardiokit.recipes.settings import SHARED, make_plan, resolve

_COLUMNS = ("published", "paper_protocol", "new_patients", "baseline")


@dataclass(frozen=True, eq=False)
class Reproduction:
    """The results of `reproduce`. `ladders` has, for each headline, a run after each leak."""

    recipe: Recipe = field(repr=False)
    paper: Paper = field(repr=False)
    outcomes: list[ExperimentRuns] = field(repr=False)
    ladders: dict[Experiment, dict[str, Run]] = field(repr=False)
    listings: list[Listing] = field(repr=False)
    provenance: dict[str, Any] = field(repr=False)
    report: Path | None = None

    def rows(self) -> list[dict[str, Any]]:
        """One row per experiment: the four figures side by side."""
        return [
            {"table": e.table, "data": e.case.name, "experiment": e.label, "metric": e.metric}
            | dict(zip(_COLUMNS, outcome.figures(), strict=True))
            for outcome in self.outcomes
            for e in [outcome.experiment]
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        leaks = [
            {"data": experiment.case.name, "after": name, "metrics": run["metrics"]}
            for experiment, runs in self.ladders.items()
            for name, run in runs.items()
        ]
        return {
            "recipe": self.recipe.name,
            "experiments": self.rows(),
            "leaks": leaks,
            "tables": [plain(listing._asdict()) for listing in self.listings],
            "quoted": dict(self.paper.quoted),
            "notes": list(self.paper.notes),
            "provenance": self.provenance,
            "notice": NOT_A_DEVICE,
        }


@dataclass
class Runner:
    """`folder` keeps finished runs. `on_headline` is given each new headline result."""

    recipe: Recipe
    budget: Budget
    seed: int
    folder: Path | None
    on_headline: Callable[[Experiment, Result], None]
    _cohorts: dict[Case, tuple[Cohort, str]] = field(default_factory=dict)
    _runs: dict[str, Run] = field(default_factory=dict)

    def reproduce(self, headline_only: bool) -> Reproduction:
        paper = paper_of(self.recipe, self.budget)
        experiments = [*paper.headline, *(() if headline_only else paper.others)]
        first, *_ = [self._cohort(experiment.case)[0] for experiment in experiments]
        outcomes, ladders = [], {}
        with progress.task(f"Reproducing {self.recipe.name}", len(experiments)) as advance:
            for experiment in experiments:
                outcomes.append(self._outcome(experiment, experiment in paper.headline))
                if experiment in paper.headline:
                    ladders[experiment] = dict(self._ladder(experiment))
                advance(1)
        listings = [] if headline_only else list(paper.extras(outcomes, first))
        source = provenance(first, self.budget, self.seed)
        return Reproduction(self.recipe, paper, outcomes, ladders, listings, source)

    def _outcome(self, experiment: Experiment, is_headline: bool) -> ExperimentRuns:
        plan = self._plan(self.recipe, experiment)
        logistic = get_recipe("logistic")
        return ExperimentRuns(
            experiment,
            self._run(experiment, self.recipe, paper_plan(self.recipe, plan), "paper", is_headline),
            self._run(experiment, self.recipe, plan, "patient", is_headline),
            self._run(experiment, logistic, self._plan(logistic, experiment), "patient"),
        )

    def _ladder(self, experiment: Experiment) -> Iterator[tuple[str, Run]]:
        """The paper's split with no leak, and then with each one added."""
        plan = self._plan(self.recipe, experiment)
        yield "no leak", self._run(experiment, self.recipe, plan, "paper")
        for leak in self.recipe.paper.leaks:
            plan = replace(plan, leaks=plan.leaks | {leak.name})
            yield leak.name, self._run(experiment, self.recipe, plan, "paper")

    def _plan(self, recipe: Recipe, experiment: Experiment) -> Plan:
        own = recipe is self.recipe
        given = {key: v for key, v in experiment.settings.items() if own or key in SHARED}
        (settings,) = resolve([recipe], given, self.budget)
        return make_plan(settings, self._cohort(experiment.case)[0].kind, self.budget, self.seed)

    def _cohort(self, case: Case) -> tuple[Cohort, str]:
        if case not in self._cohorts:
            data = locate(case.dataset)[0] / case.file
            cohort = load_cohort(data, case.options, self.recipe.tasks)
            self._cohorts[case] = cohort, data_hash(cohort)
        return self._cohorts[case]

    def _run(
        self, experiment: Experiment, recipe: Recipe, plan: Plan, protocol: str, show: bool = False
    ) -> Run:
        cohort, digest = self._cohort(experiment.case)
        about = [__version__, digest, recipe.name, protocol, sorted(plan.leaks), plan.settings]
        key = hashlib.sha256(to_json([*about, plan.budget, plan.seed]).encode()).hexdigest()[:20]
        path = self.folder / "runs" / f"{key}.json" if self.folder else None
        if key not in self._runs and path is not None:
            with suppress(OSError, ValueError):
                self._runs[key] = json.loads(path.read_bytes())
        if key not in self._runs:
            result = measure(cohort, recipe, plan, protocol)
            if show:
                self.on_headline(experiment, result)
            self._runs[key] = _summary(result)
            if path is not None:
                with atomic_file(path) as scratch:
                    scratch.write_text(json.dumps(self._runs[key]), encoding="utf-8")
        return self._runs[key]


def paper_of(recipe: Recipe, budget: Budget) -> Paper:
    """The experiments of a recipe's paper."""
    return import_module(f"{__package__}.{recipe.name.replace('-', '_')}").paper(budget)


def _summary(result: Result) -> Run:
    steps = result.traces[0].seconds
    seconds = {step: np.mean([trace.seconds[step] for trace in result.traces]) for step in steps}
    draws = result.resampled.deviations["accuracy"]
    extra = {"seconds": result.seconds, "step_seconds": seconds, "accuracy_draws": draws}
    return result.to_dict() | plain(extra)
