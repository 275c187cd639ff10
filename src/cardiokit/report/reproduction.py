"""The report of a reproduction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cardiokit.evaluation.metrics import TITLES
from cardiokit.evaluation.reproduction.experiments import ExperimentRuns, Listing, value
from cardiokit.recipes.recipe import SAME_ROWS
from cardiokit.report.page import Figure, Page, Section, Table
from cardiokit.report.plots import line_plot
from cardiokit.report.wording import number

if TYPE_CHECKING:
    from cardiokit.evaluation.reproduction.runner import Reproduction

_SIDE_BY_SIDE = (
    *("Published", "Paper's protocol (leaky)", "New patients"),
    *("Logistic, same features", "Logistic, default features"),
)
_DETAILED = (
    *("accuracy", "balanced_accuracy", "sensitivity", "specificity", "precision", "f1"),
    *("g_measure", "mcc", "roc_auc", "npv", "false_negative_rate", "false_discovery_rate"),
    *("false_omission_rate", "informedness", "markedness", "threat_score", "error_rate"),
)


def side_by_side(title: str, outcomes: Sequence[ExperimentRuns]) -> Table:
    """Each published figure beside ours under both protocols, and two plain models'."""
    rows = [
        [each.experiment.case.name, each.experiment.label, TITLES[metric], *map(number, figures)]
        for each in outcomes
        for metric in each.metrics
        for figures in [each.figures(metric)]
    ]
    caption = "Both logistic regressions are scored on new patients."
    header = ("Data", "Experiment", "Metric", *_SIDE_BY_SIDE)
    return Table(title, header, rows, caption, folded=len(rows) > 40)


def headline(reproduction: Reproduction) -> Table:
    """The paper's main results."""
    return side_by_side("Headline", reproduction.outcomes[: len(reproduction.paper.headline)])


def leak_table(reproduction: Reproduction) -> Table:
    """Each headline under the paper's split, as the leaks are added from left to right."""
    metric = reproduction.paper.headline[0].metric
    metrics = dict.fromkeys([metric, "balanced_accuracy"] if metric == "accuracy" else [metric])
    rows = [
        [experiment.case.name, TITLES[name], *(number(value(run, name)) for run in runs.values())]
        for experiment, runs in reproduction.ladders.items()
        for name in metrics
    ]
    leaks = (*reproduction.recipe.paper.leaks, SAME_ROWS)
    return Table(
        "The leaks, added in turn",
        ("Data", "Metric", "No leak", *(f"+ {leak.name}" for leak in leaks)),
        rows,
        " ".join(f"{leak.name}: {leak.description}." for leak in leaks),
    )


def reproduction_page(reproduction: Reproduction) -> Page:
    """Every section of the report."""
    recipe, paper, source = reproduction.recipe, reproduction.paper, reproduction.provenance
    outcomes, listings = reproduction.outcomes, reproduction.listings
    titles = dict.fromkeys(outcome.experiment.table for outcome in outcomes)
    tables = [side_by_side(t, [o for o in outcomes if o.experiment.table == t]) for t in titles]
    quoted = [[name, number(accuracy)] for name, accuracy in paper.quoted.items()]
    sections = [
        Section(
            "Headline", notes=paper.notes, tables=[headline(reproduction), leak_table(reproduction)]
        ),
        Section(
            "The paper's experiments",
            tables=[
                *tables,
                *(_table(each) for each in listings if not each.is_plot),
                _detail(outcomes),
            ],
            figures=[_figure(each) for each in listings if each.is_plot],
        ),
        Section(
            "Quoted by the paper",
            "These come from other publications, and are not rerun.",
            tables=[Table("Quoted accuracies", ("Method", "Accuracy"), quoted)] if quoted else [],
        ),
        Section(
            "Methods",
            f"{' → '.join(recipe.flow)}. The headline's full reports are in folders beside this.",
            code="cardiokit reproduce {} --budget {budget} --seed {seed}".format(
                recipe.name, **source
            ),
        ),
    ]
    return Page(
        f"Reproduction of {recipe.name}",
        f"{recipe.source}, at the {source['budget']} budget.",
        sections,
    )


def _table(listing: Listing) -> Table:
    rows = [
        [number(c) if c is None or isinstance(c, float) else c for c in row] for row in listing.rows
    ]
    return Table(listing.title, listing.header, rows, listing.caption, folded=len(rows) > 40)


def _figure(listing: Listing) -> Figure:
    names = dict.fromkeys(str(row[0]) for row in listing.rows)
    points = {name: [row[1:] for row in listing.rows if row[0] == name] for name in names}
    curves = {name: tuple(zip(*each, strict=True)) for name, each in points.items()}
    return Figure(listing.title, line_plot(curves, *listing.header[1:]), listing.caption)  # type: ignore[arg-type]


def _detail(outcomes: Sequence[ExperimentRuns]) -> Table:
    def rows() -> Iterator[list[str]]:
        for experiment, _, paper, patients, *_ in outcomes:
            for protocol, run in zip(_SIDE_BY_SIDE[1:3], (paper, patients), strict=True):
                figures = [number(value(run, name)) for name in _DETAILED]
                seconds = number(run["seconds"], ".1f")
                yield [experiment.case.name, experiment.label, protocol, *figures, seconds]

    header = ["Data", "Experiment", "Protocol", *(TITLES[name] for name in _DETAILED), "Seconds"]
    return Table("Every metric of every run", header, list(rows()), folded=True)
