"""Finding the separator and the header of a delimited text file."""

from __future__ import annotations

import csv
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from cardiokit.core import limits
from cardiokit.core.errors import CardiokitError
from cardiokit.io.headers import find_header

if TYPE_CHECKING:
    import pandas as pd

WHITESPACE = r"\s+"
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 400, 2**22


@dataclass(frozen=True)
class Layout:
    """How a file is laid out. The data start after `skip_lines` lines."""

    separator: str
    names: tuple[str, ...] | None
    skip_lines: int
    width: int


def open_text(path: Path) -> TextIO:
    """Open a text file. Bytes that are not UTF-8 show as escapes, so values stay distinct."""
    return path.open(encoding="utf-8-sig", errors="backslashreplace")


def head_lines(file: TextIO, source: object) -> list[str]:
    """The first lines of a file that holds text."""
    head = file.read(_SAMPLE_CHARACTERS)
    if "\0" in head:
        raise CardiokitError(f"{source} is not UTF-8 text. Save it as 'CSV UTF-8' and try again.")
    lines = head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    if not any(re.search(r'[^\s,;"|]', line) for line in lines):
        raise CardiokitError(f"{source} is empty. Check that it was saved or copied whole.")
    return lines


def sniff(path: Path) -> Layout:
    """Work out a table's layout from the first lines."""
    with open_text(path) as file:
        lines = head_lines(file, path)
    separator = find_separator(lines)
    rows = [split_cells(line, separator) for line in lines]
    header, first = find_header(rows)
    width = max(map(len, rows[first if header is None else header :]))
    limits.COLUMNS.check(width, path)
    return Layout(separator, None if header is None else tuple(rows[header]), first, width)


def read_delimited(path: Path, layout: Layout, **options: Any) -> pd.DataFrame:
    """The data rows, in columns numbered from 0. `options` go to `pandas.read_csv`."""
    import pandas as pd

    try:
        with open_text(path) as file, warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return pd.read_csv(
                file,
                sep=layout.separator,
                skiprows=layout.skip_lines,
                names=range(layout.width),
                index_col=False,
                skipinitialspace=True,
                **options,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).split("C error: ")[-1].strip()
        raise CardiokitError(
            f"{path} has a broken row ({cause}). Look there for a stray separator or quote."
        ) from None


def find_separator(lines: list[str]) -> str:
    """The first separator that splits most of the later lines, and most of those alike."""
    filled = [line for line in lines if line.strip()]
    body = filled[len(filled) // 2 :][-30:]
    for separator in _SEPARATORS:
        widths = Counter(len(split_cells(line, separator)) for line in body)
        if widths[1] <= 0.25 * len(body):
            return separator
    return ","


def split_cells(line: str, separator: str) -> list[str]:
    """One line's cells, without their quotes and padding."""
    if separator == WHITESPACE:
        line, separator = line.strip().replace("\t", " "), " "
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a field past the reader's size limit
        cells = [line]
    return [cell.strip() for cell in cells]
