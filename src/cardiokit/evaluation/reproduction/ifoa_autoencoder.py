"""The experiments of Sinnoor and Janardhan (2023)."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.special import ndtr

from cardiokit.core.cohort import Cohort
from cardiokit.core.options import DataOptions
from cardiokit.evaluation.bootstrap import interval
from cardiokit.evaluation.reproduction.experiments import (
    Case,
    Experiment,
    ExperimentRuns,
    Listing,
    Paper,
    Run,
)
from cardiokit.recipes.recipe import Budget

_AAMI = Case("five AAMI classes", "mitdb", "", DataOptions(task="aami"))
_NINE = Case("nine beat types", "mitdb", "", DataOptions(task="nine-beats"))
_RIVALS = ("svm", "knn", "forest", "cnn")
_RIVALS_BEATS = 1_000  # of a class; on all beats they would take many hours
_SECONDS = {"pso": 23.52, "abc": 22.30, "firefly": 19.22, "levy-firefly": 18.23}
_SELECTORS_TABLE = "Tables 3 and 5"


def _others(case: Case) -> Iterator[Experiment]:
    compared, unselected = partial(Experiment, "Tables 2 and 4"), {"selector": "none"}
    yield compared("autoencoder without selection", case, unselected)
    for name in _RIVALS:
        rival = {"classifier": name, "beats_per_class": _RIVALS_BEATS}
        yield compared(f"{name} without selection", case, rival | unselected)
        yield compared(name, case, rival | {"confirm": False})
    for name in _SECONDS:
        yield Experiment(_SELECTORS_TABLE, name, case, {"selector": name, "confirm": False})
    for folds in (3, 8, 10):
        yield Experiment("Table 6", f"{folds} folds", case, {"folds": folds})


def two_proportion_p(first: Run, second: Run) -> float:
    """The two-sided Z-test of two accuracies, as if every beat were independent."""
    matrices = np.array([first["confusion"], second["confusion"]])
    right, n = np.trace(matrices, axis1=1, axis2=2), matrices.sum(axis=(1, 2))
    pooled = right.sum() / n.sum()
    z = np.diff(right / n)[0] / np.sqrt(pooled * (1 - pooled) * (1 / n).sum())
    return float(2 * ndtr(-abs(z)))


def _extras(outcomes: Sequence[ExperimentRuns], cohort: Cohort) -> list[Listing]:
    by_selector = {
        outcome.paper["settings"]["selector"]: outcome
        for outcome in outcomes
        if outcome.experiment.case == _AAMI and outcome.experiment.table == _SELECTORS_TABLE
    }
    times = [
        [name, f"{published:.2f}", by_selector[name].paper["step_seconds"]["select"]]
        for name, published in _SECONDS.items()
    ]
    levy, plain = by_selector["levy-firefly"], by_selector["firefly"]
    gain = levy.patients["metrics"]["accuracy"]["value"]
    gain -= plain.patients["metrics"]["accuracy"]["value"]
    draws = np.subtract(levy.patients["accuracy_draws"], plain.patients["accuracy_draws"])
    spread = interval(gain, draws)
    test = [0.04, two_proportion_p(levy.paper, plain.paper), gain, spread.low, spread.high]
    return [
        Listing("Table 8: seconds to select", ("Selector", "Published", "Ours"), times),
        Listing(
            "Lévy firefly against plain firefly",
            ("Published p", "Z-test p, paper's protocol", "Gain on new patients", "Low", "High"),
            [test],
            "Beats are not independent, so trust the 95% interval over patients, not the Z-test.",
        ),
    ]


def paper(budget: Budget) -> Paper:
    cases = _AAMI, _NINE
    return Paper(
        headline=[Experiment("Tables 2 and 4", "IFOA and autoencoder", case) for case in cases],
        others=[experiment for case in cases for experiment in _others(case)],
        memorising={"selector": "none", "patience": 0, "epochs": 30},
        notes=(
            "The paper does not name its nine beat types; the nine commonest are used.",
            "Its headline is the best of four fold counts, and it mentions no split by patient.",
            "Where selectors or rival classifiers are compared, the selection is always used. "
            f"The rivals train on at most {_RIVALS_BEATS:,} beats of a class.",
        ),
        quoted={
            "Manta ray foraging and SVM": 0.9826,
            "Bat-rider optimisation and CNN": 0.9319,
            "Genetic support vector network": 0.9696,
            "Generative adversarial networks": 0.98,
        },
        extras=_extras,
    )
