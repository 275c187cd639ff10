"""The report's account of the patients."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.evaluation.results import Evaluation
from cardiokit.report.page import Section, Table

_MOST_COLUMNS, _MOST_CLASSES, _MOST_LEVELS = 300, 8, 8


def cohort_section(evaluation: Evaluation) -> Section:
    """The flow of patients, their characteristics, and missing cells."""
    cohorts = {"Cohort": evaluation.training}
    if evaluation.results[0].protocol == "test":
        cohorts = {
            "Training cohort": evaluation.training,
            "Test cohort": evaluation.results[0].cohort,
        }
    tables = [_flow(evaluation, cohorts)]
    for title, cohort in cohorts.items():
        tables.append(_characteristics(title, cohort))
    return Section("Patients", tables=tables)


def _flow(evaluation: Evaluation, cohorts: dict[str, Cohort]) -> Table:
    rows = []
    for title, cohort in cohorts.items():
        if cohort.n_left_out:
            rows.append([f"{title}: read", f"{len(cohort) + cohort.n_left_out:,}", ""])
            rows.append([f"{title}: left out (see the findings)", f"{cohort.n_left_out:,}", ""])
        rows.append([f"{title}: used", f"{len(cohort):,}", f"{len(set(cohort.patients)):,}"])
    for result in evaluation.results:
        removed = np.mean([trace.n_removed for trace in result.traces])
        added = np.mean([trace.n_synthetic for trace in result.traces])
        for amount, what in ((removed, "removed from"), (added, "synthesised for")):
            if amount:
                rows.append([f"{result.label}: {what} a training fold", f"{amount:,.0f}", ""])
        counts = (len(np.unique(each)) for each in (result.scored.sample, result.scored.patient))
        rows.append([f"{result.label}: scored", *(f"{count:,}" for count in counts)])
    return Table("Flow of patients", ("Stage", "Samples", "Patients"), rows)


def _characteristics(title: str, cohort: Cohort) -> Table:
    labels = np.asarray(cohort.labels)
    classes = pd.Series(labels).value_counts().index[:_MOST_CLASSES].sort_values()
    masks = [np.ones(len(cohort), dtype=bool), *(labels == name for name in classes)]
    rows = [
        ["Samples", *(f"{mask.sum():,}" for mask in masks), ""],
        ["Patients", *(f"{len(set(cohort.patients[mask])):,}" for mask in masks), ""],
    ]
    described = (
        cohort.features.iloc[:, :_MOST_COLUMNS] if cohort.kind == "table" else pd.DataFrame()
    )
    columns = [cells for _, cells in described.items()]
    if cohort.sites is not None:
        columns.insert(0, pd.Series(cohort.sites, name="Site"))
    for cells in columns:
        missing = f"{cells.isna().sum():,} ({cells.isna().mean():.0%})" if cells.hasnans else "0"
        for name, summaries in _summaries(cells, masks):
            rows.append([name, *summaries, missing])
            missing = ""
    return Table(
        f"{title} and missing cells",
        ["", "All", *(f"{cohort.task}: {name}" for name in classes), "Missing"],
        rows,
        "Median (quartiles), or count (share of the observed cells).",
        folded=len(rows) > 45,
    )


def _summaries(cells: pd.Series, masks: list[np.ndarray]) -> Iterator[tuple[str, list[str]]]:
    values, present = cells.to_numpy(), cells.notna().to_numpy()
    parts = [values[mask & present] for mask in masks]
    numeric = cells.dtype == np.float64
    if numeric and cells.nunique() > 4:
        quartiles = (
            np.quantile(part if len(part) else np.nan, [0.5, 0.25, 0.75]) for part in parts
        )
        yield str(cells.name), ["{:.5g} ({:.5g} to {:.5g})".format(*each) for each in quartiles]
        return
    levels = cells.value_counts().index[:_MOST_LEVELS].sort_values()
    for level in levels[1:] if len(levels) == 2 else levels:
        counts = [
            f"{(p == level).sum():,} ({(p == level).sum() / max(len(p), 1):.0%})" for p in parts
        ]
        yield f"{cells.name} = {format(level, 'g') if numeric else level}", counts
