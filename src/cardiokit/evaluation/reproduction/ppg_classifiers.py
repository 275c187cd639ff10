"""The experiments of Palanisamy and Rajaguru (2023)."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial

from cardiokit.core.cohort import Cohort
from cardiokit.core.options import DataOptions
from cardiokit.evaluation.pulse_statistics import pulse_statistics
from cardiokit.evaluation.reproduction.experiments import (
    Case,
    Experiment,
    ExperimentRuns,
    Listing,
    Paper,
)
from cardiokit.recipes.ppg_classifiers import CLASSIFIERS, REDUCERS
from cardiokit.recipes.recipe import Budget, Plan

_CASE = Case("liu2022, any arrhythmia", "liu2022", "", DataOptions(task="arrhythmia"))
_WHOLE_GRID = {"reducer": "all", "classifier": "all"}
# Table 7's accuracies in percent: a row for each classifier, a column for each reducer.
_PUBLISHED = (
    (81.11, 84.265, 87.45, 80.36, 86.655),
    (83.335, 82.225, 86.95, 89.715, 88.35),
    (77.38, 83.575, 84.015, 80.065, 79.035),
    (90.66, 86.79, 88.935, 92.19, 95.12),
    (87.83, 89.845, 80.21, 90.63, 81.63),
    (80.39, 94.145, 81.74, 78.275, 91.7),
    (98.31, 97.79, 91.805, 96.095, 95.315),
    (95.445, 88.38, 95.575, 89.0, 93.76),
    (83.525, 79.22, 81.14, 82.84, 78.7),
    (89.26, 84.765, 85.025, 86.09, 87.275),
    (93.23, 92.125, 84.115, 94.99, 83.615),
    (83.095, 92.585, 82.675, 89.85, 82.215),
)
_DETAILS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "error_rate": "Error rate",
    "performance_index": "PI",
    "good_detection_rate": "GDR",
}


def _grid_listings(grid: ExperimentRuns) -> Iterator[Listing]:
    accuracies, details = [], []
    for leaky, honest in zip(grid.paper["grid"], grid.patients["grid"], strict=True):
        reducer, classifier = pair = leaky["reducer"], leaky["classifier"]
        published = _PUBLISHED[list(CLASSIFIERS).index(classifier)][REDUCERS.index(reducer)] / 100
        ours = (leaky["per_segment"], honest["per_segment"], honest["metrics"])
        accuracies.append([*pair, published, *(each["accuracy"] for each in ours)])
        figures = leaky["per_segment"]
        counts = [round(count) for row in figures["confusion"] for count in row]
        scores = [*(figures[name] for name in _DETAILS), *figures["class_mse"]]
        details.append([*pair, *scores, *counts, leaky["fit_seconds"]])
    names, classes = ("Reducer", "Classifier"), grid.paper["classes"]
    sides = ("Paper's protocol (leaky)", "New patients, by segment", "New patients, by recording")
    yield Listing("Table 7: accuracy of every pair", (*names, "Published", *sides), accuracies)
    errors = [f"MSE, {name}" for name in classes]
    cells = [f"{truth} called {called}" for truth in classes for called in classes]
    header = (*names, *_DETAILS.values(), *errors, *cells, "Seconds to fit")
    yield Listing("Tables 3, 5, 6 and 9, under the paper's protocol (leaky)", header, details)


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
        headline=[Experiment("Table 7", "Hilbert with harmony search", _CASE, {}, 0.9831)],
        others=[Experiment("Table 7", "the pair chosen inside the folds", _CASE, _WHOLE_GRID)],
        notes=(
            "The paper's labels are not public: its data, CapnoBase, hold no cardiovascular "
            "diagnosis. These runs tell arrhythmia from sinus rhythm in liu2022 instead, so they "
            "test the method and cannot confirm the published figures.",
            "The paper's protocol splits a recording's one-second segments among the folds; new "
            "patients are scored by whole recording. "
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
