"""Cells as version 1 of the table front end reads them, for the models that learnt from it.

It knows no limits, units or missing codes, takes a dash for a gap, has one decimal mark for the
whole table, and shows the bytes of Windows-1252 text as escapes.
"""

from collections.abc import Collection
from itertools import islice

import pandas as pd

from cardiokit.io.numbers import OTHER_MARK, PLAINLY, SPELLINGS, decimal_mark
from cardiokit.io.tables.cells import as_numbers, as_text, by_value, stray_text
from cardiokit.io.tables.quantities import check_decided, n_within, read_quantities

_SAMPLED_CELLS = 5_000


def escaped(text: str) -> str:
    """The `text` as version 1 saw it in a Windows-1252 file."""
    return text.encode("cp1252", "replace").decode("utf-8", "backslashreplace")


def table_mark(cells: pd.DataFrame) -> str:
    """A comma if any of the `cells` has a sure decimal comma, else a point."""
    text = cells.select_dtypes(exclude="number")
    local = (column for _, column in text.items() if column.str.contains(",").any())
    return decimal_mark(cell for each in local for cell in islice(each.dropna(), _SAMPLED_CELLS))


def categories(cells: pd.Series, learnt: Collection[str]) -> pd.Series:
    """A column of `cells` as text, in the spelling of the `learnt` categories."""
    text = as_text(cells, signs=False)
    if not any("\\x" in category for category in learnt):
        return text
    as_bytes = as_text(by_value(cells.astype("str"), lambda each: each.map(escaped)), signs=False)
    return as_bytes.where(as_bytes.isin(learnt), text)


def numbers(
    cells: pd.Series, mark: str, usual: str | None, learnt: tuple[float, float]
) -> pd.Series:
    """Read a column of numbers.

    Parameters
    ----------
    cells : the column, as typed
    mark, usual : the decimal mark by `table_mark`, and that of most columns
    learnt : the training range

    Returns
    -------
    Version 1's reading, unless reading each cell by itself puts more of them in the training
    range. Then a stray cell has set `mark`, and the model never learnt such values.
    """
    read = read_quantities(cells, usual, learnt)
    by_cell = pd.Series(read.values, cells.index)
    if (stray := read.other | (by_cell.notna().to_numpy() & ~read.bare)).any():
        raise stray_text(cells, stray)
    text = as_text(cells, signs=False)
    for point in (mark, OTHER_MARK[mark]):
        if text.dropna().str.fullmatch(SPELLINGS[point]).all():
            first = as_numbers(text.str.translate(PLAINLY[point]))
            if n_within(first.to_numpy(), learnt) >= n_within(read.values, learnt):
                if point == ".":
                    check_decided(cells, read)
                return first
            break
    check_decided(cells, read)
    return by_cell
