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
from cardiokit.core.sources import package_digest
from cardiokit.evaluation.provenance import data_hash, provenance
from cardiokit.evaluation.reproduction.experiments import (
    Case,
    Experiment,
    ExperimentRuns,
    Listing,
    Paper,
    Run,
    published,
)
from cardiokit.evaluation.results import Result
from cardiokit.evaluation.study import measure, paper_plan
from cardiokit.io.catalogue.registry import CATALOGUE, is_present
from cardiokit.io.cohorts.data import load_cohort, locate
from cardiokit.recipes.front_ends.extraction import Extraction
from cardiokit.recipes.recipe import SAME_ROWS, Budget, Plan, Recipe
from cardiokit.recipes.registry import get_recipe
from cardiokit.recipes.settings import SHARED, all_settings, make_plan, resolve

_TABLE_REPEATS = 3
_COLUMNS = ("published", "paper_protocol", "new_patients", "same_features", "baseline")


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

    def rows(self, every_metric: bool = False) -> list[dict[str, Any]]:
        """The figures side by side: a row for each experiment, or for each published metric."""
        return [
            {"table": e.table, "data": e.case.name, "experiment": e.label, "metric": metric}
            | dict(zip(_COLUMNS, outcome.figures(metric), strict=True))
            for outcome in self.outcomes
            for e in [outcome.experiment]
            for metric in outcome.metrics[: None if every_metric else 1]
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
            "metrics": self.rows(every_metric=True),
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
        experiments = [each for each in experiments if _is_at_hand(each.case)]
        first, *_ = [self._cohort(experiment.case)[0] for experiment in experiments]
        outcomes, ladders = [], {}
        with progress.task(f"Reproducing {self.recipe.name}", len(experiments)) as advance:
            for experiment in experiments:
                outcomes.append(self._outcome(experiment, experiment in paper.headline))
                if experiment in paper.headline:
                    ladders[experiment] = dict(self._ladder(experiment, paper))
                advance(1)
        listings = [] if headline_only else list(paper.extras(outcomes, first))
        source = provenance(first, self.budget, self.seed)
        return Reproduction(self.recipe, paper, outcomes, ladders, listings, source)

    def _outcome(self, experiment: Experiment, is_headline: bool) -> ExperimentRuns:
        plan = self._plan(self.recipe, experiment)
        logistic = get_recipe("logistic")
        on_same = replace(logistic, front_ends=self.recipe.front_ends)
        return ExperimentRuns(
            experiment,
            published(self.recipe.name, experiment.case, experiment.label),
            self._run(experiment, self.recipe, paper_plan(self.recipe, plan), "paper", is_headline),
            self._run(experiment, self.recipe, plan, "patient", is_headline),
            self._run(experiment, on_same, plan, "patient"),
            self._run(experiment, logistic, self._plan(logistic, experiment), "patient"),
        )

    def _ladder(self, experiment: Experiment, paper: Paper) -> Iterator[tuple[str, Run]]:
        """The paper's split with no leak, then with each one added, and with a further one."""
        plan = self._plan(self.recipe, experiment)
        yield "no leak", self._run(experiment, self.recipe, plan, "paper")
        for leak in self.recipe.paper.leaks:
            plan = replace(plan, leaks=plan.leaks | {leak.name})
            yield leak.name, self._run(experiment, self.recipe, plan, "paper")
        further = replace(experiment, settings={**experiment.settings, **paper.memorising})
        plan = replace(self._plan(self.recipe, further), leaks=plan.leaks | {SAME_ROWS.name})
        yield SAME_ROWS.name, self._run(further, self.recipe, plan, "paper")

    def _plan(self, recipe: Recipe, experiment: Experiment) -> Plan:
        own = recipe is self.recipe
        given = {key: v for key, v in experiment.settings.items() if own or key in SHARED}
        if self.budget == "paper":
            given.setdefault("repeats", self._repeats(experiment))
        (settings,) = resolve([recipe], given, self.budget)
        return make_plan(settings, self._cohort(experiment.case)[0].kind, self.budget, self.seed)

    def _repeats(self, experiment: Experiment) -> int:
        """The papers split once. At their budget, only tables are split a few times more."""
        return _TABLE_REPEATS if self._cohort(experiment.case)[0].kind == "table" else 1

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
        features = Extraction.of(recipe, plan, cohort)
        settings = {key: plan[key] for key in all_settings(recipe)}
        about = [package_digest(), digest, recipe.name, features.name, features.options, settings]
        about += [protocol, sorted(plan.leaks)]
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


def _is_at_hand(case: Case) -> bool:
    return not case.optional or is_present(CATALOGUE[case.dataset])


def _summary(result: Result) -> Run:
    steps = result.traces[0].seconds
    seconds = {step: np.mean([trace.seconds[step] for trace in result.traces]) for step in steps}
    draws = result.resampled.deviations["accuracy"]
    extra: Run = {"seconds": result.seconds, "step_seconds": seconds, "accuracy_draws": draws}
    extra["validation_curve"] = result.traces[0].validation
    return result.to_dict() | plain(extra)
