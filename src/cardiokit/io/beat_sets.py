"""Sets of labelled beats to compare: WFDB annotation files, `beats.csv`, and folders of them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Floats, Texts
from cardiokit.core.beats import AAMI_CLASS
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.waves import TIME_COLUMNS
from cardiokit.io.delimited import open_text
from cardiokit.io.formats.wfdb_marks import ANNOTATORS, read_annotations
from cardiokit.io.recording_files import TEXT_SUFFIXES, visible_files
from cardiokit.io.recordings import BINARY_FORMATS
from cardiokit.io.tables.cells import as_numbers, find_column, lines, match_column
from cardiokit.io.tables.reading import read_table

_BEATS_FILE = "beats.csv"
_FARTHEST_S = 1.5
_NO_ANNOTATORS = {*BINARY_FORMATS, *TEXT_SUFFIXES, "", ".dat", ".json", ".html", ".md", ".xws"}


class BeatSet(NamedTuple):
    """One record's beats in time order. A table has no `rate_hz`, and may have no `classes`."""

    time_s: Floats
    classes: Texts | None
    rhythms_s: dict[str, Floats]  # spans of "vf" and "af", where the file marks such rhythms
    rate_hz: float | None
    boundaries_s: Floats | None = None  # (n, 5), where a table has such columns


def beat_files(path: Path, annotator: str | None = None) -> dict[str, Path]:
    """Each record's file of beats, by the record's name.

    In a folder these are the files that end in `annotator`; by default `<record>/beats.csv`, else
    the usual annotation files, else the only other kind of file there.
    """
    if path.is_file():
        return {_record(path): path}
    if not path.is_dir():
        raise CardiokitError(f"There is no file or folder {path}. Check the path.")
    files = visible_files(path)
    chosen = [] if annotator else [file for file in files if file.name == _BEATS_FILE]
    others = {file.suffix for file in files} - _NO_ANNOTATORS
    usual = [*ANNOTATORS, *(others if len(others) == 1 else ()), ".csv"]
    for suffix in [f".{annotator.lstrip('.')}"] if annotator else usual:
        chosen = chosen or [file for file in files if file.suffix == suffix]
    if not chosen:
        raise CardiokitError(
            f"{path} holds no {annotator or 'evident'} annotation files. Name their suffix with "
            f"--reference-annotator or --test-annotator ({listing(sorted(others)) or 'none'} seen)."
        )
    by_record: dict[str, Path] = {}
    for file in chosen:
        if (first := by_record.setdefault(_record(file), file)) != file:
            raise CardiokitError(f"{first} and {file} have one record name. Score a subfolder.")
    return by_record


def read_beat_set(path: Path, fs: float | None = None) -> BeatSet:
    """Read annotations, or a table with the columns `time_s` and, optionally, `label` and waves."""
    if path.suffix.lower() in TEXT_SUFFIXES:
        return _read_beat_table(path)
    if path.suffix.lower() in _NO_ANNOTATORS:
        raise CardiokitError(f"{path} is no annotation file. Give one like 100.atr, or beats.csv.")
    marks = read_annotations(path, fs=fs)
    spans, names = marks.rhythms()
    rhythms = {"vf": marks.flutter_spans(), "af": spans[names == "AFIB"]}
    rhythms_s = {k: v / marks.rate_hz for k, v in rhythms.items() if len(v) or len(names)}
    return BeatSet(marks.beat_time_s, marks.beat_classes, rhythms_s, marks.rate_hz)


def _record(path: Path) -> str:
    return path.absolute().parent.name if path.name == _BEATS_FILE else path.stem


def _read_beat_table(path: Path) -> BeatSet:
    with open_text(path) as file:
        if "time_s" in file.readline() and not file.read(1_000).strip():  # no beat was found
            return BeatSet(np.empty(0), np.empty(0, str), {}, None)
    cells = read_table(path)
    time_s = as_numbers(cells[find_column(cells, "time_s", f"column in {path.name} called")])
    if time_s.isna().any():
        raise CardiokitError(f"{path} has no time_s in {lines(cells.index[time_s.isna()])}.")
    order = np.argsort(time_s.to_numpy(), kind="stable")
    beats = BeatSet(
        time_s.to_numpy()[order], None, {}, None, _boundaries_s(cells.iloc[order], path)
    )
    if (column := match_column(cells, "label")) is None:
        return beats
    classes = cells[column].map(AAMI_CLASS)
    if classes.isna().any():
        raise CardiokitError(
            f"{path} has a label that is no beat class ({lines(cells.index[classes.isna()])}). "
            f"Use one of {listing(AAMI_CLASS)}."
        )
    return beats._replace(classes=classes.to_numpy(str)[order])


def _boundaries_s(cells: pd.DataFrame, path: Path) -> Floats | None:
    """The table's wave boundaries, if it has all their columns."""
    if not set(TIME_COLUMNS) <= set(cells):
        return None
    times_s = np.column_stack([as_numbers(cells[name]) for name in ("time_s", *TIME_COLUMNS)])
    offsets_s = times_s[:, 1:] - times_s[:, :1]
    wrong = (np.abs(offsets_s) > _FARTHEST_S) | (offsets_s < np.fmax.accumulate(offsets_s, axis=1))
    if wrong.any():
        raise CardiokitError(
            f"{path} has wave boundaries out of order, or over {_FARTHEST_S:g} s from their beat "
            f"({lines(cells.index[wrong.any(axis=1)])}). Correct them, or leave them empty."
        )
    return times_s[:, 1:]
