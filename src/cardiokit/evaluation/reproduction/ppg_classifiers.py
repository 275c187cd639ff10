"""The experiments of Palanisamy and Rajaguru (2023)."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial
from itertools import product

from cardiokit.core.cohort import Cohort
from cardiokit.core.options import DataOptions
from cardiokit.evaluation.metrics import TITLES
from cardiokit.evaluation.pulse_statistics import pulse_statistics
from cardiokit.evaluation.reproduction.experiments import (
    Case,
    Experiment,
    ExperimentRuns,
    Listing,
    Paper,
    published,
    published_rows,
)
from cardiokit.recipes.ppg_classifiers import REDUCERS
from cardiokit.recipes.recipe import Budget, Plan

_RECIPE = "ppg-classifiers"
_CASE = Case("liu2022, any arrhythmia", "liu2022", "", DataOptions(task="arrhythmia"))
_WHOLE_GRID = {"reducer": "all", "classifier": "all"}
_ARBITRARY = Case(
    "CapnoBase, coin-toss labels", "capnobase", "", DataOptions(task="coin-toss"), True
)
_HYPERTENSION = Case("PPG-BP, hypertension", "ppg-bp", optional=True)
_BY_PATIENT = "One label a patient"
_METRICS = (
    *("accuracy", "sensitivity", "specificity"),
    *("error_rate", "performance_index", "good_detection_rate"),
)


def _others() -> Iterator[Experiment]:
    yield Experiment("Table 7", "each second alone", _CASE, {"epoch_s": 0})
    yield Experiment(_BY_PATIENT, "Hilbert with harmony search", _HYPERTENSION)
    lengths: dict[str, dict[str, object]] = {
        "each second alone": {"epoch_s": 0},
        "epochs of 30 s": {},
        "epochs of 60 s": {"epoch_s": 60},
        "unbroken segments of 30 s": {"epoch_s": 0, "segment_s": 30},
    }
    for (label, settings), name in product(lengths.items(), ("harmony", "sdc")):
        yield Experiment(
            _BY_PATIENT, f"{name}, {label}", _ARBITRARY, settings | {"classifier": name}
        )
    yield Experiment("Table 7", "the pair chosen inside the folds", _CASE, _WHOLE_GRID)


def _grid_listings(grid: ExperimentRuns) -> Iterator[Listing]:
    figures, errors, times = [], [], []
    orders = {row["classifier"]: row for row in published_rows("ppg-classifiers-orders")}
    for leaky, honest in zip(grid.paper["grid"], grid.patients["grid"], strict=True):
        reducer, classifier = pair = leaky["reducer"], leaky["classifier"]
        theirs, ours = published(_RECIPE, _CASE, " with ".join(pair)), leaky["per_segment"]
        figures += [
            [*pair, TITLES[name], theirs.get(name), ours[name], honest["metrics"][name]]
            for name in _METRICS
        ]
        counts = [round(count) for row in ours["confusion"] for count in row]
        errors.append([*pair, *ours["class_mse"], *counts])
        times.append([*pair, orders[classifier][reducer], leaky["fit_seconds"]])
    names, classes = ("Reducer", "Classifier"), grid.paper["classes"]
    sides = ("Metric", "Published", "Paper's protocol (leaky)", "New patients")
    yield Listing("Tables 6 and 7: every pair", (*names, *sides), figures)
    cells = [f"{truth} called {called}" for truth in classes for called in classes]
    header = (*names, *(f"MSE, {name}" for name in classes), *cells)
    yield Listing("Tables 3 and 5, under the paper's protocol (leaky)", header, errors)
    yield Listing("Table 9: cost", (*names, "Published order", "Our seconds to fit"), times)


def _extras(budget: Budget, outcomes: Sequence[ExperimentRuns], cohort: Cohort) -> list[Listing]:
    classes = pulse_statistics(cohort, Plan(outcomes[0].paper["settings"], "ppg", budget))
    header = ("Reducer", "Class", "Mean", "Variance", "Skewness", "Kurtosis", "Sample entropy")
    rows = [astuple(each)[:-2] for each in classes]
    plots = [
        Listing(
            f"Normal probability plot: {reducer}",
            ("Class", "Normal quantile", "Ordered value"),
            [
                (each.label, *point)
                for each in classes
                if each.reducer == reducer
                for point in zip(each.normal_quantiles, each.ordered_values, strict=True)
            ],
            is_plot=True,
        )
        for reducer in REDUCERS
    ]
    table = Listing("Table 1: the reduced segments", (*header, "PCC", "CCA"), rows)
    return [table, *plots, *_grid_listings(outcomes[-1])]


def paper(budget: Budget) -> Paper:
    return Paper(
        headline=[Experiment("Table 7", "Hilbert with harmony search", _CASE)],
        others=list(_others()),
        memorising={"classifier": "sdc"},
        notes=(
            "The paper's labels are not public: its data, CapnoBase, hold no cardiovascular "
            "diagnosis. These runs tell arrhythmia from sinus rhythm in liu2022 instead, so they "
            "test the method and cannot confirm the published figures.",
            "The paper gives each patient one label, and splits a patient's signal among the "
            "folds. The coin-toss labels show what that scores when there is nothing to learn. "
            "In the grid, each fold fits its own swarm reducers under both protocols.",
            "Table 7's accuracy equals 100 minus half the error rate, so a coin would score 75%.",
        ),
        quoted={
            "Soltane et al. (2004)": 0.947,
            "Hosseini et al. (2015)": 0.815,
            "Shobita et al. (2016)": 0.825,
            "Prabhakar et al. (2017)": 0.9897,
            "Miao and Miao (2018)": 0.8367,
            "Hao et al. (2018)": 0.9444,
            "Divya et al. (2019)": 0.9788,
            "Prabhakar et al. (2020)": 0.9505,
            "Liu et al. (2022)": 0.85,
            "Ihsan et al. (2022)": 0.944,
            "Al Fahoum et al. (2023)": 0.9444,
            "Rajaguru et al. (2023)": 0.6585,
        },
        extras=partial(_extras, budget),
    )
