"""Reading a column of numbers as people write them: with local marks, limits and units.

Each cell is read by itself wherever it has one reading. Only a cell like 1.234 or 1,234 has two.
"""

import math
import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from cardiokit.core.arrays import Bools, Floats, Texts
from cardiokit.core.errors import CardiokitError
from cardiokit.core.table import Table
from cardiokit.io.numbers import OTHER_MARK, cell_number
from cardiokit.io.tables.cells import as_text, lines, try_numbers

_DOUBTFUL = r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}"
_FRACTION = {mark: re.compile(rf"(?!{_DOUBTFUL}$)[+\-−]?\d*[{mark}]\d+") for mark in OTHER_MARK}
_QUANTITY = re.compile(
    r"(?P<limit>[<>]=?|=[<>]|[≤≥])? ?(?P<number>[+\-−]?(?:[\d.,'’ ]*\d)(?:e[+-]?\d+)?)[.,]? ?"
    r"(?P<unit>%|(?:[^\W\d_]|[°/×])[\w/.,^*°% ]{0,19})?"
)
_STARTS_AS_NUMBER = r"^[<>=≤≥\s]*[+\-−]?[.,]?\d"
_UNIT = re.compile(
    r"%|y|mo|d|h|min|m?s|bpm|lb|mmhg|kpa|°[cf]?|[cm]?m2?|in|mv|([kmunp]?(g|mol|l|eq|i?u))(/.+)?"
)
_UNIT_SPELLINGS = {
    "y": r"y|yrs?\.?|years?( old)?|yo|y/o|y\.o\.|jahre?|ans?|años",
    "mo": r"mos?|months?",
    "d": r"d|days?",
    "min": r"mins?|minutes?",
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msec",
    "bpm": r"bpm|/min|beats/min",
    "kg": r"kgs?",
    "lb": r"lbs?",
    "mmhg": r"mm ?hg",
}
#: A column shows the table's decimal mark if this share of its cells do, so one stray cell cannot.
_TELLING_SHARE, _SAMPLED_ROWS, _SAMPLED_COLUMNS = 0.1, 200, 200
#: Read as decimals, doubtful cells this many powers of ten under their column's others are
#: thousands; within the second figure they are decimals.
_FAR_BELOW, _LEVEL_WITH = 1.5, 0.5
_FEWEST_SURE_VALUES = 3


class Quantities(NamedTuple):
    """A column's cells as numbers, with one entry per cell in each array."""

    values: Floats  # NaN where the cell is missing, or is `other` text
    other: Bools
    limits: Bools  # written like <0.02 or >90
    units: Texts  # "" for a bare number
    thousands: Bools  # written like 1.234 and taken for 1234
    undecided: Bools  # written like 1,234, with nothing to show which is meant

    @property
    def bare(self) -> Bools:
        """The cells that hold a number and nothing else, or a percentage."""
        return ~np.isnan(self.values) & ~self.limits & ((self.units == "") | (self.units == "%"))


def usual_mark(table: Table) -> str | None:
    """The decimal mark of most of the columns of `table`, or None if nothing shows it."""
    votes = dict.fromkeys(OTHER_MARK, 0.0)
    votes["."] += table.english / 2
    top = table.cells.iloc[:_SAMPLED_ROWS, :_SAMPLED_COLUMNS].select_dtypes(exclude="number")
    for _, column in top.items():
        cells = [cell for cell in column.tolist() if isinstance(cell, str)]
        fewest = max(min(2, len(top)), _TELLING_SHARE * len(cells))
        for mark, fraction in _FRACTION.items():
            votes[mark] += sum(fraction.fullmatch(cell) is not None for cell in cells) >= fewest
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def read_quantities(
    cells: pd.Series, usual: str | None, expected: tuple[float, float] | None = None
) -> Quantities:
    """Read a column's cells as numbers, as far as they are numbers.

    Parameters
    ----------
    cells : the column, as typed
    usual : the table's decimal mark, if known
    expected : the range that the column had in training

    Returns
    -------
    The values, and how each was written.
    """
    limits, thousands, undecided = np.zeros((3, len(cells)), bool)
    units = np.full(len(cells), "")
    if pd.api.types.is_numeric_dtype(cells):
        values, other = (each.to_numpy() for each in try_numbers(cells))
        return Quantities(values, other, limits, units, thousands, undecided)
    cells = cells.astype("str")
    text = pa.array(cells.array)
    commas, points = (_mask(compute.match_substring(text, mark)) for mark in ",.")
    pointed = cells.str.replace(",", ".") if commas.any() else cells
    values, other = (each.to_numpy(copy=True) for each in try_numbers(pointed))
    marks = np.where(commas, ",", np.where(points, ".", ""))
    doubtful = marks != ""
    if doubtful.any():
        doubtful = _mask(compute.match_substring_regex(text, f"^{_DOUBTFUL}$"))
    if other.any() and (rest := other & cells.str.contains(_STARTS_AS_NUMBER).to_numpy()).any():
        codes, distinct = pd.factorize(as_text(cells[rest], whole=False))
        parsed = [np.array(each)[codes] for each in zip(*map(_quantity, distinct), strict=True)]
        units = units.astype(parsed[-1].dtype)
        values[rest], marks[rest], doubtful[rest], limits[rest], units[rest] = parsed
        other[rest] = np.isnan(values[rest])
    sure = ~doubtful & ~np.isnan(values)
    for mark in OTHER_MARK:
        if (these := doubtful & (marks == mark)).any():
            shown = np.mean(marks[sure] == mark) if sure.any() else 0
            grouped = shown < 0.5 and _groups(values[these], values[sure], mark, usual, expected)
            undecided[these], thousands[these] = grouped is None, bool(grouped) and mark == "."
            values[these] = np.round(1_000 * values[these]) if grouped else values[these]
    return Quantities(values, other, limits, units, thousands, undecided)


def check_decided(cells: pd.Series, read: Quantities) -> None:
    """Stop if some of the `cells` that were `read` could be either of two numbers."""
    if read.undecided.any():
        raise CardiokitError(
            f"'{cells[read.undecided].iloc[0]}' in column '{cells.name}' "
            f"({lines(cells.index[read.undecided][:1])}) may have a decimal or a thousands comma. "
            "Save the numbers with decimal points and no grouping."
        )


def plain_numbers(cells: pd.DataFrame, usual: str | None, *, strict: bool = True) -> pd.DataFrame:
    """Rewrite decimal commas, digit grouping and percent signs in columns of numbers.

    Parameters
    ----------
    cells : columns as typed
    usual : the table's decimal mark, if known
    strict : whether a cell with two readings is an error; otherwise its column stays as typed

    Returns
    -------
    The columns, still as text.
    """
    plain = {}
    for name, column in cells.select_dtypes(exclude="number").items():
        if not column.str.contains("[,%−'’ \u00a0\u202f]" + r"|\." * (usual == ",")).any():
            continue
        read = read_quantities(column, usual)
        if read.bare.any() and not read.other.any() and np.isnan(read.values[~read.bare]).all():
            if strict:
                check_decided(column, read)
            if not read.undecided.any():
                plain[str(name)] = as_text(pd.Series(read.values, cells.index))
    return pd.DataFrame({name: plain.get(name, cells[name]) for name in cells}) if plain else cells


def unit_key(unit: str) -> str:
    """One spelling for a `unit` in lower case: "yrs" and "years" both give "y"."""
    usual = (key for key, spellings in _UNIT_SPELLINGS.items() if re.fullmatch(spellings, unit))
    return next(usual, re.sub("[μµ]", "u", unit.replace(" ", "")))


def is_unit(key: str) -> bool:
    """Whether a `key` from `unit_key` is a customary clinical unit."""
    return _UNIT.fullmatch(key) is not None


def _mask(matches: pa.Array) -> Bools:
    return np.array(matches.fill_null(False))


def _quantity(cell: str) -> tuple[float, str, bool, bool, str]:
    """A cell's value, decimal mark, doubt, limit and unit. A doubtful mark is read as decimal."""
    if not (match := _QUANTITY.fullmatch(cell)):
        return math.nan, "", False, False, ""
    number, unit = match["number"].strip(), match["unit"] or ""
    mark = max(OTHER_MARK, key=number.rfind)
    value = cell_number(number, mark)
    return (
        value if value is not None and math.isfinite(value) else math.nan,
        mark if number.count(mark) == 1 else "",
        re.fullmatch(_DOUBTFUL, number) is not None,
        match["limit"] is not None,
        unit and unit_key(unit),
    )


def _groups(
    small: Floats, sure: Floats, mark: str, usual: str | None, expected: tuple[float, float] | None
) -> bool | None:
    """Whether `mark` groups thousands in the cells that read as `small` if it is decimal."""
    if expected is not None:
        as_decimals, as_thousands = (n_within(scale * small, expected) for scale in (1, 1_000))
        if abs(as_decimals - as_thousands) > len(small) / 2:
            return as_thousands > as_decimals
    sizes = np.abs(sure[sure != 0])
    if len(np.unique(sizes)) >= _FEWEST_SURE_VALUES:
        below = np.log10(np.median(sizes) / np.median(np.abs(small)))
        if not _LEVEL_WITH < below < _FAR_BELOW:
            return bool(below >= _FAR_BELOW)
    if usual is None:
        return None if mark == "," else False
    return mark != usual


def n_within(values: Floats, bounds: tuple[float, float]) -> int:
    """How many of the `values` lie within the `bounds`."""
    return int(np.sum((values >= bounds[0]) & (values <= bounds[1])))
