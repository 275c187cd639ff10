"""From a table to a cohort: giving each column its role."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.core.table import Table
from cardiokit.io.cohorts.labels import read_labels
from cardiokit.io.cohorts.table_columns import conform, is_id, named_as_id, typed, words
from cardiokit.io.cohorts.table_patients import complete, patient_column, patients_from_rows
from cardiokit.io.tables.cells import find_column, lines, match_column

_LIKELY_TARGET = re.compile(r"target|label|class|outcome|diagnos|disease|chd|cardio|^num$|^y$")


def table_cohort(
    table: Table, options: DataOptions, numeric: Mapping[str, bool] | None = None
) -> Cohort:
    """The labelled cohort. An outside test set is given the training set's `numeric` columns."""
    cells, findings = table.cells, list(table.findings)
    target = _target(table, options)
    group = options.group and find_column(cells, options.group, "patient column")
    if site := options.site or table.site:  # an outside set may be one hospital, and not say so
        site = match_column(cells, site) if numeric else find_column(cells, site, "site column")
    if target in (site, group):
        raise CardiokitError(f"'{target}' cannot be the target and also the patient or site.")
    dropped = [] if numeric else [find_column(cells, name) for name in options.drop]

    labels = read_labels(cells[target])
    if labels.isna().all():
        raise CardiokitError(f"The target '{target}' is empty. Choose another with --target.")
    if labels.isna().any():
        message = f"Left out for having no '{target}': {lines(cells.index[labels.isna()])}."
        findings.append(Finding("unlabelled_rows", message))
        cells, labels = cells[labels.notna()], labels.dropna()

    free = [name for name in cells if name not in (target, site, group)]
    id_names = [name for name in free if name not in (numeric or ()) and is_id(cells[name])]
    if numeric is None:
        wanted = [name for name in free if name not in id_names and name not in dropped]
        features, unused = _features(cells[wanted])
        unused |= dict.fromkeys(id_names, "an ID or row number")
        if unused:
            reasons = listing(f"{name} ({reason})" for name, reason in unused.items())
            findings.append(Finding("unused_columns", f"Not used as features: {reasons}."))
    else:
        features = conform(cells, numeric, table.name)

    group = group or patient_column(cells[id_names])
    if group is None:
        patients, assumption = patients_from_rows(features)
    else:
        patients = complete(cells[group], "patient")
        assumption = Finding("patients", f"Rows with the same '{group}' are one patient.")
    return Cohort(
        name=table.name,
        kind="table",
        samples=features,
        ids=_ids(cells, {group, *id_names}),
        patients=patients,
        labels=labels.to_numpy(dtype=str),
        sites=complete(cells[site], "site") if site else None,
        task=target,
        positive=table.positive if target == table.target else None,
        covariates=cells[[name for name in cells if name not in features and name != target]],
        findings=(*findings, assumption),
        n_left_out=len(table.cells) - len(cells),
    )


def unlabelled_cohort(
    table: Table, numeric: Mapping[str, bool], id_names: Collection[str]
) -> Cohort:
    """Every row, to be predicted. `id_names` are the ID columns that training had."""
    cells = table.cells
    features = conform(cells, numeric, table.name)
    kept = {match_column(cells, name) for name in id_names}
    kept |= {name for name in cells if match_column(numeric, name) is None and is_id(cells[name])}
    ids = _ids(cells, kept | set(filter(named_as_id, cells)) - set(numeric))
    return Cohort(table.name, "table", features, ids, cells.index.to_numpy().astype(str))


def _target(table: Table, options: DataOptions) -> str:
    if name := options.target or table.target:
        return find_column(table.cells, name, "target column")
    likely = [name for name in table.cells if _LIKELY_TARGET.search(words(name))]
    raise CardiokitError(
        f"Name the column to predict with --target, perhaps '{[*table.cells, *likely][-1]}'. "
        f"{table.name} has: {listing(table.cells, 40)}."
    )


def _features(cells: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """The usable columns, typed, and the reason against each of the others."""
    columns = {str(name): typed(cells[name]) for name in cells}
    unused = {name: column for name, column in columns.items() if isinstance(column, str)}
    if len(unused) == len(columns):
        raise CardiokitError(
            "No column is left to predict from once the target, IDs, dates, free text and dropped "
            "columns are set aside. Add measurements, or drop fewer columns."
        )
    return pd.DataFrame({name: columns[name] for name in columns if name not in unused}), unused


def _ids(cells: pd.DataFrame, names: Collection[str | None]) -> pd.DataFrame:
    ids = cells[[name for name in cells if name in names]]
    return ids if len(ids.columns) else cells.index.to_frame(name="row")
