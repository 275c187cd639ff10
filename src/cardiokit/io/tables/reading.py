"""Reading a table from CSV, TSV, xlsx, Parquet or a data frame."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

import pandas as pd

from cardiokit.core import limits
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.io.delimited import read_delimited, sniff
from cardiokit.io.headers import find_header
from cardiokit.io.numbers import OTHER_MARK, PLAINLY, SPELLINGS, decimal_mark
from cardiokit.io.tables.cells import as_text, lines


def read_table(source: Path | str | pd.DataFrame) -> pd.DataFrame:
    """The table's cells as typed, indexed by their row number in the file.

    Empty rows are left out, numbers in a local spelling are rewritten plainly, and the columns of
    a file with no header are named "1", "2" and so on.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "The data frame")
    path = Path(source)
    if not path.is_file():
        raise CardiokitError(f"There is no file {path}. Check the path.")
    limits.TABLE_BYTES.check(path.stat().st_size, path)
    suffix = path.suffix.casefold()
    if suffix in {".xls", ".ods", ".numbers", ".sav", ".dta", ".sas7bdat", ".gz", ".zip"}:
        raise CardiokitError(f"{path} is a {suffix} file. Save it as CSV, xlsx or Parquet.")
    read = {".xlsx": _read_xlsx, ".xlsm": _read_xlsx, ".parquet": _read_parquet}.get(suffix)
    if read is None:
        return _read_text(path)
    try:
        return read(path)
    except (CardiokitError, MemoryError):
        raise
    except Exception as error:  # the libraries raise many kinds for a damaged file
        raise CardiokitError(
            f"{path} is not a readable {suffix} file ({error}). Save or copy it again."
        ) from error


def _check_size(n_rows: int, n_columns: int, source: object) -> None:
    limits.ROWS.check(n_rows, source)
    limits.COLUMNS.check(n_columns, source)
    limits.CELLS.check(n_rows * n_columns, source)


def _read_text(path: Path) -> pd.DataFrame:
    layout = sniff(path)
    with path.open("rb") as file:
        n_lines = sum(block.count(b"\n") for block in iter(lambda: file.read(2**24), b""))
    _check_size(n_lines - layout.skip_lines, layout.width, path)
    cells = read_delimited(
        path, layout, dtype="str", keep_default_na=False, na_values=[""], skip_blank_lines=False
    )
    cells.index += layout.skip_lines + 1
    if layout.names is not None:
        spilled = cells.iloc[:, len(layout.names) :].notna().any(axis=1)
        if spilled.any():
            raise CardiokitError(
                f"{path} has more cells than its header names ({lines(cells.index[spilled])}). "
                "Look there for a stray separator, or name every column."
            )
    return _tidy(cells, layout.names, path, english=layout.separator == ",")


def _read_xlsx(path: Path) -> pd.DataFrame:
    """The sheet with the most cells."""
    import openpyxl

    with ZipFile(path) as archive:
        limits.UNPACKED_BYTES.check(sum(item.file_size for item in archive.infolist()), path)
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    try:
        sheets = []
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record wrong ones
            rows, width = [], 0
            for row in sheet.iter_rows(values_only=True):
                rows.append([None if cell is None else str(cell).strip() for cell in row])
                width = max(width, len(row))
                _check_size(len(rows), width, path)
            rows = [row + [None] * (width - len(row)) for row in rows]
            sheets.append(pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype="str"))
    finally:
        book.close()
    cells = max(sheets, key=lambda sheet: sheet.count().sum())
    top = cells.head(400).fillna("").to_numpy().tolist()
    if not any(map(any, top)):
        raise CardiokitError(f"{path} is empty. Check that it was saved whole.")
    header, first = find_header(top)
    return _tidy(cells.iloc[first:], None if header is None else top[header], path)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    metadata = parquet.read_metadata(path)
    _check_size(metadata.num_rows, metadata.num_columns, path)
    return _from_frame(pd.read_parquet(path), path)


def _from_frame(frame: pd.DataFrame, source: object) -> pd.DataFrame:
    _check_size(len(frame), len(frame.columns), source)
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
    english: bool = False,
    keep_empty_rows: bool = False,
) -> pd.DataFrame:
    """Name the columns, and remove what is only layout."""
    given = dict(enumerate(header or ()))
    text = list(cells.select_dtypes(exclude="number"))
    for j in text:
        stripped = cells[j].str.strip()
        cells[j] = stripped.mask(stripped == "")
    cells = cells[[j for j in cells if given.get(j) or cells[j].notna().any()]]
    names = [given.get(j) or (f"Unnamed: {j}" if header else str(j + 1)) for j in cells]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise CardiokitError(f"{source} has two columns named {listing(twice)}. Rename one.")
    cells = cells.set_axis(names, axis=1)
    if not keep_empty_rows:
        repeated_header = cells.astype("str").eq(names).all(axis=1) & (header is not None)
        cells = cells[cells.notna().any(axis=1) & ~repeated_header]
    if cells.empty:
        raise CardiokitError(f"{source} has no data rows. Check that it was saved whole.")
    return _plain_numbers(cells, source, english)


def _plain_numbers(cells: pd.DataFrame, source: object, english: bool) -> pd.DataFrame:
    """Rewrite decimal commas, digit grouping and percent signs in columns of numbers."""
    text = cells.select_dtypes(exclude="number")
    local = [name for name in text if text[name].str.contains("[,%−'’ \u00a0\u202f]").any()]
    if not local:
        return cells
    mark = decimal_mark(cell for name in local for cell in islice(text[name].dropna(), 5_000))
    for name in text if mark == "," else local:
        values = as_text(text[name])
        # One column may be typed the other way from the rest.
        for point in (mark, OTHER_MARK[mark]):
            if values.dropna().str.fullmatch(SPELLINGS[point]).all():
                break
        else:
            continue
        doubtful = values.str.fullmatch(r"[+-]?\d{1,3},\d{3}")
        if point == "." and doubtful.any() and not (english or _has_points(text)):
            raise CardiokitError(
                f"'{values[doubtful].iloc[0]}' in column '{name}' of {source} "
                f"({lines(values.index[doubtful][:1])}) may have a decimal or a thousands comma. "
                "Save the numbers with decimal points and no grouping."
            )
        cells[name] = values.str.translate(PLAINLY[point])
    return cells


def _has_points(text: pd.DataFrame) -> bool:
    return any(text[name].str.fullmatch(r"[+-]?[\d,]*\.(?:\d\d?|\d{4,})").any() for name in text)
