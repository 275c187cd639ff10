"""Finding where the data start among the first rows of a table or of a text signal."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from cardiokit.io.numbers import MISSING, NO_SAMPLE, is_number

#: An optional ISO date, then h:m:s or m:s.f. Python and Arrow both read this pattern.
CLOCK_TIME = (
    r"(?:(?P<day>\d{4}-\d\d-\d\d)[ T])?"
    r"(?:(?P<hours>\d+):(?P<minutes>\d\d?):(?P<seconds>\d\d?(?:[.,:]\d+)?)"
    r"|(?P<minutes_alone>\d+):(?P<seconds_alone>\d\d[.,]\d+)) ?(?P<half>[AaPp][Mm])?"
)
_NUMERIC = ("number", "time")
Rows = Sequence[Sequence[str]]


def column_shapes(body: Rows) -> list[str]:
    """What most cells of each column hold: "number", "time", "text" or "missing"."""
    width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
    columns = list(zip_longest(*body, fillvalue=""))[:width]
    counts = [Counter(s for s in map(_shape, column) if s != "missing") for column in columns]
    empty = "missing" if any(counts) else "number"
    return [count.most_common(1)[0][0] if count else empty for count in counts]


def filled_width(shapes: Sequence[str]) -> int:
    """The columns up to the last with anything in it, as lines may end in separators."""
    return max((n for n, shape in enumerate(shapes, 1) if shape != "missing"), default=0)


def first_data_row(rows: Rows, shapes: Sequence[str]) -> int | None:
    """Where rows start to be shaped like the body. One with a single bad cell is still data."""

    def alike(row: Sequence[str]) -> list[bool]:
        found = list(map(_shape, row))
        if 2 * len(row) <= filled_width(shapes) or set(found) - {"missing"} == {"text"}:
            return [False]
        pairs = zip(shapes, found, strict=False)
        return [shape in (usual, "missing") for usual, shape in pairs if usual in _NUMERIC]

    def is_spoilt_data(row: Sequence[str]) -> bool:
        numeric = [_shape(cell) in _NUMERIC for cell in row]
        return alike(row).count(False) <= 1 and len(row) > 1 and (numeric[0] or sum(numeric) > 1)

    steady = (n for n in range(len(rows)) if all(all(alike(row)) for row in rows[n : n + 3]))
    first = next(steady, None)
    while first and len(rows[first - 1]) == len(rows[first]) and is_spoilt_data(rows[first - 1]):
        first -= 1
    return first


def find_header(rows: Rows) -> tuple[int | None, int]:
    """The index of a table's header row, if there is one, and of its first data row."""
    places = [index for index, row in enumerate(rows) if any(row)]
    filled = [rows[index] for index in places]
    body = filled[len(filled) // 2 :][-30:]
    shapes = column_shapes(body)
    first = first_data_row(filled, shapes)
    if first is None:
        header = max(places, key=lambda index: sum(map(bool, rows[index])))
        return header, header + 1
    if [cell for cell in filled[first] if cell][:4] == ["0", "1", "2", "3"]:
        return places[first], places[first] + 1  # as pandas names columns
    values = {cell for row in filled[first:][-len(body) :] for cell in row}

    def words(index: int) -> int:
        """Cells that could be names. A data row with one spoilt number has fewer."""
        cells = {cell for cell in rows[index] if cell.casefold() not in MISSING} - values
        return sum(not is_number(cell) for cell in cells)

    above = [i for i in places[:first] if 2 * sum(map(bool, rows[i])) >= shapes.count("number")]
    if not above:
        return None, places[first]
    header = max(reversed(above), key=words)
    return header, header + 1


def _shape(cell: str) -> str:
    if cell.casefold() in NO_SAMPLE:
        return "missing"
    return "number" if is_number(cell) else "time" if re.search(CLOCK_TIME, cell[:64]) else "text"
