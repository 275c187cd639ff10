"""Deciding which rows of a table belong to one patient."""

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.io.cohorts.table_columns import may_be_patient
from cardiokit.io.tables.cells import as_labels, lines

#: Past this share of rows with a twin by chance alone, identical rows are taken for strangers.
_MOST_CHANCE_TWINS = 0.1
#: Patients that no column names get this prefix and the number of their first row.
UNNAMED = "row "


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


def patients_from_rows(features: pd.DataFrame) -> tuple[Texts, Finding]:
    """Without a patient column: identical rows are one patient, unless that could be chance."""
    pattern = row_patterns(features)
    first = np.unique(pattern, return_index=True)[1]
    rows = features.index.to_numpy()
    if len(first) == len(rows):
        assumed = "no two rows are identical, so each row is taken as one patient"
    elif too_coarse(features):
        assumed = "the columns are so coarse that strangers coincide, so each row is one patient"
    else:
        rows = rows[first][pattern]
        assumed = (
            f"identical rows are taken as one patient ({len(rows):,} rows, {len(first):,} patients)"
        )
    message = f"No patient column was found; {assumed}. Use --group to name one."
    return np.char.add(UNNAMED, rows.astype(f"U{len(str(rows.max()))}")), Finding(
        "patients", message
    )
