"""Reading a number from a cell of a table or of a text signal."""

import math
import re
from collections.abc import Iterable

MISSING = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "<na>", "null", "missing"}
    | {"#n/a", "#na", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "\\n"}
)
NO_SAMPLE = MISSING | {"none", "inf", "-inf", "-nan"}
OTHER_MARK = {".": ",", ",": "."}
#: For each decimal mark, the pattern of a number in lower case. Python and Arrow both read it.
SPELLINGS = {
    mark: rf"[+\-−]?(?:\d{{1,3}}(?:[{group} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:e[+-]?\d+)? ?%?"
    for mark, group in OTHER_MARK.items()
}
#: For each decimal mark, the translation of such a number into one that `float` reads.
PLAINLY = {
    mark: str.maketrans({**dict.fromkeys(f"{group} '’%"), mark: ".", "−": "-"})
    for mark, group in OTHER_MARK.items()
}
_NUMBER = re.compile(r"[+\-−]?[\d.,'\s]*\d[.,]?([eE][+-]?\d+)?\s?%?")
_SURE_COMMA = re.compile(r"[+\-−]?(\d*,(\d{1,2}|\d{4,})|(0|\d{4,}|\d+\.\d{3}),\d+)([eE].*|\s?%)?")


def is_number(cell: str) -> bool:
    """Whether a cell is a number in any common spelling."""
    return len(cell) < 64 and _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str], *, grouping: bool = True) -> str:
    """A comma if some cell cannot be read otherwise, else a point.

    Where `grouping` of digits is unusual, a comma in every cell (-85,057) is enough too.
    """
    cells = list(cells)
    everywhere = not grouping and all("," in cell and "." not in cell for cell in cells)
    sure = any("," in cell and _SURE_COMMA.fullmatch(cell) for cell in cells)
    return "," if everywhere or sure else "."


def cell_number(cell: str, decimal: str) -> float | None:
    """The number in a cell, in any common spelling; NaN if it is marked missing, None for text."""
    cell = " ".join(cell.strip().strip("'\"").casefold().split())
    if cell in NO_SAMPLE:
        return math.nan
    likelier = "." if "." in cell else decimal
    for mark in (likelier, OTHER_MARK[likelier]):
        if is_number(cell) and re.fullmatch(SPELLINGS[mark], cell):
            return float(cell.translate(PLAINLY[mark]))
    return None
