"""Reading a table from delimited text, xlsx, Parquet, SPSS, Stata, SAS or a data frame."""

from collections import Counter
from collections.abc import Sequence
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from cardiokit.core import limits
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.table import Table
from cardiokit.io.delimited import Layout, open_text, read_delimited, sniff
from cardiokit.io.tables.cells import lines
from cardiokit.io.tables.quantities import plain_numbers, usual_mark
from cardiokit.io.tables.quotes import mend_quotes
from cardiokit.io.tables.statistics_files import READERS, read_statistics_file
from cardiokit.io.tables.workbooks import read_sheet

_WORKBOOKS = (".xlsx", ".xlsm")
_BLOCK_CHARACTERS = 2**22


def load_table(
    source: Path | str | pd.DataFrame, sheet: str | None = None, usual_sheet: str | None = None
) -> Table:
    """Read a table's cells as they were typed.

    Parameters
    ----------
    source : a file or a data frame
    sheet : the sheet of a workbook to read
    usual_sheet : the sheet to read if there is one of that name, and `sheet` is not given

    Returns
    -------
    The table, indexed by row number in the file and without its empty rows. The columns of a file
    with no header are named "1", "2" and so on.
    """
    if isinstance(source, pd.DataFrame):
        refuse_sheet(sheet, "A data frame")
        return Table("data frame", _from_frame(source, "The data frame"))
    path = Path(source)
    if not path.is_file():
        raise CardiokitError(f"There is no file {path}. Check the path.")
    limits.TABLE_BYTES.check(path.stat().st_size, path)
    suffix = path.suffix.casefold()
    if suffix in {".xls", ".ods", ".numbers", ".gz", ".zip"}:
        raise CardiokitError(f"{path} is a {suffix} file. Save it as CSV, xlsx or Parquet.")
    if suffix not in _WORKBOOKS:
        refuse_sheet(sheet, path)
    if suffix not in (*_WORKBOOKS, ".parquet", *READERS):
        return _read_text(path)
    try:
        if suffix in _WORKBOOKS:
            chosen, findings = read_sheet(path, sheet, usual_sheet)
            return Table(path.name, _tidy(chosen.cells, chosen.header, path), findings=(*findings,))
        frame, nominal = read_statistics_file(path) if suffix in READERS else (_parquet(path), ())
        return Table(path.name, _from_frame(frame, path), categorical=nominal)
    except (CardiokitError, MemoryError):
        raise
    except Exception as error:  # the libraries raise many kinds for a damaged file
        raise CardiokitError(
            f"{path} is not a readable {suffix} file ({error}). Save or copy it again."
        ) from error


def read_table(source: Path | str | pd.DataFrame, sheet: str | None = None) -> pd.DataFrame:
    """The cells of `load_table(source, sheet)`, with numbers in a local spelling made plain."""
    table = load_table(source, sheet)
    return plain_numbers(table.cells, usual_mark(table))


def refuse_sheet(sheet: str | None, source: object) -> None:
    """Stop if a `sheet` is asked of a `source` that is no workbook."""
    if sheet is not None:
        raise CardiokitError(f"{source} has no sheets. Leave out --sheet, which is for xlsx files.")


def _read_text(path: Path) -> Table:
    layout = sniff(path)
    quoted = _survey(path, layout)
    with open_text(path) as file:
        for _ in range(layout.skip_lines):
            file.readline()
        start = file.tell()
        rows = file.read().split("\n") if quoted else []
        mended = StringIO("\n".join(rows)) if mend_quotes(rows, layout, path) else None
        del rows
        file.seek(start)
        cells = read_delimited(mended or file, layout, path)
    cells.index += layout.skip_lines + 1
    if layout.names is not None:
        spilled = cells.iloc[:, len(layout.names) :].notna().any(axis=1)
        if spilled.any():
            raise CardiokitError(
                f"{path} has more cells than its header names ({lines(cells.index[spilled])}). "
                "Look there for a stray separator, or name every column."
            )
    return Table(path.name, _tidy(cells, layout.names, path), english=layout.separator == ",")


def _survey(path: Path, layout: Layout) -> bool:
    """Check the size of a text table, whatever its line ends, and say whether it has quotes."""
    n_rows, quoted, block = -layout.skip_lines, False, "\n"
    with open_text(path) as file:
        for block in iter(lambda: file.read(_BLOCK_CHARACTERS), ""):
            n_rows, quoted = n_rows + block.count("\n"), quoted or '"' in block
    limits.check_table(n_rows + (not block.endswith("\n")), layout.width, path)
    return quoted


def _parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    metadata = parquet.read_metadata(path)
    limits.check_table(metadata.num_rows, metadata.num_columns, path)
    return pd.read_parquet(path)


def _from_frame(frame: pd.DataFrame, source: object) -> pd.DataFrame:
    limits.check_table(len(frame), len(frame.columns), source)
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    names = [str(name).strip() for name in frame.columns]
    cells = frame.set_axis(range(1, len(frame) + 1)).set_axis(range(len(names)), axis=1)
    cells = cells.astype(dict.fromkeys(cells.select_dtypes(exclude="number"), "str"))
    return _tidy(cells, names, source, keep_empty_rows=True)


def _tidy(
    cells: pd.DataFrame,
    header: Sequence[str] | None,
    source: object,
    *,
    keep_empty_rows: bool = False,
) -> pd.DataFrame:
    """Name the columns, and remove what is only layout."""
    given = dict(enumerate(header or ()))
    columns = []
    filled, is_header = np.zeros(len(cells), bool), np.full(len(cells), header is not None)
    for j, column in enumerate(each.array for _, each in cells.items()):
        if column.dtype == "str":
            column = pd.Index(column).str.strip().array
            if (blank := column == "").any():
                column[blank] = None
        present = ~column.isna()
        if given.get(j) or present.any():
            name = given.get(j) or (f"Unnamed: {j}" if header else str(j + 1))
            columns.append((name, column))
            filled |= present
            if not keep_empty_rows and given.get(j) and is_header.any():
                is_header &= column == name
    if twice := [name for name, count in Counter(name for name, _ in columns).items() if count > 1]:
        raise CardiokitError(f"{source} has two columns named {listing(twice)}. Rename one.")
    cells = pd.DataFrame(dict(columns), index=cells.index, copy=False)
    if not keep_empty_rows and not (kept := filled & ~is_header).all():
        cells = cells[kept]
    if cells.empty:
        raise CardiokitError(f"{source} has no data rows. Check that it was saved whole.")
    return cells
