"""The experiments of Kusuma and Jothi (2022)."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from cardiokit.core.cohort import Cohort
from cardiokit.evaluation.metrics import TITLES
from cardiokit.evaluation.reproduction.experiments import (
    Case,
    Experiment,
    ExperimentRuns,
    Listing,
    Paper,
    value,
)
from cardiokit.recipes.recipe import Budget

_MINUTES = Case("MIT-BIH minutes", "mitdb")
_COMPONENTS, _TRAINING = (15, 20, 25, 30), (40, 50, 60, 70, 80)
_CLASSIFIERS = ("rbm-rnn", "mlp", "forest", "svm", "knn")
_MACHINES = {"RBM alone": "none", "RBM and PCA": "pca"}
_SUMMARISED = ("accuracy", "informedness", "false_omission_rate", "npv", "mcc", "threat_score")
_SHARES_TABLE = "Figures 2 to 5: components and training share"
_MACHINES_TABLE = "Tables 4 to 8: the Boltzmann machine alone"
_experiment = partial(Experiment, case=_MINUTES, metric="mcc")


def _trained_on(percent: int) -> dict[str, object]:
    return {"test_share": (100 - percent) / 100}


def _others() -> Iterator[Experiment]:
    for percent, reducer in product((50, 60, 70), ("mkpca", "none")):
        if (percent, reducer) != (60, "mkpca"):
            yield _experiment(
                "Tables 1 to 3",
                f"reducer {reducer}, {percent}% training",
                settings={"reducer": reducer, **_trained_on(percent)},
            )
    for name, components, percent in product(_CLASSIFIERS, _COMPONENTS, _TRAINING):
        settings = {"classifier": name, "components": components, **_trained_on(percent)}
        label = f"{name}, {components} components, {percent}% training"
        yield _experiment(_SHARES_TABLE, label, settings=settings)
    for (label, reducer), percent in product(_MACHINES.items(), _TRAINING):
        settings = {"classifier": "rbm", "reducer": reducer, **_trained_on(percent)}
        yield _experiment(_MACHINES_TABLE, f"{label}, {percent}% training", settings=settings)


def _extras(outcomes: Sequence[ExperimentRuns], cohort: Cohort) -> list[Listing]:
    methods: dict[str, list[ExperimentRuns]] = {}
    for outcome in outcomes:
        experiment = outcome.experiment
        swept = experiment.table == _SHARES_TABLE and experiment.settings["components"] == 25
        if swept or experiment.table == _MACHINES_TABLE:
            methods.setdefault(experiment.label.split(",")[0], []).append(outcome)
    rows = []
    for metric, (method, runs), side in product(
        _SUMMARISED, methods.items(), ("paper", "patients")
    ):
        values = np.array([value(getattr(run, side), metric) for run in runs], dtype=float)
        ends = sorted([values.min(), values.max()], reverse=metric != "false_omission_rate")
        protocol = "paper's (leaky)" if side == "paper" else "new patients"
        spread = [values.mean(), np.median(values), values.std(ddof=1)]
        rows.append([TITLES[metric], method, protocol, *ends, *spread])
    header = ("Metric", "Method", "Protocol", "Best", "Worst", "Mean", "Median", "SD")
    caption = "Published for the recipe: median threat score 0.9414, worst omission rate 0.1758."
    summary = Listing("Tables 4 to 8: over the training shares", header, rows, caption)
    return [summary, *_figures([o for o in outcomes if o.experiment.table == _SHARES_TABLE])]


def _figures(swept: Sequence[ExperimentRuns]) -> Iterator[Listing]:
    """Each metric against the training share, under the paper's protocol."""
    for (number, components), metric in product(enumerate(_COMPONENTS, 2), _SUMMARISED):
        runs = [o.paper for o in swept if o.paper["settings"]["components"] == components]
        points = [
            (settings["classifier"], 100 * (1 - settings["test_share"]), value(run, metric))
            for run in runs
            for settings in [run["settings"]]
        ]
        title = f"Figure {number}: {TITLES[metric]}, {components} components (leaky)"
        yield Listing(title, ("Classifier", "Training share, %", TITLES[metric]), points, "", True)


def paper(budget: Budget) -> Paper:
    label = "reducer mkpca, 60% training"
    return Paper(
        headline=[_experiment("Tables 1 to 3", label, settings=_trained_on(60))],
        memorising={"patience": 0, "epochs": 300},
        others=list(_others()),
        notes=(
            "The paper defines neither its samples nor its labels. Here a sample is a minute, "
            "abnormal if any beat in it is outside AAMI class N, so the figures are not strictly "
            "comparable. Its text gives no accuracy, and few other figures.",
        ),
        extras=_extras,
    )
