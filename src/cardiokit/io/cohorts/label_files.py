"""Reading the table that gives each recording in a folder its label, patient and site."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import pandas as pd

from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.options import DataOptions
from cardiokit.io.cohorts.labels import read_labels
from cardiokit.io.cohorts.table_columns import words
from cardiokit.io.cohorts.table_patients import complete
from cardiokit.io.recording_files import record_name, recording_files, visible_files
from cardiokit.io.recordings import recording_path
from cardiokit.io.tables.cells import find_column, lines
from cardiokit.io.tables.reading import read_table

_FILE = re.compile(r".*(file|path|record|signal).*")
_LABEL = re.compile(
    r"(.+ )?(labels?|class|target|diagnosis|dx|rhythm|outcome|condition|disease|y)( name)?"
)
_PATIENT = re.compile(
    r"(patient|pat|pt|subject|subj|participant|person|case) ?(id|no|nr|num|number|code|name)?"
    r"|[ps]?id|mrn"
)
_SITE = re.compile(r"(site|hospital|cent(er|re)|clinic) ?(id|name|code)?")


class Labelled(NamedTuple):
    """`rows` has the columns path and label, and patient and site where the file gives them."""

    rows: pd.DataFrame
    target: str


def read_label_file(path: Path, folder: Path, options: DataOptions) -> Labelled:
    """Match the rows of `path` one to one with the recordings in `folder`."""
    cells, index = read_table(path, options.sheet), _FileIndex(folder, without=path)
    numbers = [str(n) for n in range(1, cells.shape[1] + 1)]
    if list(cells) != numbers and any(map(index.find, cells)):  # the top row is no header
        top = pd.DataFrame([list(cells)], index=[cells.index[0] - 1], columns=numbers, dtype="str")
        cells = pd.concat([top, cells.set_axis(numbers, axis=1)])
    asked = {"label": options.target, "patient": options.group, "site": options.site}
    columns = {role: find_column(cells, name) for role, name in asked.items() if name is not None}
    files = _file_column(cells, index, path)
    rest = [name for name in cells if name not in (files, *columns.values(), *options.drop)]
    for role, pattern, option in (("patient", _PATIENT, "group"), ("site", _SITE, "site")):
        if role not in columns and (name := _named(rest, pattern, role, option)):
            columns[role] = name
            rest.remove(name)
    if "label" not in columns:
        columns["label"] = _label_column(rest, cells, path)
    cells[columns["label"]] = read_labels(cells[columns["label"]])
    rows = pd.DataFrame({"path": _paths(cells[files], index, path)}, index=cells.index)
    if (blank := cells[columns["label"]].isna()).any():
        raise _unlabelled(path, cells[files][blank])
    rows = rows.assign(**{role: complete(cells[name], role) for role, name in columns.items()})
    rows = rows.drop_duplicates()
    if (twice := rows["path"].duplicated(keep=False)).any():
        raise CardiokitError(
            f"{path.name} lists {listing(cells[files][rows.index[twice]].unique())} more than once "
            f"with different values ({lines(rows.index[twice])}). Keep one row for each file."
        )
    listed = {*rows["path"], *index.ignored}
    if stray := [record_name(p, folder) for p in recording_files(folder) if p not in listed]:
        raise _unlabelled(path, stray)
    return Labelled(rows.sort_values("path"), columns["label"])


class _FileIndex:
    """Finds a file as people write it: with or without its folders, suffix and leading zeros."""

    def __init__(self, folder: Path, without: Path) -> None:
        self.folder = folder
        files = visible_files(folder)
        self.ignored = {path for path in files if path.samefile(without)}
        self._recordings = set(recording_files(folder))
        self._by_key: dict[tuple[str, ...], set[Path]] = defaultdict(set)
        for path in set(files) - self.ignored:
            *folders, name = map(_folded, path.relative_to(folder).parts)
            stem = _folded(path.stem)
            for last in {name, stem, stem.lstrip("0") or "0"}:
                for depth in range(len(folders) + 1):
                    self._by_key[*folders[depth:], last].add(recording_path(path))

    def find(self, entry: str) -> set[Path]:
        """The files that match the longest possible tail of `entry`."""
        parts = PureWindowsPath(_folded(str(entry))).parts  # takes either kind of slash
        tails = (self._by_key.get(parts[depth:]) for depth in range(len(parts)))
        found = next(filter(None, tails), set())
        found = found & self._recordings or found
        return {p for p in found if len(p.relative_to(self.folder).parts) == len(parts)} or found


def _folded(name: str) -> str:
    """macOS stores an accented letter as two characters, and a spreadsheet as one."""
    return unicodedata.normalize("NFC", name).casefold()


def _file_column(cells: pd.DataFrame, index: _FileIndex, path: Path) -> str:
    def merit(name: str) -> tuple[int, bool]:
        found = sum(bool(index.find(entry)) for entry in cells[name].dropna().unique())
        return found, bool(_FILE.fullmatch(words(name)))

    merits = {name: merit(name) for name in cells}
    best = max(merits, key=merits.__getitem__)
    n_found, named = merits[best]
    if not named and 2 * n_found <= cells[best].nunique():
        raise CardiokitError(
            f"No column of {path.name} names the files in {index.folder}. Add a column 'file'; "
            f"it has: {listing(cells)}."
        )
    return best


def _paths(entries: pd.Series, index: _FileIndex, path: Path) -> list[Path]:
    complete(entries, "file")
    found = entries.map(index.find)
    if (absent := found.map(len) == 0).any():
        raise CardiokitError(
            f"{path.name} labels files that are not in {index.folder}: {listing(entries[absent])} "
            f"({lines(entries.index[absent])}). Add the files, or remove those rows."
        )
    for entry, matches in zip(entries, found, strict=True):
        if len(matches) > 1:
            names = sorted(record_name(match, index.folder) for match in matches)
            raise CardiokitError(
                f"'{entry}' in {path.name} could be any of {listing(names)}. Write it in full."
            )
    return [min(matches) for matches in found]


def _named(names: list[str], pattern: re.Pattern[str], role: str, option: str) -> str | None:
    matches = [name for name in names if pattern.fullmatch(words(name))]
    matches = [name for name in matches if words(name) != "id"] or matches
    if len(matches) > 1:
        raise CardiokitError(
            f"The {role} could be in any of {listing(matches)}. Name its column with --{option}."
        )
    return matches[0] if matches else None


def _label_column(rest: list[str], cells: pd.DataFrame, path: Path) -> str:
    name = rest[0] if len(rest) == 1 else _named(rest, _LABEL, "label", "target")
    if name is None:
        raise CardiokitError(
            f"It is not evident which column of {path.name} holds the labels. "
            f"Name one with --target: {listing(cells)}."
        )
    return name


def _unlabelled(path: Path, names: Iterable[str]) -> CardiokitError:
    return CardiokitError(
        f"{path.name} has no label for {listing(names)}. "
        "Give each a label, or move it out of the folder."
    )
