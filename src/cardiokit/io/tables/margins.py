"""Rows at the edges of a table that are no patients: units under the header, totals at the foot."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cardiokit.core.findings import Finding
from cardiokit.core.table import Table
from cardiokit.io.numbers import MISSING, is_number
from cardiokit.io.tables.cells import lines
from cardiokit.io.tables.quantities import is_unit, read_quantities, unit_key, usual_mark

_SUMMARY = re.compile(
    r"((grand|sub) ?)?totals?|sum(me|a)?"
    r"|gesamt|mean|average|median|sd|std\.? ?dev|mittelwert|moyenne"
)
_FOOT_ROWS, _FEWEST_ROWS, _SUMMED_COLUMNS = 6, 5, 12


def without_margins(table: Table) -> Table:
    """The `table` without a row of units or rows of totals, and with a finding that names them."""
    cells = table.cells
    if len(cells) < _FEWEST_ROWS:
        return table
    rows = [cells.index[0]] if _holds_units(cells) else []
    rows += [row for row in cells.index[1:][-_FOOT_ROWS:] if _is_called_a_summary(cells, row)]
    if cells.index[-1] not in rows and _ends_in_sums(cells, usual_mark(table)):
        rows.append(cells.index[-1])
    if not rows:
        return table
    finding = Finding("summary_rows", f"Left out as units or totals, not patients: {lines(rows)}.")
    return replace(table, cells=cells.drop(index=rows), findings=(*table.findings, finding))


def _texts(row: pd.Series) -> list[str]:
    return [
        text if text not in MISSING else "" for text in row.astype("str").fillna("").str.lower()
    ]


def _holds_units(cells: pd.DataFrame) -> bool:
    first, second = _texts(cells.iloc[0]), _texts(cells.iloc[1])
    if any(map(is_number, first)):
        return False
    above_numbers = (top for top, below in zip(first, second, strict=True) if is_number(below))
    return any(is_unit(unit_key(top.strip("()[]"))) for top in above_numbers)


def _is_called_a_summary(cells: pd.DataFrame, row: int) -> bool:
    """Its first cell is a word like Total, which is no category of that column."""
    j, text = next(((j, text) for j, text in enumerate(_texts(cells.loc[row])) if text), (0, ""))
    if not _SUMMARY.fullmatch(re.sub(r" ?(:|\(.*\))$", "", text)):
        return False
    column = cells.iloc[:, j].dropna()
    among_numbers = all(map(is_number, column.drop(index=row).astype("str")[:_FEWEST_ROWS]))
    return among_numbers or not column.duplicated(keep=False)[row]


def _ends_in_sums(cells: pd.DataFrame, usual: str | None) -> bool:
    """Whether most of the last row's numbers are the sums of their columns."""
    numeric = [j for j, text in enumerate(_texts(cells.iloc[-1])) if is_number(text)]
    summed = []
    for j in numeric[:_SUMMED_COLUMNS]:
        values = np.nan_to_num(read_quantities(cells.iloc[:, j], usual).values)
        above, last = values[:-1], values[-1]
        summed.append(np.count_nonzero(above) > 2 and np.isclose(np.sum(above), last, rtol=1e-3))
        if len(summed) == 3 and not any(summed):
            break
    return bool(sum(summed) >= max(2, len(summed) / 2))
