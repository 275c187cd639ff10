"""Rows that are copies, or nearly copies, of each other."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import listing
from cardiokit.core.findings import Finding
from cardiokit.io.cohorts.table_patients import log_chances, row_patterns, too_coarse

#: A likeness counts if independent columns would give the table fewer such pairs than this.
#: It is small because real columns are correlated.
_CHANCE_PAIRS = 1e-4
_MOST_DIMENSIONS = 8


def identical_rows(cohort: Cohort, features: pd.DataFrame) -> list[Finding]:
    """Rows whose features all repeat an earlier row's."""
    pattern = row_patterns(features)
    original = np.unique(pattern, return_index=True)[1][pattern]
    copies = np.flatnonzero(original != np.arange(len(original)))
    if not len(copies) or too_coarse(features):
        return []
    labels, pairs = np.asarray(cohort.labels), np.column_stack([original[copies], copies])
    message = f"{len(copies):,} row(s) duplicate an earlier row ({_named(features, pairs)})."
    if n_conflicts := np.sum(labels[copies] != labels[original[copies]]):
        message += f" {n_conflicts:,} of them have another label."
    if (cohort.patients[copies] == cohort.patients[original[copies]]).all():
        message += " They stay on one side of every split, but count twice: remove the copies."
    else:
        message += " Some have different patient IDs: remove the copies, or correct the IDs."
    return [Finding("duplicates", message)]


def near_duplicates(cohort: Cohort) -> list[Finding]:
    """Different patients' rows that differ in one cell, or by tiny amounts."""
    features = cohort.features
    distinct = np.unique(row_patterns(features), return_index=True)[1]
    features, patients = features.iloc[distinct], cohort.patients[distinct]
    pairs = np.unique(np.vstack([_one_cell_apart(features), _barely_apart(features)]), axis=0)
    pairs = pairs[patients[pairs[:, 0]] != patients[pairs[:, 1]]]
    if not len(pairs):
        return []
    message = (
        f"{len(pairs):,} pair(s) of rows are near-duplicates, too alike to be different people "
        f"({_named(features, pairs)}). Remove one of each, or give both one ID with --group."
    )
    return [Finding("near_duplicates", message)]


def _named(features: pd.DataFrame, pairs: Ints) -> str:
    rows = features.index.to_numpy()[pairs[:5]]
    return "rows " + listing(f"{a} and {b}" for a, b in rows) + (", ..." if len(pairs) > 5 else "")


def _one_cell_apart(features: pd.DataFrame) -> Ints:
    """Hash each row without each column in turn."""
    chances = np.where(features.isna(), 0, log_chances(features))  # shared gaps prove nothing
    rng = np.random.default_rng(0)
    codes = np.column_stack([pd.factorize(features[name])[0] + 2 for name in features])
    hashes = pd.util.hash_array(codes.ravel()).reshape(codes.shape)
    hashes *= rng.integers(2**62, size=codes.shape[1], dtype=np.uint64) * 2 + 1
    whole, chance = hashes.sum(axis=1), chances.sum(axis=1)
    pairs = [np.empty((0, 2), dtype=int)]
    for j in range(codes.shape[1]):
        rest = pd.factorize(whole - hashes[:, j])[0]
        first = np.unique(rest, return_index=True)[1][rest]
        unlikely = np.exp(chance - chances[:, j]) * len(rest) ** 2 < _CHANCE_PAIRS
        later = np.flatnonzero((first != np.arange(len(rest))) & unlikely)
        pairs.append(np.column_stack([first[later], later]))
    return np.vstack(pairs)


def _barely_apart(features: pd.DataFrame) -> Ints:
    """Rows far closer to each other than to any third row, in the measured columns."""
    numbers = features.select_dtypes("number")
    measured = numbers.loc[:, (numbers.nunique() > 20) & (numbers.isna().mean() < 0.1)]
    complete = np.flatnonzero(measured.notna().all(axis=1))
    if measured.shape[1] < 4 or len(complete) < 20:
        return np.empty((0, 2), dtype=int)
    points = _spread_evenly(measured.iloc[complete].to_numpy())
    distances, nearest = KDTree(points).query(points, k=4)
    # Among strangers, the ratio of the two distances is below r with chance r ** dimensions.
    most = min(0.2, (100 * _CHANCE_PAIRS / len(points)) ** (1 / points.shape[1]))
    close = np.flatnonzero((distances[:, 1] < most * distances[:, 3]) & (distances[:, 1] > 0))
    pairs = np.sort(complete[np.column_stack([close, nearest[close, 1]])], axis=1)
    codes = features.drop(columns=numbers.columns[numbers.nunique() > 20]).astype("str").fillna("")
    same_codes = codes.iloc[pairs[:, 0]].to_numpy() == codes.iloc[pairs[:, 1]].to_numpy()
    # Rounded values tie far more often than that chance allows, so one differing cell is too few.
    differing = measured.to_numpy()[pairs[:, 0]] != measured.to_numpy()[pairs[:, 1]]
    return pairs[same_codes.all(axis=1) & (differing.sum(axis=1) > 1)]


def _spread_evenly(values: Floats) -> Floats:
    """The leading principal components, without those that only repeat others."""
    scores = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)
    left, sizes, _ = np.linalg.svd(scores, full_matrices=False)
    return left[:, sizes > 0.2 * sizes[0]][:, :_MOST_DIMENSIONS]
