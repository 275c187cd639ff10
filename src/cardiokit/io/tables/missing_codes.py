"""Values that stand for a missing one: those the user names, and codes like -99 and 999."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Floats
from cardiokit.io.numbers import cell_number
from cardiokit.io.tables.cells import as_text, match_column
from cardiokit.io.tables.quantities import read_quantities

_NINES = [10**digits - 1 for digits in range(2, 9)]
_HIGH = [
    *_NINES,
    77,
    88,
    98,
    777,
    888,
    997,
    998,
    7777,
    8888,
    9997,
    9998,
    99.9,
    99.99,
    999.9,
    999.99,
]
_CODES = np.array([*_HIGH, *(-code for code in _HIGH), 9, -9, -8, -7, -1])
#: A code is at least this many times the size of the other values. 9 must stand further off.
_APART, _NINE_APART = 1.5, 3.0
#: A code is this many times as common as any stray values that come near it or pass it.
_OUTNUMBERS = 5
#: Under measurements that are never negative, -1 must be this many of their steps away.
_STEPS_APART = 3


def missing_codes(values: Floats, known: tuple[float, float] | None = None) -> tuple[float, ...]:
    """Find the customary codes that repeat in a column and stand apart from its other values.

    Parameters
    ----------
    values : the column, with NaN where it is missing
    known : its range in training, which a code must stand apart from too

    Returns
    -------
    The codes.
    """
    found, counts = np.unique(values[np.isin(values, _CODES)], return_counts=True)
    if not (counts > 1).any():
        return ()
    rest = np.concatenate([values[~np.isnan(values) & ~np.isin(values, found)], known or []])
    codes = []
    for k in np.argsort(np.abs(found), kind="stable"):  # a real 99 is among the values for 999
        if counts[k] > 1 and _stands_apart(found[k], counts[k], rest, known):
            codes.append(float(found[k]))
        else:
            rest = np.append(rest, np.full(counts[k], found[k]))
    return tuple(sorted(codes))


def _stands_apart(code: float, count: int, rest: Floats, known: tuple[float, float] | None) -> bool:
    levels = np.unique(rest)
    if len(levels) < 2:
        return False
    if code < 0 and levels[0] >= 0:
        return bool(code < -1 or levels[0] - code > _STEPS_APART * np.median(np.diff(levels)))
    if code == -1:
        return False
    reach = abs(code) / (_NINE_APART if abs(code) < 10 else _APART)
    if known is not None and max(np.sign(code) * np.array(known)) > reach:
        return False
    near = np.sum(np.sign(code) * rest > reach)
    return bool(_OUTNUMBERS * near <= count and _OUTNUMBERS * near < len(rest))


def without_missing(cells: pd.Series, missing: Sequence[str], usual: str | None) -> pd.Series:
    """Empty the cells of a column that hold a value which the user calls missing.

    Parameters
    ----------
    cells : the column, as typed
    missing : each a value for every column, or COLUMN=VALUE for one
    usual : the table's decimal mark, if known

    Returns
    -------
    The column without those values.
    """
    given = [
        value
        for column, value in map(split_missing, missing)
        if column is None or match_column([str(cells.name)], column)
    ]
    if not given:
        return cells
    texts = as_text(pd.Series(given), signs=True).dropna()
    numbers = [number for value in given if (number := cell_number(value, ".")) is not None]
    read = read_quantities(cells, usual)
    coded = np.isin(read.values, numbers) & ~read.limits
    return cells.mask(coded | as_text(cells, signs=True).isin(texts))


def split_missing(entry: str) -> tuple[str | None, str]:
    """The column that an `entry` of --missing is for, or None for all, and its value."""
    column, _, value = entry.rpartition("=")
    return (column, value) if column.strip("<> ") else (None, entry)
