"""Finding the separator and the header of a delimited text file."""

from __future__ import annotations

import csv
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from cardiokit.core import limits
from cardiokit.core.errors import CardiokitError
from cardiokit.io.headers import find_header
from cardiokit.io.numbers import is_number

if TYPE_CHECKING:
    import pandas as pd

WHITESPACE = r"\s+"
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK_BYTES, _HEADER_LINES = 2**16, 50
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 400, 2**22


@dataclass(frozen=True)
class Layout:
    """How a file is laid out. The data start after `skip_lines` lines."""

    separator: str
    names: tuple[str, ...] | None
    skip_lines: int
    width: int


def open_text(path: Path) -> TextIO:
    """Open the text file at `path`, in UTF-8, UTF-16 or Windows-1252, with any line ends."""
    import chardet

    with path.open("rb") as file:  # plain ASCII says nothing, so the sample starts after it
        blocks = iter(lambda: file.read(_BLOCK_BYTES), b"")
        sample = next((b for b in blocks if not b.isascii() or b"\0" in b), b"")
        sample += file.read(_BLOCK_BYTES)
    found = chardet.detect(sample, max_bytes=_BLOCK_BYTES + 4, include_encodings=_ENCODINGS)
    return path.open(encoding=found["encoding"] or "utf-8", errors="backslashreplace")


def head_lines(file: TextIO, source: object) -> list[str]:
    """The first lines of a file that holds text."""
    head = file.read(_SAMPLE_CHARACTERS)
    if "\0" in head:
        raise CardiokitError(
            f"{source} is not UTF-8 text, nor in any other format that cardiokit reads. Export it "
            "from its program in one of the formats that the manual lists."
        )
    lines = head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    if not any(re.search(r'[^\s,;"|]', line) for line in lines):
        raise CardiokitError(f"{source} is empty. Check that it was saved or copied whole.")
    return lines


def sniff(path: Path) -> Layout:
    """Work out a table's layout from the first lines."""
    with open_text(path) as file:
        lines = head_lines(file, path)
    separator = find_separator(lines)
    rows = [split_cells(line, separator) for line in _unwrapped(lines, separator)]
    header, first = find_header(rows)
    width = max(map(len, rows[first if header is None else header :]))
    limits.COLUMNS.check(width, path)
    return Layout(separator, None if header is None else tuple(rows[header]), first, width)


def _unwrapped(lines: list[str], separator: str) -> list[str]:
    """Join a header whose quoted names are wrapped onto its last line, and blank the others."""
    lines = list(lines)
    odd = [k for k, line in enumerate(lines[:_HEADER_LINES]) if line.count('"') % 2]
    if len(odd) >= 2:
        first, last = odd[:2]
        names = " ".join(lines[first : last + 1])
        if not any(
            is_number(c) for line in lines[: last + 1] for c in split_cells(line, separator)
        ):
            lines[first : last + 1] = [""] * (last - first) + [names]
    return lines


def read_delimited(rows: TextIO, layout: Layout, source: object) -> pd.DataFrame:
    """The data `rows` of `source` as text, split by its `layout` into columns numbered from 0."""
    import pandas as pd

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return pd.read_csv(
                rows,
                sep=layout.separator,
                names=range(layout.width),
                index_col=False,
                skipinitialspace=True,
                dtype="str",
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).split("C error: ")[-1].strip()
        cause = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + layout.skip_lines), cause)
        raise CardiokitError(
            f"{source} has a broken row ({cause}). Look there for a stray separator or quote."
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
