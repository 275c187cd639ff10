"""Folds that keep each patient on one side, and the prepared parts that searches score on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardiokit.core.arrays import Floats, Ints


class Part(NamedTuple):
    """One inner fold, ready to fit on. Only real rows are in the validation half.

    Labels are those given to `fit`. A rare class may be absent from either half.
    """

    X_train: Floats
    y_train: NDArray[Any]
    X_valid: Floats
    y_valid: NDArray[Any]

    def of_columns(self, columns: NDArray[Any]) -> "Part":
        """The same rows, with only those columns."""
        return self._replace(X_train=self.X_train[:, columns], X_valid=self.X_valid[:, columns])


def patient_folds(
    y: ArrayLike, groups: ArrayLike | None, n_folds: int, seed: int | None
) -> list[tuple[Ints, Ints]]:
    """Stratified (train, test) row indices; without `groups` each row is a patient.

    Patients are shuffled, then dealt largest first to the fold that most lacks their classes.
    There are fewer folds if there are fewer patients. scikit-learn's `StratifiedGroupKFold` does
    the like, but takes minutes on a million patients.
    """
    codes = np.unique(np.asarray(y), return_inverse=True)[1]
    patient = np.arange(len(codes)) if groups is None else np.asarray(groups)
    patient = np.unique(patient, return_inverse=True)[1]
    counts = np.zeros((patient.max() + 1, codes.max() + 1))
    np.add.at(counts, (patient, codes), 1)
    if len(counts) < 2:
        raise ValueError("Folds need two or more patients; got one sample or group.")
    n_folds = min(n_folds, len(counts))
    fold = _deal(counts, n_folds, np.random.default_rng(seed))[patient]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(n_folds)]


def split_parts(
    X: Floats, y: NDArray[Any], groups: ArrayLike | None, n_folds: int, seed: int | None
) -> list[Part]:
    """The parts of rows that need no cleaning."""
    folds = patient_folds(y, groups, n_folds, seed)
    return [Part(X[train], y[train], X[valid], y[valid]) for train, valid in folds]


def _deal(counts: Floats, n_folds: int, rng: np.random.Generator) -> Ints:
    """The fold of each patient, given their rows per class."""
    shuffled = rng.permutation(len(counts))
    shares = counts / counts.sum(axis=0)
    fold = np.empty(len(counts), dtype=np.intp)
    if len(counts) > 2_000:  # so many that dealing like patients in turn balances the folds
        order = shuffled[np.lexsort(counts[shuffled].T)]
        fold[order] = np.arange(len(order)) % n_folds
        return fold
    # The jitter makes repeats differ where no two patients are the same size.
    size = shares.max(axis=1) * rng.uniform(0.5, 1.0, len(counts))
    held, rows = np.zeros((n_folds, counts.shape[1])), np.zeros(n_folds)
    for patient in np.argsort(-size):
        overlap = np.round(held @ shares[patient], 12)
        fold[patient] = k = np.lexsort((rows, overlap))[0]
        held[k] += shares[patient]
        rows[k] += counts[patient].sum()
    return fold
