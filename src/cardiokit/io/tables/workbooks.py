"""Choosing and reading the sheet of an xlsx workbook that holds the table."""

from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import pandas as pd

from cardiokit.core import limits
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.io.headers import find_header
from cardiokit.io.tables.cells import find_column, match_column, name_key

_TOP_ROWS = 400


class Sheet(NamedTuple):
    """The cells below the `header`, indexed by row number, in columns numbered from 0."""

    title: str
    header: list[str] | None
    cells: pd.DataFrame


def read_sheet(path: Path, wanted: str | None, usual: str | None) -> tuple[Sheet, list[Finding]]:
    """Read one sheet of a workbook.

    Parameters
    ----------
    path : the workbook
    wanted : the sheet to read, even if it is hidden
    usual : the sheet to read if none is wanted and the workbook shows one of that name

    Returns
    -------
    That sheet or else the fullest visible one, and a finding that names any others.
    """
    import openpyxl

    with ZipFile(path) as archive:
        limits.UNPACKED_BYTES.check(sum(item.file_size for item in archive.infolist()), path)
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    try:
        titles = [sheet.title for sheet in book.worksheets]
        visible = [title for title in titles if book[title].sheet_state == "visible"]
        named = (
            find_column(titles, wanted, "sheet") if wanted else match_column(visible, usual or "")
        )
        read = [_read(book[title], path) for title in ([named] if named else visible)]
    finally:
        book.close()
    sheets = sorted(filter(None, read), key=lambda sheet: -sheet.cells.count().sum())
    if not sheets:
        others = f", or choose a sheet with --sheet: {listing(titles)}" if len(titles) > 1 else ""
        raise CardiokitError(f"{path} is empty. Check that it was saved whole{others}.")
    chosen = sheets[0]
    if rivals := [sheet.title for sheet in sheets[1:] if _same_columns(chosen, sheet)]:
        raise CardiokitError(
            f"{path} has the same columns on several sheets ({listing([chosen.title, *rivals])}). "
            "Choose one with --sheet, or put the rows to be read on a single sheet."
        )
    unread = [t if t in visible else f"{t} (hidden)" for t in titles if t != chosen.title]
    message = f"Read the sheet '{chosen.title}', and not {listing(unread)}. --sheet picks another."
    return chosen, [Finding("sheet", message)] if unread else []


def _read(sheet: Any, path: Path) -> Sheet | None:
    """Cells that hold only formatting take no room."""
    sheet.reset_dimensions()  # some programs record wrong ones
    rows, width = {}, 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        row = ["" if cell is None else str(cell).strip() for cell in values]
        while row and not row[-1]:
            row.pop()
        if row:
            rows[number], width = row, max(width, len(row))
            limits.check_table(len(rows), width, path)
    if not rows:
        return None
    padded = [row + [""] * (width - len(row)) for row in rows.values()]
    header, first = find_header(padded[:_TOP_ROWS])
    cells = pd.DataFrame(padded, index=list(rows), dtype="str").iloc[first:]
    return Sheet(sheet.title, None if header is None else padded[header], cells.mask(cells == ""))


def _same_columns(chosen: Sheet, other: Sheet) -> bool:
    """Whether another sheet may hold more rows of the same table, or another version of it."""
    if other.cells.empty:
        return False
    if chosen.header is None or other.header is None:
        return chosen.cells.shape[1] == other.cells.shape[1]
    ours, theirs = ({name_key(name) for name in s.header or () if name} for s in (chosen, other))
    return 2 * len(ours & theirs) > len(ours)
