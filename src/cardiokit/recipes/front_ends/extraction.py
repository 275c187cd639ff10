"""Running a front end over a cohort."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Floats
from cardiokit.core.cohort import Cohort, Excerpts
from cardiokit.core.errors import CardiokitError
from cardiokit.core.parallel import map_tasks
from cardiokit.core.sources import source_digest
from cardiokit.recipes.front_ends import cache, table
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows
from cardiokit.recipes.recipe import Plan, Recipe

_DEFAULTS = {"beats": "beats", "ecg": "strips", "ppg": "pulses"}


@dataclass(frozen=True)
class Extraction:
    """A front end with its options and, for a table, its columns: what a model file records."""

    name: str
    version: int
    options: dict[str, Any] = field(default_factory=dict)
    schema: tuple[table.Column, ...] = ()

    @classmethod
    def of(cls, recipe: Recipe, plan: Plan, cohort: Cohort) -> Extraction:
        if isinstance(cohort.samples, pd.DataFrame):
            return cls.of_table(cohort)
        name = recipe.front_ends.get(cohort.kind, _DEFAULTS[cohort.kind])
        name = name if isinstance(name, str) else name(plan)
        version, front_end = max(_versions(name).items())
        return cls(name, version, front_end.options(plan))

    @classmethod
    def of_table(cls, cohort: Cohort) -> Extraction:
        """The front end that learns the columns of a table's `cohort`."""
        schema = tuple(table.Column.of(cells) for _, cells in cohort.features.items())
        options = table.options_of(cohort.features, cohort.reading)
        return cls("table", max(table.VERSIONS), options, schema)

    def check_available(self) -> None:
        """Refuse a front end that only a later release can compute."""
        if self.version not in (table.VERSIONS if self.name == "table" else _versions(self.name)):
            raise CardiokitError(
                f"The model needs version {self.version} of the '{self.name}' features, which this "
                "cardiokit does not have. Upgrade cardiokit."
            )

    def rows(self, cohort: Cohort) -> Rows:
        """The cohort's feature rows."""
        if isinstance(cohort.samples, pd.DataFrame):
            return table.encode(self.schema, cohort.samples)
        recordings = [excerpts for excerpts in cohort.samples if len(excerpts)]
        each = map_tasks(self._cached_rows, recordings, "Computing features")
        cache.trim()
        offsets = np.cumsum([0, *map(len, recordings)])
        owners = [rows.owner + offset for rows, offset in zip(each, offsets, strict=False)]
        values = np.vstack([rows.values for rows in each])
        values[np.isinf(values)] = np.nan
        return Rows(values, each[0].columns, np.concatenate(owners))

    def typical_row(self, medians: Floats) -> Floats:
        """The columns' medians, with each category column at its commonest value."""
        row, start = medians.copy(), 0
        for column in self.schema:
            width = len(column.outputs)
            if column.categories:
                row[start : start + width] = column.encode(pd.Series(column.categories[:1]))
            start += width
        return row

    def _cached_rows(self, excerpts: Excerpts) -> Rows:
        code = source_digest(Path(__file__).with_name(f"{self.name}.py"))  # detectors may improve
        settings = [self.name, self.version, self.options, code]
        return cache.cached(partial(self._extract, excerpts), excerpts, settings)

    def _extract(self, excerpts: Excerpts) -> Rows:
        rows = _versions(self.name)[self.version].extract(excerpts, **self.options)
        return rows._replace(owner=np.arange(len(excerpts))) if rows.owner is None else rows


def _versions(name: str) -> dict[int, FrontEnd]:
    known = name in {module.name for module in iter_modules([str(Path(__file__).parent)])}
    return getattr(import_module(f"{__package__}.{name}"), "VERSIONS", {}) if known else {}
