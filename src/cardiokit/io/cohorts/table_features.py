"""Typing a table's feature columns, and reading another table's the same way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cardiokit.core import limits
from cardiokit.core.arrays import Bools
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.core.table import Reading, Table
from cardiokit.io.tables import first_version
from cardiokit.io.tables.cells import as_text, match_column, stray_text
from cardiokit.io.tables.missing_codes import missing_codes, without_missing
from cardiokit.io.tables.quantities import (
    Quantities,
    check_decided,
    is_unit,
    n_within,
    plain_numbers,
    read_quantities,
    usual_mark,
)

_DATE = r"\d{1,4}[-/. ](?:\d{1,2}|[a-z]{3,9})[-/. ]\d{1,4}.*|[a-z]{3,9} \d\d?,? \d{4}.*"
_PRESSURE = r"^(\d{2,3}) ?/ ?(\d{2,3})(?: ?mm ?[Hh][Gg])?$"
_DIASTOLIC = "{} (diastolic)"
_USUAL_SYSTOLIC = (80, 220)
#: A column with so few different numbers may hold grades, such as 0, 1, 2, 3+.
_MOST_GRADES = 10
#: Up to this many cells, or this share, are strays among numbers and not categories.
_MOST_STRAYS, _STRAY_SHARE = 2, 0.02
_MOST_UNITS = 3
_HOW_READ = {
    "limits": "Cells beyond a limit are read as that limit: {}.",
    "units": "Numbers are read without their unit: {}.",
    "thousands": "Points are read as grouping thousands: {}. If they are decimal, write each "
    "number of the column with its decimals.",
    "pressures": "Pressures are read as two numbers, systolic and diastolic: {}.",
    "codes": "Missing codes are read as missing, since they repeat and stand apart from the other "
    "values: {}.",
}


@dataclass
class ColumnReader:
    """Types columns one by one, and keeps what a model and the user need to know of that."""

    usual: str | None  # the table's decimal mark
    units: dict[str, str] = field(default_factory=dict)
    codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    _notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def findings(self) -> list[Finding]:
        """How the cells that were not plain numbers were read."""
        return [
            Finding("missing_codes" if how == "codes" else "cells_read", text.format(listing(seen)))
            for how, text in _HOW_READ.items()
            if (seen := self._notes[how])
        ]

    def split_pressures(
        self, columns: Mapping[str, pd.Series], learnt: Collection[str] | None = None
    ) -> dict[str, pd.Series]:
        """The `columns`, with 120/80 as two: where a model `learnt` so, else where that shows."""
        split = {}
        for name, cells in columns.items():
            split[name], second = cells, _DIASTOLIC.format(name)
            wanted = _holds_pressures(cells) if learnt is None else second in learnt
            if wanted and second not in columns:
                text = cells.astype("str")
                parts = text.str.extract(_PRESSURE)
                split[name], split[second] = (
                    parts[0].fillna(text).rename(name),
                    parts[1].rename(second),
                )
                self._note("pressures", cells, parts[0].notna().to_numpy())
        return split

    def typed(self, cells: pd.Series, read: Quantities) -> pd.Series | str:
        """The `cells` that were `read` as floats or categories, or why they are no feature."""
        if _holds_numbers(read):
            numbers = self.numbers(cells, read)
            return numbers if not np.isnan(numbers.to_numpy()).all() else "empty"
        text = as_text(cells)
        if text.dropna().str.fullmatch(_DATE).mean() > 0.9:
            return "dates"
        if text.nunique() > min(limits.CATEGORIES.most, max(10, len(text) / 2)):
            return "free text or too many categories"
        return text

    def categories(self, cells: pd.Series, signs: bool | None = None) -> pd.Series:
        """The `cells` as categories, even if they are numbers. `signs` is as for `as_text`."""
        return as_text(plain_numbers(cells.to_frame(), self.usual, strict=False).iloc[:, 0], signs)

    def numbers(
        self, cells: pd.Series, read: Quantities, known: tuple[float, float] | None = None
    ) -> pd.Series:
        """The `cells` that were `read` as floats. `known` is their range in training."""
        name = str(cells.name)
        if (stray := read.other | _odd_units(read, self.units.get(name), known)).any():
            raise stray_text(cells, stray, self.units.get(name) or _main_unit(read))
        check_decided(cells, read)
        if known is None and (unit := _main_unit(read)):
            self.units[name] = unit
        learnt = self.codes.get(name, ())
        values = np.where(np.isin(read.values, learnt), np.nan, read.values)
        if codes := (*learnt, *missing_codes(np.where(read.limits, np.nan, values), known)):
            self.codes[name] = codes
            coded = np.isin(read.values, codes) & ~read.limits
            values = np.where(coded, np.nan, read.values)
            for code, count in sorted(Counter(read.values[coded].tolist()).items()):
                self._notes["codes"].append(f"{code:.8g} in '{name}' ({count:,} cells)")
        self._note("limits", cells, read.limits)
        self._note("units", cells, (read.units != "") & (read.units != "%"))
        self._note("thousands", cells, read.thousands)
        return pd.Series(values, cells.index, name=name)

    def _note(self, how: str, cells: pd.Series, which: Bools) -> None:
        if which.any():
            example = cells.iloc[which.argmax()]
            self._notes[how].append(f"'{cells.name}' ({which.sum():,} cells like '{example}')")


def conform(table: Table, reading: Reading) -> tuple[pd.DataFrame, list[Finding]]:
    """Read another table's features as those of the training table were read.

    Parameters
    ----------
    table : the new table
    reading : what training learnt

    Returns
    -------
    The training columns, as numbers or categories, and findings on how their cells were read.
    """
    reader = ColumnReader(usual_mark(table), dict(reading.units), dict(reading.codes))
    columns = {str(name): cells for name, cells in table.cells.items()}
    if reading.version == 1:
        columns = {first_version.escaped(name): cells for name, cells in columns.items()} | columns
    found = {
        name: without_missing(columns[match].rename(name), reading.missing, reader.usual)
        for name in reading.columns
        if (match := match_column(columns, name)) is not None
    }
    found = reader.split_pressures(found, reading.columns if reading.version > 1 else ())
    if absent := [name for name in reading.columns if name not in found]:
        raise CardiokitError(
            f"{table.name} lacks columns that the model needs: {listing(absent)}. "
            f"It has: {listing(table.cells)}. Add or rename them; their cells may be empty."
        )
    mark = first_version.table_mark(table.cells) if reading.version == 1 else ""

    def read(name: str) -> pd.Series:
        cells, known = found[name], reading.ranges.get(name)
        if known is None:
            learnt = reading.categories[name]
            if reading.version == 1:
                return first_version.categories(cells, learnt)
            text = as_text(cells, "-" in learnt or None)
            return text.where(text.isin(learnt), reader.categories(cells, "-" in learnt or None))
        if reading.version == 1:
            return first_version.numbers(cells, mark, reader.usual, known)
        return reader.numbers(cells, read_quantities(cells, reader.usual, known), known)

    return pd.DataFrame({name: read(name) for name in reading.columns}), reader.findings()


def _holds_pressures(cells: pd.Series) -> bool:
    if cells.dtype != "str" or not cells.str.contains("/", regex=False).any():
        return False
    parts = as_text(cells).dropna().str.extract(_PRESSURE).astype(float)
    if not (parts[0] > parts[1]).mean() > 0.5:
        return False
    return bool(_USUAL_SYSTOLIC[0] < parts[0].median() < _USUAL_SYSTOLIC[1])


def _holds_numbers(read: Quantities) -> bool:
    """Whether a column is one of numbers, though it may have a few cells that are not."""
    numbers, bare = ~np.isnan(read.values), read.bare
    n_others = read.other.sum() + numbers.sum() - bare.sum()
    if not n_others:
        return True
    few = max(_MOST_STRAYS, _STRAY_SHARE * len(numbers))
    units = set(read.units[numbers].tolist()) - {""}
    exact = np.unique(read.values[numbers & ~read.limits])
    measured = len(exact) > _MOST_GRADES or (len(exact) > 2 and (exact % 1 != 0).any())
    if read.other.sum() <= min(few, numbers.sum() - 1):
        if measured and (len(units) <= 1 or sum(map(is_unit, units)) >= len(units) - few > -few):
            return len(units) <= _MOST_UNITS or bare.sum() > n_others
        if len(units) == 1 and all(map(is_unit, units)) and not read.limits.any():
            return True
    grades = len(np.unique(read.values[bare])) <= _MOST_GRADES and n_others > few
    return bool(bare.sum() > n_others and not grades)


def _main_unit(read: Quantities) -> str:
    """The commonest unit, if it is a customary one or most of the numbers have it."""
    counts = Counter(read.units[read.units != ""].tolist())
    unit, count = max(counts.items(), key=lambda item: item[1], default=("", 0))
    return unit if is_unit(unit) or 2 * count > np.sum(~np.isnan(read.values)) > 2 else ""


def _odd_units(read: Quantities, learnt: str | None, known: tuple[float, float] | None) -> Bools:
    """The cells in another unit than the rest, or with letters that are no unit."""
    written = read.units != ""
    if not written.any():
        return written
    odd = written & (read.units != (learnt or _main_unit(read)))
    unwritten = read.values[~written & ~np.isnan(read.values)]
    if learnt or not len(unwritten):
        return odd
    # A unit that only some cells have may be there because it is not the usual one.
    low, high = known or (unwritten.min(), unwritten.max())
    many = known is not None or len(unwritten) > _MOST_GRADES
    apart = many and 2 * n_within(read.values[written], (low / 1.5, high * 1.5)) < written.sum()
    return written if apart else odd
