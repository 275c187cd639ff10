"""How a paper's experiments are described."""

import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cardiokit.core.cohort import Cohort
from cardiokit.core.options import DataOptions
from cardiokit.evaluation.metrics import class_metrics

#: A finished run: `Result.to_dict()`, plus its seconds and its bootstrap draws of accuracy.
Run = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """A catalogue dataset, or one `file` of it, and how it is read.

    The experiments on an `optional` one are left out if it is not on this machine.
    """

    name: str
    dataset: str
    file: str = ""
    options: DataOptions = field(default_factory=DataOptions)
    optional: bool = False


@dataclass(frozen=True, eq=False)
class Experiment:
    """One row of a paper's table. With `by_class`, its figures are means over the classes."""

    table: str
    label: str
    case: Case
    settings: Mapping[str, object] = field(default_factory=dict)
    metric: str = "accuracy"
    by_class: bool = False


class ExperimentRuns(NamedTuple):
    """An experiment's published figures, and our runs of it.

    The last three are on new patients. `same_features` is logistic regression on the recipe's
    features, and `baseline` is the same on cardiokit's default ones.
    """

    experiment: Experiment
    published: Mapping[str, float]
    paper: Run
    patients: Run
    same_features: Run
    baseline: Run

    @property
    def metrics(self) -> list[str]:
        """The main metric, then the others that the paper gives."""
        return list(dict.fromkeys([self.experiment.metric, *self.published]))

    def figures(self, metric: str) -> list[float | None]:
        """The published figure, then the four runs'."""
        ours = (value(run, metric, self.experiment.by_class) for run in self[2:])
        return [self.published.get(metric), *ours]


class Listing(NamedTuple):
    """A further table or, if `is_plot`, curves as rows of (name, x, y)."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    is_plot: bool = False


@dataclass(frozen=True)
class Paper:
    """`headline` experiments also get their leaks switched on in turn, and full reports.

    `quoted` holds accuracies that the paper takes from other publications, which are not rerun.
    `memorising` are the settings under which the recipe fits its training rows most closely.
    `extras` makes further tables from all the outcomes and the first headline's cohort.
    """

    headline: Sequence[Experiment]
    others: Sequence[Experiment]
    notes: Sequence[str]
    memorising: Mapping[str, object] = field(default_factory=dict)
    quoted: Mapping[str, float] = field(default_factory=dict)
    extras: Callable[[Sequence[ExperimentRuns], Cohort], Iterable[Listing]] = (
        lambda outcomes, cohort: ()
    )


def value(run: Run, metric: str, by_class: bool = False) -> float | None:
    """One of a run's metrics. For two classes it is the positive one's, unless `by_class`."""
    if by_class and metric in (each := class_figures(run)):
        return float(np.nanmean(each[metric]))
    return run["metrics"][metric]["value"]


def class_figures(run: Run) -> dict[str, Any]:
    """The metrics of each class against the rest."""
    return class_metrics(np.array(run["confusion"], dtype=float))


@cache
def published_rows(name: str) -> list[dict[str, str]]:
    """One of the tables of figures from the papers."""
    with (
        Path(__file__).with_name("published").joinpath(f"{name}.csv").open(encoding="utf-8") as file
    ):
        return list(csv.DictReader(file))


def published(recipe: str, case: Case, label: str) -> dict[str, float]:
    """What a recipe's paper gives for an experiment, as fractions by metric."""
    return {
        metric: float(cell)
        for row in published_rows(recipe)
        if (row["data"], row["experiment"]) == (case.name, label)
        for metric, cell in row.items()
        if cell and metric not in ("data", "experiment")
    }
