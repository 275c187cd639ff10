"""The front end for tables: numbers stay, and categories become indicator columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cardiokit.core import limits
from cardiokit.core.arrays import Floats
from cardiokit.recipes.front_ends.front_end import Rows

VERSIONS = (1,)


@dataclass(frozen=True)
class Column:
    """One input column: its training range if it holds numbers, else its categories."""

    name: str
    low: float | None = None
    high: float | None = None
    categories: tuple[str, ...] = ()  # the commonest first

    @classmethod
    def of(cls, cells: pd.Series) -> Column:
        if cells.dtype == np.float64:
            return cls(str(cells.name), float(cells.min()), float(cells.max()))
        counts = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        return cls(str(cells.name), categories=tuple(counts.index))

    @property
    def is_sound(self) -> bool:
        """Whether a column read from a file has fields of the right types."""
        ranged = isinstance(self.low, float) and isinstance(self.high, float)
        texts = all(isinstance(text, str) for text in (self.name, *self.categories))
        return texts and (ranged or bool(self.categories))

    @property
    def indicated(self) -> tuple[str, ...]:
        """The categories that get a column. One serves for two."""
        return self.categories[1:] if len(self.categories) == 2 else self.categories

    @property
    def outputs(self) -> list[str]:
        return [f"{self.name}={category}" for category in self.indicated] or [self.name]

    def encode(self, cells: pd.Series) -> Floats:
        """A category that training never met counts as missing."""
        if not self.categories:
            return cells.to_numpy(dtype=float)[:, None]
        indicators = np.column_stack([cells == category for category in self.indicated])
        return np.where(cells.isin(self.categories).to_numpy()[:, None], indicators, np.nan)

    def unfamiliar(self, cells: pd.Series) -> pd.Series:
        """Which cells lie outside what training met."""
        if self.categories:
            return cells.notna() & ~cells.isin(self.categories)
        return (cells < self.low) | (cells > self.high)


def encode(schema: tuple[Column, ...], features: pd.DataFrame) -> Rows:
    """The feature rows of a typed table."""
    names = [name for column in schema for name in column.outputs]
    limits.CELLS.check(len(features) * len(names), "The table, with a column for each category,")
    return Rows(np.hstack([column.encode(features[column.name]) for column in schema]), names)
