"""Where the samples of a delimited signal file start, and which columns hold signals and time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from cardiokit.core import limits
from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.io.channels import RATE_NAME, stated_kind
from cardiokit.io.delimited import find_separator, split_cells
from cardiokit.io.formats.text.columns import TOO_WIDE, Dialect
from cardiokit.io.formats.text.dates import UNIX_TIME_S
from cardiokit.io.formats.text.preamble import column_names, stated_rate_hz
from cardiokit.io.formats.text.timestamps import RATES_HZ, TIME_NAME, stated_unit_s
from cardiokit.io.headers import Rows, column_shapes, filled_width, first_data_row
from cardiokit.io.numbers import NO_SAMPLE, cell_number, decimal_mark, is_number

_SPLIT_DECIMAL = re.compile(r"[+\-−]?\d+(,\d+)?([eE][+-]?\d+)?")
_LONGEST_LINE = 5_000  # characters of a preamble line that are searched


@dataclass(frozen=True)
class Column:
    """A column, as the first rows show it. Its `shape` is number, time, text or missing."""

    position: int
    name: str
    unit: str
    shape: str
    values: Floats

    @property
    def label(self) -> str:
        return f"{self.name} {self.unit}".strip()

    @property
    def n_distinct(self) -> int:
        return len(np.unique(self.values))

    @property
    def role(self) -> str:
        """One of "signal", "clock", "rate" and "other"."""
        if self.shape == "missing" and stated_kind(self.name) in ("ecg", "ppg"):
            return "signal"  # that starts with a gap
        if self.shape != "number":
            return "clock" if self.shape == "time" else "other"
        if RATE_NAME.search(self.name) and self.n_distinct == 1:
            return "rate"
        if stated_kind(self.name) in ("ecg", "ppg") and not _counts_up(self.values):
            return "signal"
        named = TIME_NAME.search(self.label)
        if not named and not _counts_up(self.values):
            return "signal"
        counter = np.median(np.diff(self.values, prepend=0)) == 1 and not stated_unit_s(self.label)
        return "clock" if (named or not self.name) and not counter else "other"


@dataclass(frozen=True)
class SignalLayout:
    """`preamble` may name the patient: search it, but never show it.

    `dated` is a column of dates with times, and `start_s` a Unix time above the samples.
    """

    dialect: Dialect
    signals: Sequence[Column]
    clock: Column | None
    rate_hz: float | None
    preamble: str
    dated: Column | None
    start_s: float | None


def signal_layout(lines: Sequence[str], source: str) -> SignalLayout:
    """Work out the layout from a file's first lines."""
    separator = _separator(lines)
    split = ([cell.strip("'") for cell in split_cells(line, separator)] for line in lines)
    split = (["nan" if TOO_WIDE.fullmatch(cell) else cell for cell in row] for row in split)
    rows = {number: row for number, row in enumerate(split) if any(row)}
    limits.COLUMNS.check(max(map(len, rows.values()), default=0), source)
    numbers, cells = list(rows), list(rows.values())
    shapes = column_shapes(cells[len(cells) // 2 :])
    first = first_data_row(cells, shapes)
    if first is None or "number" not in shapes:
        raise CardiokitError(f"{source} holds no column of numbers. Is it a recording?")
    first = _below_header(cells, first)
    preamble = [line[:_LONGEST_LINE] for line in lines[: numbers[first]]]
    names, units = column_names(preamble, cells[:first], filled_width(shapes), len(shapes))
    if separator == "," and first and _are_split_numbers(cells[first - 1], cells[first:], shapes):
        raise CardiokitError(
            f"{source} has more cells in its rows than names in its header, as if commas marked "
            "decimals as well as columns. Export it with decimal points, or with semicolons."
        )
    decimal = decimal_mark(
        (c for row in cells[first:] for c in row if is_number(c)), grouping=False
    )
    start_s, rate_hz = _start_time_and_rate(cells[first:], decimal)
    first += 0 if rate_hz is None else 2
    by_column = zip_longest(*cells[first:], fillvalue="")
    columns = [
        Column(position, names[position], units[position], shape, _numbers(column, decimal))
        for position, (shape, column) in enumerate(zip(shapes, by_column, strict=False))
    ]
    roles: dict[str, list[Column]] = {"signal": [], "clock": [], "rate": [], "other": []}
    for column in columns:
        alone = column.shape == "number" and filled_width(shapes) == 1 and not column.name
        roles["signal" if alone else column.role].append(column)
    rate_hz = rate_hz or stated_rate_hz(preamble)
    return SignalLayout(
        Dialect(separator, decimal, numbers[first], max(map(len, cells[first:]))),
        sorted(roles["signal"], key=lambda column: not column.name and column.n_distinct <= 2),
        min(roles["clock"], key=_coarseness, default=None),
        next((float(column.values[0]) for column in roles["rate"]), rate_hz),
        "\n".join(preamble),
        next((column for column in columns if column.shape == "time"), None),
        start_s,
    )


def _separator(lines: Sequence[str]) -> str:
    """As for a table, but one column of numbers with decimal commas is not two columns."""
    separator = find_separator(list(lines))
    filled = [line.strip() for line in lines if line.strip()]
    body = [line for line in filled[len(filled) // 2 : -1] if line.casefold() not in NO_SAMPLE]
    if separator != "," or not all(map(_SPLIT_DECIMAL.fullmatch, body)):
        return separator
    if _counts_up(_numbers([line.split(",")[0] for line in body], ".")):
        return separator
    no_integers = any(re.search(r"^[-−]0,|,0\d", line) for line in body)
    one_name = "," not in filled[0] and all(map(_SPLIT_DECIMAL.fullmatch, filled[1:2]))
    return ";" if no_integers or one_name else separator


def _names_time_and_signal(row: Sequence[str]) -> bool:
    named = any(map(TIME_NAME.search, row)) and any(map(stated_kind, row))
    return named and not any(map(is_number, row))


def _below_header(rows: Rows, first: int) -> int:
    """Rows between a plain header and the `first` sound one are data too, with spoilt times."""
    top = first
    while top and len(rows[top - 1]) == len(rows[first]) and any(map(is_number, rows[top - 1])):
        top -= 1
    is_headed = top and len(rows[top - 1]) == len(rows[first])
    return top if is_headed and _names_time_and_signal(rows[top - 1]) else first


def _are_split_numbers(header: Sequence[str], body: Rows, shapes: Sequence[str]) -> bool:
    """Whether a header names a time and a signal, above more columns that hold no decimal point."""
    pointed = any("." in cell and is_number(cell) for row in body for cell in row)
    return _names_time_and_signal(header) and not pointed and 1 < len(header) < filled_width(shapes)


def _numbers(cells: Sequence[str], decimal: str) -> Floats:
    numbers = (cell_number(cell, decimal) for cell in cells)
    return np.array([n for n in numbers if n is not None and math.isfinite(n) and abs(n) < 1e30])


def _counts_up(values: Floats) -> bool:
    """Whether a column rises steadily as times and row numbers do, and no heart signal does."""
    steps = np.diff(values)
    rises = steps[steps > 0]
    if len(rises) < 3 or np.mean(steps < 0) > 0.1 or (np.any(steps < 0) and np.any(steps == 0)):
        return False
    return bool(np.mean(np.abs(rises / np.median(rises) - 1) <= 0.55) > 0.8)


def _coarseness(clock: Column) -> int:
    """A device's own count of time is steadier than the time of day at which rows arrived."""
    return 1 if clock.shape == "time" else 0 if 2 * clock.n_distinct > len(clock.values) else 2


def _start_time_and_rate(rows: Rows, decimal: str) -> tuple[float | None, float | None]:
    """Some devices write the Unix start time and then the rate on top of the samples."""
    top = _numbers([row[0] for row in rows[:3]], decimal)
    is_start = (UNIX_TIME_S[0] < top) & (top < UNIX_TIME_S[1])
    if is_start.tolist() == [True, False, False] and 0 < top[1] <= RATES_HZ[1]:
        return float(top[0]), float(top[1])
    return None, None
