"""Measuring whether pairs of rows are more alike than strangers are."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Floats, Ints

#: Likeness is judged on a table's first columns, where its facts about the person stand.
MOST_WITNESSES = 40
_MOST_PAIRS, _PAIRS_PER_GROUP = 2_000, 3
_FEWEST_PAIRS = 5


class Gain(NamedTuple):
    """How much closer some pairs are than their controls, as a share of strangers' distance."""

    by_column: Floats
    z: float  # for the mean over the columns


class Witnesses(NamedTuple):
    """Columns on one scale: ranks from 0 to 1, with a missing cell as NaN."""

    names: list[str]
    ranks: Floats
    chance: Floats  # the mean distance between two rows

    @classmethod
    def of(cls, columns: Mapping[str, pd.Series]) -> "Witnesses":
        """The `columns` that vary. Categories are ranked in the order in which they appear."""
        ranked = {}
        for name, cells in columns.items():
            codes = cells if cells.dtype == np.float64 else ordered_codes(cells, sort=False)
            ranks = pd.Series(codes).where(cells.notna().to_numpy()).rank(pct=True).to_numpy()
            if cells.count() > 1 and np.nanmin(ranks) < np.nanmax(ranks):
                ranked[name] = ranks
        n_rows = len(next(iter(columns.values())))
        ranks = np.array(list(ranked.values())).reshape(len(ranked), n_rows).T.copy()
        ordered = (np.sort(column[~np.isnan(column)]) for column in ranked.values())
        chance = [2 * np.mean(x * (2 * np.arange(len(x)) + 1 - len(x))) / len(x) for x in ordered]
        return cls(list(ranked), ranks, np.array(chance))

    def distances(self, pairs: Ints) -> Floats:
        """For each of the `pairs` and each column: 0 if alike, 1 as for strangers or unknown."""
        apart = np.abs(self.ranks[pairs[:, 0]] - self.ranks[pairs[:, 1]]) / self.chance
        return np.where(np.isnan(apart), 1.0, apart)


def gain(near: Floats, controls: Floats) -> Gain:
    """Compare the `distances` of some pairs, `near`, with those of `controls`."""
    if min(len(near), len(controls)) < _FEWEST_PAIRS or not near.shape[1]:
        return Gain(np.zeros(near.shape[1]), 0.0)
    by_column = np.minimum(controls.mean(axis=0), 1) - near.mean(axis=0)
    spread = max(controls.mean(axis=1).std(), near.mean(axis=1).std(), 1e-9)
    error = spread * np.sqrt(1 / len(near) + 1 / len(controls))
    return Gain(by_column, float(by_column.mean() / error))


def ordered_codes(cells: pd.Series, sort: bool = True) -> Ints:
    """A code for each of the `cells`, rising with their values if `sort`; -1 where missing."""
    return pd.factorize(cells, sort=sort)[0]


def group_pairs(codes: Ints) -> tuple[Ints, Ints]:
    """Pairs of rows with the same one of the `codes`, and pairs with neighbouring ones.

    The pairs are drawn by a fixed seed, not by their place in the file. Code -1 is in none.
    """
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]
    ascending = codes[order]
    pairs, same = np.column_stack([order[:-1], order[1:]]), np.diff(ascending) == 0
    place = np.arange(len(order)) - np.searchsorted(ascending, ascending)
    n_groups = 1 + np.sum(~same)
    within = pairs[same & (place[:-1] < max(_PAIRS_PER_GROUP, _MOST_PAIRS // 10 // n_groups))]
    return thinned(within), thinned(pairs[~same])


def thinned(pairs: Ints) -> Ints:
    """Enough of the `pairs`, evenly spread."""
    return pairs[:: 1 + len(pairs) // _MOST_PAIRS]
