"""Ridge regression of the classes on many feature subsets of the same folds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.estimators.columns import scales
from cardiokit.estimators.folds import Part

_MOST_SDS = 4.0
_RIDGE_ROWS = 30.0
_COLUMN_COST = 2.0  # over the rows: Akaike's
_NEUTRAL_EVIDENCE = 3.0  # half the squared z-score at which a column has an even chance
_LEAST_CHANCE, _MOST_CHANCE = 0.03, 0.9


class SubsetRidge:
    """Scores subsets by the squared error of ridge regression on the validation rows.

    Only sums of products are kept, so the time for a subset does not grow with the rows.
    Unlike a count of errors it changes smoothly, and so ranks close subsets well.
    """

    def __init__(self, parts: Sequence[Part], classes: NDArray[Any]) -> None:
        self._parts = [_Sums.of(part, classes) for part in parts]
        self._total = sum(part.squares.sum() for part in self._parts) or 1.0
        self._n_rows = sum(len(part.y_valid) for part in parts)

    def costs(self, masks: Bools) -> Floats:
        """The log of each mask's error over that of knowing no column, plus a cost per column."""
        errors = 1 - sum(_explained(*part[:4], masks) for part in self._parts) / self._total
        return np.log(np.maximum(errors, 1e-9)) + _COLUMN_COST * masks.sum(axis=1) / self._n_rows

    def chances(self) -> Floats:
        """How likely each column is to be of use, from its strongest link with any one class."""
        products = sum(part.valid_targets for part in self._parts)
        squares = np.maximum(sum(part.squares for part in self._parts), 1)
        evidence = (products**2 / squares).max(axis=1) / 2 - np.log(len(squares))
        return expit(evidence - _NEUTRAL_EVIDENCE).clip(_LEAST_CHANCE, _MOST_CHANCE)


class _Sums(NamedTuple):
    """Columns by columns, and columns by classes, for each half of a part."""

    train: Floats
    train_targets: Floats
    valid: Floats
    valid_targets: Floats
    squares: Floats  # of each class's validation targets

    @classmethod
    def of(cls, part: Part, classes: NDArray[Any]) -> "_Sums":
        centre, spread = part.X_train.mean(axis=0), scales(part.X_train)
        train, valid = (
            ((X - centre) / spread).clip(-_MOST_SDS, _MOST_SDS).astype(np.float64)
            for X in (part.X_train, part.X_valid)
        )
        told = classes[1:] if len(classes) == 2 else classes
        shares = (part.y_train[:, None] == told).mean(axis=0)
        known, wanted = ((y[:, None] == told) - shares for y in (part.y_train, part.y_valid))
        penalised = train.T @ train + _RIDGE_ROWS * np.eye(len(centre))
        squares = (wanted**2).sum(axis=0)
        return cls(penalised, train.T @ known, valid.T @ valid, valid.T @ wanted, squares)


@kernel
def _explained(
    train: Floats, train_targets: Floats, valid: Floats, valid_targets: Floats, masks: Bools
) -> Floats:
    explained = np.empty(len(masks))
    for k, mask in enumerate(masks):
        kept = np.flatnonzero(mask)
        weights = np.linalg.solve(_block(train, kept), train_targets[kept])
        explained[k] = (weights * (2 * valid_targets[kept] - _block(valid, kept) @ weights)).sum()
    return explained


@kernel
def _block(matrix: Floats, kept: Ints) -> Floats:
    block = np.empty((len(kept), len(kept)))
    for i, row in enumerate(kept):
        for j, column in enumerate(kept):
            block[i, j] = matrix[row, column]
    return block
