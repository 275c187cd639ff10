"""Column statistics over observed cells, for the cleaning steps."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints

MOST_LEVELS = 7


def dense(X: Any) -> Floats:
    """Checked rows as an array. imbalanced-learn's samplers must take frames of sparse columns."""
    return X.toarray() if hasattr(X, "toarray") else X


def observed(statistic: Callable[..., Floats], X: Floats) -> Floats:
    """A NaN-skipping statistic of each column; 0 for an empty column."""
    empty = np.isnan(X).all(axis=0)
    return statistic(np.where(empty, 0.0, X) if empty.any() else X, axis=0)


def scales(X: Floats) -> Floats:
    """Each column's standard deviation; 1 for a constant column."""
    spread = observed(np.nanstd, X)
    return np.where(spread > 1e-12 * observed(np.nanmax, np.abs(X)), spread, 1.0)


def filled_scores(X: Floats) -> Floats:
    """A median-filled, standardised copy."""
    filled = np.where(np.isnan(X), observed(np.nanmedian, X), X)
    return (filled - filled.mean(axis=0)) / scales(filled)


def category_columns(X: Floats) -> Bools:
    """Columns with so few values that they are taken for codes."""
    return np.array([len(np.unique(column[~np.isnan(column)])) <= MOST_LEVELS for column in X.T])


def class_shares_of_variance(X: Floats, codes: Ints) -> Floats:
    """The share of each column's variance that lies between the classes."""
    centred, members = X - X.mean(axis=0), np.eye(codes.max() + 1)[codes]
    between = (1 / members.sum(axis=0)) @ (members.T @ centred) ** 2
    return between / np.maximum((centred**2).sum(axis=0), np.finfo(float).tiny)
