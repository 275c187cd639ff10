"""Finding the column that names the patient by how it behaves, whatever it is called.

A key splits the rows into many groups, within which other columns hold still. A measurement can
do that too, but then rows with neighbouring values are alike as well, and for a key they are not.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cardiokit.core import limits
from cardiokit.core.arrays import Ints
from cardiokit.io.cohorts.likeness import Witnesses, gain, group_pairs, ordered_codes
from cardiokit.io.cohorts.table_columns import names_a_place

_FEWEST_GROUPS, _FEWEST_UNCODED_GROUPS = 8, 30
#: Groups are small while they average at most this many rows.
_SMALL_GROUP = 12
#: Gains in likeness: a column holds still from the first, and clearly varies less from the second.
_STILL, _STEADY = 0.8, 0.25
#: A column's distance within groups, up to which it never changes for a patient.
_CONSTANT = 0.02
_SIGNIFICANT_Z, _SIGNIFICANT_Z_OF_A_CODE = 6.0, 4.0
_SMALLEST_CODE, _DENSE = 1_000, 0.9


def find_key(columns: Mapping[str, pd.Series], witnesses: Witnesses, label: str) -> str | None:
    """Choose the column that behaves most like a patient's ID.

    Parameters
    ----------
    columns : the candidates, as floats or text
    witnesses : the features and the label
    label : the name of the label among the witnesses

    Returns
    -------
    Its name, or None if no column does.
    """
    merits = {name: _merit(name, cells, witnesses, label) for name, cells in columns.items()}
    return max((name for name in merits if merits[name]), key=merits.__getitem__, default=None)


def is_code(cells: pd.Series) -> bool:
    """Whether `cells` look like names: text, long whole numbers, or a count from 1."""
    if cells.dtype != np.float64:
        return True
    values = cells.to_numpy()
    values = np.unique(values[values > 0])
    if not len(values) or (values % 1 != 0).any() or cells.min() < -1:
        return False
    dense = len(values) >= _DENSE * (values[-1] - values[0] + 1)
    long = np.quantile(values, 0.1) >= _SMALLEST_CODE and (values % 10 != 0).any()
    years = values[0] >= 1_900 and values[-1] <= 2_100
    return bool((long and not years) or (dense and (values[0] == 1 or len(values) > 150)))


def same_groups(one: Ints, other: Ints) -> bool:
    """Whether two columns of codes split the rows alike."""
    n_both = len(pd.unique(one * (other.max() + 2) + other))
    return n_both == len(pd.unique(one)) == len(pd.unique(other))


def _merit(name: str, cells: pd.Series, witnesses: Witnesses, label: str) -> tuple[float, ...]:
    """Empty for no key. Of two that hold the rows equally still, the more like a code is better."""
    if cells.dtype == np.float64 and (cells.to_numpy() % 1 > 0).any():
        return ()
    codes = ordered_codes(cells, sort=cells.dtype == np.float64)
    n_groups, n_rows = codes.max() + 1, np.sum(codes >= 0)
    if not _FEWEST_GROUPS <= n_groups < n_rows or 2 * n_rows < len(codes) or names_a_place(name):
        return ()
    coded = is_code(cells)
    if not coded and n_groups < _FEWEST_UNCODED_GROUPS:
        return ()
    near, controls = map(witnesses.distances, group_pairs(codes))
    others = np.array([each != name for each in witnesses.names])
    for j in np.flatnonzero(others & ~near.any(axis=0)):  # a code's description proves nothing
        restated = same_groups(codes, pd.factorize(witnesses.ranks[:, j])[0])
        others[j] = not restated or n_groups > limits.CATEGORIES.most * 2
    near, controls = near[:, others], controls[:, others]
    if cells.dtype == np.float64:  # in copied rows, every measurement holds the others still
        copies = ~near.any(axis=1, where=np.isfinite(near) & (near != 1))
        near = near if coded and copies.all() else near[~copies]
    found = gain(near, controls)
    if found.z < (_SIGNIFICANT_Z_OF_A_CODE if coded else _SIGNIFICANT_Z):
        return ()
    still = (found.by_column >= _STILL) & (near.mean(axis=0) <= _CONSTANT)
    if n_rows > _SMALL_GROUP * n_groups:  # as a category might: most must then hold still
        is_key = coded and (still.sum() >= 3 or np.median(found.by_column) >= 2 * _STEADY)
    elif coded:
        is_label = np.array(witnesses.names)[others] == label
        is_key = np.sum(found.by_column >= _STEADY) >= 2 or still[is_label].any()
    else:
        is_key = still.sum() >= 3
    likeness = round(float(1 - near.mean()), 1)
    return (likeness, coded, cells.dtype != np.float64, n_groups) if is_key else ()
