"""Patients who are in both the training set and an outside test set."""

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Bools
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.io.cohorts.table_columns import names_a_person, words
from cardiokit.io.cohorts.table_patients import UNNAMED, row_patterns, too_coarse
from cardiokit.io.tables.cells import as_text, match_column, try_numbers

_LONG_CODE, _SPARSE = 5, 10


def overlap_findings(training: Cohort, test: Cohort) -> list[Finding]:
    """Say which training patients are also in `test`."""
    shared = _shared(training, test)
    return [Finding("patient_overlap", _describe(training, shared))] if shared.any() else []


def without_overlap(training: Cohort, test: Cohort) -> tuple[Cohort, list[Finding]]:
    """The training set less every patient who is also in `test`."""
    shared = _shared(training, test)
    if not shared.any():
        return training, []
    message = _describe(training, shared)
    if set(np.asarray(training.labels)[~shared]) != set(np.asarray(training.labels)):
        raise CardiokitError(f"{message} Too few patients are left without them.")
    finding = Finding("patient_overlap", f"{message} They were left out of training.")
    return training.take(~shared), [finding]


def _describe(training: Cohort, shared: Bools) -> str:
    patients = pd.unique(training.patients[shared])
    return (
        f"{len(patients):,} training patient(s) are also in the test set, by ID or by identical "
        f"data ({listing(patients, 5)}). Keep each patient in one set; if these are different "
        "people, give them different IDs."
    )


def _shared(training: Cohort, test: Cohort) -> Bools:
    """A mask of all the training samples of patients who appear in both."""
    if isinstance(training.samples, pd.DataFrame):
        same = _same_rows(training.features, test.features) | _same_ids(training, test)
    else:
        digests = {excerpts.digest for excerpts in test.excerpts}
        copied = [excerpts.digest in digests for excerpts in training.excerpts]
        same = np.repeat(copied, [len(excerpts) for excerpts in training.excerpts])
    named = ~np.char.startswith(training.patients, UNNAMED)
    same |= named & np.isin(np.char.lower(training.patients), np.char.lower(test.patients))
    return np.isin(training.patients, training.patients[same])


def _same_rows(training: pd.DataFrame, test: pd.DataFrame) -> Bools:
    both = pd.concat([training, test])
    pattern = row_patterns(both)
    return np.isin(pattern[: len(training)], pattern[len(training) :]) & (not too_coarse(both))


def _same_ids(training: Cohort, test: Cohort) -> Bools:
    """An ID that is unique within each file can still join the two."""
    same = np.zeros(len(training), dtype=bool)
    for name in training.ids:
        if (match := match_column(test.ids, name)) is not None:
            ours, theirs = as_text(training.ids[name]), as_text(test.ids[match])
            if not (names_a_person(name) or _is_pseudonym(ours)):
                continue
            if not (words(name) == "id" and _counts_rows(ours) and _counts_rows(theirs)):
                same |= ours.isin(theirs.dropna()).to_numpy()
    return same


def _is_pseudonym(ids: pd.Series) -> bool:
    """Long codes that are no running count, so that two files cannot share one by accident."""
    numbers = pd.to_numeric(ids.str.extract(r"^\D*(\d+)$")[0])
    counts = numbers.notna().all() and np.ptp(numbers) < _SPARSE * len(ids)
    return bool(ids.is_unique and ids.str.len().min() >= _LONG_CODE and not counts)


def _counts_rows(ids: pd.Series) -> bool:
    numbers = try_numbers(ids)[0]
    return bool(numbers.iloc[0] in (0, 1) and (numbers.diff().iloc[1:] == 1).all())
