"""The front end for tables: numbers stay, and categories become indicator columns.

Version 2 reads limits, units, signs, thousands points and missing codes, and keeps what it found
in its options. `io/tables/first_version.py` reads cells for version 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cardiokit.core import limits
from cardiokit.core.arrays import Floats
from cardiokit.core.table import Reading
from cardiokit.recipes.front_ends.front_end import Rows

VERSIONS = (1, 2)
_REMEMBERED = ("sheet", "missing", "units", "codes")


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


def options_of(features: pd.DataFrame, reading: Reading | None) -> dict[str, Any]:
    """What a model keeps of how its `features` were read, and of how they were spread."""
    numbers = features.select_dtypes("number")
    deciles = numbers.quantile([0.1, 0.5, 0.9]).to_dict("list") if numbers.shape[1] else {}
    kept = {name: getattr(reading, name) for name in _REMEMBERED if reading is not None}
    return kept | {"deciles": deciles, "missing_shares": features.isna().mean().to_dict()}


def reading_of(version: int, schema: tuple[Column, ...], options: dict[str, Any]) -> Reading:
    """How the front end with this `version`, `schema` and `options` reads a new table."""
    return Reading(
        columns=tuple(column.name for column in schema),
        ranges={
            c.name: (c.low, c.high) for c in schema if c.low is not None and c.high is not None
        },
        categories={column.name: column.categories for column in schema},
        version=version,
        **{name: options[name] for name in _REMEMBERED if name in options},
    )


def are_sound(options: dict[str, Any]) -> bool:
    """Whether `options` that were read from a file have fields of the right types."""

    def all_are(kind: type, values: Any) -> bool:
        return isinstance(values, list | tuple) and all(isinstance(each, kind) for each in values)

    def values(name: str) -> list[Any]:
        return list(options.get(name, {}).values())

    return (
        isinstance(options.get("sheet"), str | None)
        and all_are(str, options.get("missing", ()))
        and all_are(str, values("units"))
        and all_are(float, values("missing_shares"))
        and all(all_are(float, codes) for codes in values("codes"))
        and all(all_are(float, deciles) and len(deciles) == 3 for deciles in values("deciles"))
    )


def encode(schema: tuple[Column, ...], features: pd.DataFrame) -> Rows:
    """The feature rows of a typed table."""
    names = [name for column in schema for name in column.outputs]
    limits.CELLS.check(len(features) * len(names), "The table, with a column for each category,")
    return Rows(np.hstack([column.encode(features[column.name]) for column in schema]), names)
