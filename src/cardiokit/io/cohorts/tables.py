"""From a table to a cohort: giving each column its role."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cardiokit.core import limits
from cardiokit.core.arrays import Bools
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.core.table import Reading, Table
from cardiokit.io.cohorts.labels import choose_positive, read_labels
from cardiokit.io.cohorts.likeness import ordered_codes
from cardiokit.io.cohorts.table_columns import is_id, named_as_id, words
from cardiokit.io.cohorts.table_features import ColumnReader, conform
from cardiokit.io.cohorts.table_keys import is_code, same_groups
from cardiokit.io.cohorts.table_patients import Patients, complete, find_patients, named_patients
from cardiokit.io.cohorts.table_times import is_date, is_follow_up
from cardiokit.io.tables.cells import as_text, find_column, lines, match_column
from cardiokit.io.tables.missing_codes import split_missing, without_missing
from cardiokit.io.tables.quantities import plain_numbers, read_quantities, usual_mark

_AN_ID, _FOLLOW_UP, _DROPPED = "an ID or row number", "follow-up time", "dropped"
_LIKELY_TARGET = re.compile(r"target|label|class|outcome|diagnos|disease|chd|cardio|^num$|^y$")


class _Columns(NamedTuple):
    """The columns that have no given role."""

    features: dict[str, pd.Series]
    unused: dict[str, str]  # the reason against each of the others
    keys: dict[str, pd.Series]  # those that could name the patient, as floats or text

    @property
    def ids(self) -> list[str]:
        return [name for name, reason in self.unused.items() if reason == _AN_ID]


def table_cohort(table: Table, options: DataOptions, learnt: Reading | None = None) -> Cohort:
    """Give each column its role.

    Parameters
    ----------
    table : the cells as typed
    options : the roles and readings that the user gave
    learnt : for an outside test set, how the training set was read

    Returns
    -------
    The rows that have a label.
    """
    cells, findings, reader = table.cells, list(table.findings), ColumnReader(usual_mark(table))
    target = _target(table, options)
    group = options.group and find_column(cells, options.group, "patient column")
    if learnt and learnt.key and not group and (match := match_column(cells, learnt.key)):
        group = None if as_text(cells[match]).hasnans else match
    if site := options.site or table.site:  # an outside set may be one hospital, and not say so
        site = match_column(cells, site) if learnt else find_column(cells, site, "site column")
    if target in (site, group):
        raise CardiokitError(f"'{target}' cannot be the target and also the patient or site.")
    labels = _labels(cells[target], options, reader.usual)
    if labels.isna().any():
        message = f"Left out for having no '{target}': {lines(cells.index[labels.isna()])}."
        findings.append(Finding("unlabelled_rows", message))
        cells, labels = cells[labels.notna()], labels.dropna()
    positive = table.positive if target == table.target else None
    table, n_read = replace(table, cells=cells), len(table.cells)

    free = {str(name): each for name, each in cells.items() if name not in (target, site, group)}
    if learnt is None:
        columns = _sort_columns(table, free, options, reader, _cases(labels, options, positive))
        findings += reader.findings()
    else:
        conformed, notes = conform(table, learnt)
        columns = _beside(conformed, free, reader.usual)
        findings += notes
    features = _frame(columns.features)
    if group:
        patients = named_patients(cells[group])
    else:
        patients = find_patients(cells[columns.ids], columns.keys, features, labels)
    if learnt is None:
        if keys := _keys_among(columns, patients):
            columns.unused.update(dict.fromkeys(keys, _AN_ID))
            features = _frame({k: v for k, v in columns.features.items() if k not in keys})
        findings += _unused_findings(columns.unused)
    ids = _ids(cells, {patients.key, *columns.ids})
    rest = cells[[name for name in cells if name not in features and name != target]]
    return Cohort(
        name=table.name,
        kind="table",
        samples=features,
        ids=ids,
        patients=patients.names,
        labels=labels.to_numpy(dtype=str),
        sites=complete(cells[site], "site") if site else None,
        task=target,
        positive=positive,
        covariates=plain_numbers(rest, reader.usual, strict=False),
        findings=(*findings, *patients.findings),
        n_left_out=n_read - len(cells),
        reading=learnt or _reading(features, options, reader, patients.key),
    )


def unlabelled_cohort(table: Table, learnt: Reading, id_names: Collection[str]) -> Cohort:
    """Prepare a table to be predicted.

    Parameters
    ----------
    table : the cells as typed
    learnt : how the training table was read
    id_names : the ID columns that training had

    Returns
    -------
    Every row.
    """
    cells = table.cells
    features, findings = conform(table, learnt)
    columns = {str(name): each for name, each in cells.items()}
    kept = {match_column(cells, name) for name in id_names}
    kept |= {*_beside(features, columns, usual_mark(table)).ids}
    ids = _ids(cells, kept | set(filter(named_as_id, cells)) - set(features))
    rows = cells.index.to_numpy().astype(str)
    return Cohort(table.name, "table", features, ids, rows, findings=(*table.findings, *findings))


def check_missing(cells: pd.DataFrame, missing: Collection[str]) -> None:
    """Stop if an entry of `missing` is for a column that the `cells` lack."""
    for column, _ in map(split_missing, missing):
        if column is not None:
            find_column(cells, column, "column for --missing called")


def _target(table: Table, options: DataOptions) -> str:
    if name := options.target or table.target:
        return find_column(table.cells, name, "target column")
    likely = [name for name in table.cells if _LIKELY_TARGET.search(words(name))]
    raise CardiokitError(
        f"Name the column to predict with --target, perhaps '{[*table.cells, *likely][-1]}'. "
        f"{table.name} has: {listing(table.cells, 40)}."
    )


def _labels(cells: pd.Series, options: DataOptions, usual: str | None) -> pd.Series:
    """A value given with --missing is no label either, unless it is one of only two."""
    cells = plain_numbers(cells.to_frame(), usual).iloc[:, 0]
    kept = without_missing(cells, options.missing, usual)
    labels = read_labels(kept if as_text(kept).nunique() > 1 else cells)
    if labels.isna().all():
        raise CardiokitError(f"The target '{cells.name}' is empty. Choose another with --target.")
    return labels


def _cases(labels: pd.Series, options: DataOptions, known: str | None) -> Bools | None:
    try:
        merged, positive = choose_positive(labels.to_numpy(dtype=str), options.positive or known)
    except CardiokitError:  # raised again once the table's own faults have been reported
        return None
    return None if positive is None else merged == positive


def _sort_columns(
    table: Table,
    free: Mapping[str, pd.Series],
    options: DataOptions,
    reader: ColumnReader,
    cases: Bools | None,
) -> _Columns:
    """Type the features, and set the other columns aside."""
    check_missing(table.cells, options.missing)
    dropped = {find_column(table.cells, name) for name in options.drop}
    nominal = {find_column(table.cells, name) for name in options.categorical}
    nominal |= set(table.categorical)
    free = {
        name: without_missing(each, options.missing, reader.usual) for name, each in free.items()
    }
    kept = reader.split_pressures({k: v for k, v in free.items() if k not in dropped})
    columns = _Columns({}, {}, {})
    for name, cells in (kept | {k: v for k, v in free.items() if k in dropped}).items():
        if name in nominal and name not in dropped and (text := reader.categories(cells)).count():
            limits.CATEGORIES.check(text.nunique(), f"The column '{name}'")
            columns.features[name] = text
            continue
        read = read_quantities(cells, reader.usual)
        if is_id(cells, read):
            typed: pd.Series | str = _AN_ID
        elif name in dropped:
            typed = _DROPPED
        elif not read.other.any() and is_date(name, read.values):
            typed = "dates"
        elif not read.other.any() and is_follow_up(name, read.values, cases):
            typed = _FOLLOW_UP
        else:
            typed = reader.typed(cells, read)
        if isinstance(typed, str):
            columns.unused[name] = typed
            plain = not read.other.any() and np.isnan(read.values[~read.bare]).all()
            exact = plain and not (np.abs(read.values) > 2**53).any()
            if typed != _FOLLOW_UP:
                columns.keys[name] = (
                    pd.Series(read.values, cells.index) if exact else as_text(cells)
                )
        else:
            columns.features[name] = columns.keys[name] = typed
    return columns


def _beside(features: pd.DataFrame, free: Mapping[str, pd.Series], usual: str | None) -> _Columns:
    """The columns of a table whose features are settled."""
    rest = {name: cells for name, cells in free.items() if match_column(features, name) is None}
    ids = [name for name, cells in rest.items() if is_id(cells, read_quantities(cells, usual))]
    return _Columns(dict(features.items()), dict.fromkeys(ids, _AN_ID), {k: rest[k] for k in ids})


def _frame(features: Mapping[str, pd.Series]) -> pd.DataFrame:
    if not features:
        raise CardiokitError(
            "No column is left to predict from once the target, IDs, dates, free text and dropped "
            "columns are set aside. Add measurements, or drop fewer columns."
        )
    return pd.DataFrame(features)


def _keys_among(columns: _Columns, patients: Patients) -> list[str]:
    """The patient's key, and any other code that names the same people."""
    if patients.key is None:
        return []
    people = pd.factorize(patients.names)[0]
    repeated = limits.CATEGORIES.most < people.max() < len(people) - 1
    return [
        name
        for name, cells in columns.keys.items()
        if name == patients.key
        or (repeated and is_code(cells) and same_groups(people, ordered_codes(cells, sort=False)))
    ]


def _unused_findings(unused: Mapping[str, str]) -> list[Finding]:
    findings = []
    if times := [f"'{name}'" for name, reason in unused.items() if reason == _FOLLOW_UP]:
        message = (
            f"Left out as follow-up time: {listing(times)}. It ends with the outcome, so it gives "
            "that away and is unknown for a new patient. If it was measured at the visit, give it "
            "a name that says so, such as exercise_time."
        )
        findings.append(Finding("time_leak", message))
    if reasons := [f"{name} ({why})" for name, why in unused.items() if why != _DROPPED]:
        findings.append(Finding("unused_columns", f"Not used as features: {listing(reasons)}."))
    return findings


def _reading(
    features: pd.DataFrame, options: DataOptions, reader: ColumnReader, key: str | None
) -> Reading:
    numbers = features.select_dtypes("number")
    return Reading(
        columns=tuple(features),
        ranges=dict(zip(numbers, zip(numbers.min(), numbers.max(), strict=True), strict=True)),
        categories={k: tuple(features[k].dropna().unique()) for k in features if k not in numbers},
        sheet=options.sheet,
        missing=options.missing,
        units=reader.units,
        codes=reader.codes,
        key=key,
    )


def _ids(cells: pd.DataFrame, names: Collection[str | None]) -> pd.DataFrame:
    ids = cells[[name for name in cells if name in names]]
    return ids if len(ids.columns) else cells.index.to_frame(name="row")
