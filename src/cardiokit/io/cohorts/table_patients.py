"""Deciding which rows of a table belong to one patient."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.io.cohorts.likeness import MOST_WITNESSES, Witnesses
from cardiokit.io.cohorts.table_columns import may_be_patient, may_name_a_stay, names_a_person
from cardiokit.io.cohorts.table_keys import find_key
from cardiokit.io.cohorts.table_repeats import linked_groups, links_within, repeat_visits
from cardiokit.io.tables.cells import as_labels, lines

#: Past this share of rows with a twin by chance alone, identical rows are taken for strangers.
_MOST_CHANCE_TWINS = 0.1
#: Patients that no column names get this prefix and a number, which counts the data rows only:
#: the folds follow these names, and must not change with a title or an empty line.
UNNAMED = "unnamed "


class Patients(NamedTuple):
    """Each row's patient, the column that says so, and findings on how that was decided."""

    names: Texts
    key: str | None
    findings: tuple[Finding, ...]


def named_patients(cells: pd.Series) -> Patients:
    """The patients that the column of `cells` names."""
    message = f"Rows with the same '{cells.name}' are one patient."
    return Patients(complete(cells, "patient"), str(cells.name), (Finding("patients", message),))


def find_patients(
    ids: pd.DataFrame,
    candidates: Mapping[str, pd.Series],
    features: pd.DataFrame,
    labels: pd.Series,
) -> Patients:
    """Decide which rows are one patient's, where the user has not said.

    Parameters
    ----------
    ids : the columns that are identifiers by their name or look, as typed
    candidates : every column that could be the patient's key, as floats or text
    features, labels : what a model would be given

    Returns
    -------
    The patients by an ID that repeats, else by a column that behaves like one, else by their rows.
    """
    named, label = patient_column(ids), str(labels.name)
    witnesses = Witnesses.of({**dict(islice(features.items(), MOST_WITNESSES)), label: labels})
    if named is None or not names_a_person(named):
        key = find_key(candidates, witnesses, label)
    elif may_name_a_stay(named):
        key = _wider_key(ids[named], candidates, witnesses, label)
    else:
        key = None
    if key is None or key == named:
        return (
            named_patients(ids[named]) if named else _patients_from_rows(features, witnesses, label)
        )
    names = as_labels(candidates[key])
    message = (
        f"'{key}' behaves like a patient's ID: other columns hold still within its "
        f"{names.nunique():,} groups of rows. Each group is taken as one patient, and '{key}' is "
        "no feature. Confirm that with --group, or name the right column."
    )
    if names.hasnans:
        message += (
            f" It is empty in {lines(names.index[names.isna()])}, each taken as a new patient."
        )
    own = _unnamed(np.arange(len(names)))
    assumed = Finding("patients", f"Rows with the same '{key}' are one patient.")
    filled = np.where(names.isna(), own, names.fillna("").to_numpy(dtype=str))
    return Patients(filled, key, (Finding("patient_key", message), assumed))


def patient_column(ids: pd.DataFrame) -> str | None:
    """The one ID column whose values repeat."""
    candidates = [str(name) for name in ids if may_be_patient(ids[name])]
    if len(candidates) > 1:
        raise CardiokitError(
            f"Several ID columns repeat ({listing(candidates)}), so the patient is ambiguous. "
            "Name the patient's column with --group."
        )
    return candidates[0] if candidates else None


def complete(cells: pd.Series, role: str) -> Texts:
    """A column that every row must fill."""
    values = as_labels(cells)
    if values.isna().any():
        raise CardiokitError(
            f"The {role} column '{cells.name}' is empty in {lines(cells.index[values.isna()])}. "
            "Fill it in, or remove those rows."
        )
    return values.to_numpy(dtype=str)


def row_patterns(features: pd.DataFrame) -> Ints:
    """One number per distinct row, counting up in order of first appearance."""
    return pd.factorize(pd.util.hash_pandas_object(features, index=False))[0]


def log_chances(features: pd.DataFrame) -> Floats:
    """For each cell, the log of the share of its column that has the same value."""
    codes = (pd.factorize(features[name], use_na_sentinel=False)[0] for name in features)
    return np.column_stack([np.log(np.bincount(each) / len(each))[each] for each in codes])


def too_coarse(features: pd.DataFrame) -> bool:
    """Whether strangers would often have identical rows, were the columns independent."""
    log_chance = log_chances(features).sum(axis=1)
    return bool(-np.expm1(-len(features) * np.exp(log_chance)).mean() > _MOST_CHANCE_TWINS)


def _wider_key(
    stays: pd.Series, candidates: Mapping[str, pd.Series], witnesses: Witnesses, label: str
) -> str | None:
    """The key that joins several `stays`, each of which has rows of its own."""
    first = ~stays.duplicated().to_numpy()
    once = {name: cells[first] for name, cells in candidates.items()}
    key = find_key(once, witnesses._replace(ranks=witnesses.ranks[first]), label)
    return key if key and candidates[key].groupby(stays).nunique().max() == 1 else None


def _patients_from_rows(features: pd.DataFrame, witnesses: Witnesses, label: str) -> Patients:
    """Identical rows are one patient unless that could be chance, and so are repeat visits."""
    pattern, n_rows = row_patterns(features), len(features)
    first = np.unique(pattern, return_index=True)[1]
    links, findings = links_within(pattern), []
    if not len(links):
        assumed = "no two rows are identical, so each row is taken as one patient"
    elif too_coarse(features):
        assumed = "the columns are so coarse that strangers coincide, so each row is one patient"
        links = links[:0]
    else:
        assumed = (
            f"identical rows are taken as one patient ({n_rows:,} rows, {len(first):,} patients)"
        )
    visits = first[repeat_visits(witnesses._replace(ranks=witnesses.ranks[first]), label)]
    patient = linked_groups(np.vstack([links, visits]), n_rows)
    if len(visits):
        assumed = (
            f"rows that look like one person's are kept together ({len(set(patient)):,} groups)"
        )
        n_linked = np.sum(np.bincount(patient)[patient] > 1)
        example = lines(features.index[patient == patient[visits[0, 0]]], 4)
        message = (
            f"The table seems to hold repeat visits with no patient ID: {n_linked:,} "
            f"rows are too like others to be different people (such as {example}). They stay on "
            "one side of every split, but some may be missed: add the ID, and name it with --group."
        )
        findings.append(Finding("repeat_visits", message))
    message = f"No patient column was found; {assumed}. Use --group to name one."
    return Patients(_unnamed(patient), None, (*findings, Finding("patients", message)))


def _unnamed(first_rows: Ints) -> Texts:
    return np.char.add(UNNAMED, (first_rows + 1).astype(f"U{len(str(len(first_rows)))}"))
