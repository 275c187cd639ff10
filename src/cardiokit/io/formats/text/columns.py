"""Parsing whole columns of a delimited signal file quickly, without importing pandas."""

from __future__ import annotations

import math
import re
from array import array
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.io.delimited import WHITESPACE
from cardiokit.io.formats.text.dates import DATE, ZONE
from cardiokit.io.headers import CLOCK_TIME
from cardiokit.io.numbers import NO_SAMPLE, cell_number

if TYPE_CHECKING:
    import pyarrow as pa

_BLOCK_CHARACTERS = 2**20
#: What a spreadsheet saves for a number too wide for its column.
TOO_WIDE = re.compile(r"#{3,}")


class Dialect(NamedTuple):
    """How the rows are written. They start after `skip_lines` lines."""

    separator: str
    decimal: str
    skip_lines: int
    width: int


class Parsed(NamedTuple):
    """A column as numbers. Cells that are `blank`, or hold `words` (by row), are NaN.

    Times are seconds since midnight. Their `dates` and `zones` go by the row of each change.
    """

    values: Floats
    blank: Bools
    words: dict[int, str]
    dates: Mapping[int, str] = {}
    zones: Mapping[int, str] = {}


def read_columns(
    file: TextIO, dialect: Dialect, shapes: Mapping[int, str], source: str
) -> list[Parsed]:
    """Parse the columns at the given positions: as a "number", or as a "time" in seconds."""
    values, blank = [array("d") for _ in shapes], [bytearray() for _ in shapes]
    texts: list[tuple[dict[int, str], ...]] = [({}, {}, {}) for _ in shapes]  # words, dates, zones
    for table in _tables(file, dialect, list(shapes), source):
        for k, shape in enumerate(shapes.values()):
            cells = table.column(k).combine_chunks()
            numbers = _times(cells) if shape == "time" else _numbers(cells, dialect.decimal)
            for whole, block in zip(texts[k], numbers[2:], strict=True):
                whole |= {len(values[k]) + row: text for row, text in block.items()}
            values[k].frombytes(numbers.values.data.cast("B"))  # grows without a second copy
            blank[k] += numbers.blank.data
    return [
        Parsed(np.frombuffer(values[k]), np.frombuffer(blank[k], bool), *texts[k])
        for k in range(len(shapes))
    ]


def _tables(
    file: TextIO, dialect: Dialect, positions: list[int], source: str
) -> Iterator[pa.Table]:
    import pyarrow as pa
    from pyarrow import csv

    def too_long(row: Any) -> str:
        return "error" if re.match(r"\W*\d", row.text) else "skip"  # a remark is no broken row

    spaced = dialect.separator == WHITESPACE
    parse = csv.ParseOptions(
        delimiter=" " if spaced else dialect.separator,
        ignore_empty_lines=dialect.width > 1,  # in a single column, one is a missing sample
        pad_short_rows=True,
        invalid_row_handler=too_long,
    )
    convert = csv.ConvertOptions(
        default_column_type=pa.string(),
        include_columns=[str(position) for position in positions],
        null_values=[""],
        strings_can_be_null=True,
    )
    names = [str(position) for position in range(dialect.width)]
    for _ in range(dialect.skip_lines):
        file.readline()
    while text := file.read(_BLOCK_CHARACTERS):
        text += file.readline(_BLOCK_CHARACTERS)
        block = (_single_spaced(text) if spaced else text).encode() or b"\n"
        read = csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names)
        try:
            table = csv.read_csv(pa.py_buffer(block), read, parse, convert)
        except pa.ArrowInvalid as error:
            cause = re.sub(r"CSV parse error: (Row #\d+: )?", "", str(error))
            raise CardiokitError(
                f"{source} has a broken row ({cause}). Look there for a stray separator or quote."
            ) from None
        if len(table):
            yield table


def _single_spaced(text: str) -> str:
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace("\n ", "\n").replace(" \n", "\n").strip(" ")


def _is_null(cells: pa.Array) -> Bools:
    """By DLPack, because Arrow's `to_numpy` imports pandas."""
    return np.from_dlpack(cells.is_null().cast("uint8")).view(bool)


def _floats(cells: pa.Array) -> Floats:
    numbers = cells.cast("float64")
    values = np.frombuffer(numbers.buffers()[1], float, len(numbers), 8 * numbers.offset)
    return np.where(_is_null(numbers) | np.isinf(values), np.nan, values)


def _numbers(cells: pa.Array, decimal: str) -> Parsed:
    import pyarrow as pa
    from pyarrow import compute

    plain = compute.ascii_trim_whitespace(cells)
    try:
        pointed = compute.replace_substring(plain, ",", ".") if decimal == "," else plain
        return Parsed(_floats(pointed), _is_null(cells), {})
    except pa.ArrowInvalid:
        texts = [text or "" for text in plain.to_pylist()]
    numbers = {
        t: math.nan if TOO_WIDE.fullmatch(t) else cell_number(t, decimal) for t in set(texts)
    }
    values = np.array([numbers[text] for text in texts], dtype=float)
    values[np.isinf(values)] = np.nan
    words = {row: text for row, text in enumerate(texts) if numbers[text] is None}
    return Parsed(values, np.array([not text for text in texts]), words)


def _times(cells: pa.Array) -> Parsed:
    from pyarrow import compute

    found = compute.extract_regex(cells, CLOCK_TIME)
    parts = dict(zip((field.name for field in found.type), found.flatten(), strict=True))

    def distinct(name: str, convert: Callable[[str], float]) -> Floats:
        """Each part has few different values, so each is converted once."""
        coded = parts[name].dictionary_encode(null_encoding="encode")
        converted = [convert(text or "") for text in coded.dictionary.to_pylist()]
        return np.take(converted, np.from_dlpack(coded.indices).astype(np.intp))

    def number(name: str) -> Floats:
        pointed = compute.replace_substring_regex(parts[name], "[,:]", ".")
        return _floats(compute.utf8_lpad(pointed, 1, "0"))

    afternoon = distinct("half", lambda half: {"am": 0, "pm": 1}.get(half.casefold(), np.nan))
    hours = distinct("hours", lambda text: float(text or 0))
    hours = np.where(np.isnan(afternoon), hours, hours % 12 + 12 * afternoon)
    minutes = 60 * hours + number("minutes") + number("minutes_alone")
    time_s = 60 * minutes + number("seconds") + number("seconds_alone")
    blank, unread = _is_null(cells), _is_null(found)
    time_s[unread] = np.nan
    words = {int(row): cells[int(row)].as_py() for row in np.flatnonzero(unread & ~blank)}
    blank = blank.copy()
    blank[[row for row, text in words.items() if not text.strip()]] = True
    words = {row: text for row, text in words.items() if not _is_placeholder(text.strip())}
    example = cells[int(unread.argmin())].as_py() or ""
    dates, zones = (
        _changes(cells, part) if re.search(part, example) else {} for part in (DATE, ZONE)
    )
    return Parsed(time_s, blank, words, dates, zones)


def _is_placeholder(text: str) -> bool:
    return text.casefold() in NO_SAMPLE or TOO_WIDE.fullmatch(text) is not None


def _changes(cells: pa.Array, pattern: str) -> dict[int, str]:
    """The text that the pattern's one group finds, by each row in which it changes."""
    from pyarrow import compute

    found = compute.extract_regex(cells, pattern)
    coded = found.flatten()[0].dictionary_encode(null_encoding="encode")
    texts, rows = coded.dictionary.to_pylist(), np.flatnonzero(~_is_null(found))
    codes = np.from_dlpack(coded.indices)[rows]
    new = np.flatnonzero(np.diff(codes, prepend=-1))
    return {int(rows[k]): texts[codes[k]] for k in new}
