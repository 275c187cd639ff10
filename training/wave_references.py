"""The wave boundaries that cardiologists marked in LUDB and qtdb, and scoring against them."""

import csv
from functools import cache
from typing import NamedTuple

import numpy as np

from cardiokit.core import waves
from cardiokit.io import read_annotations
from cardiokit.io.catalogue.references import DS2
from cardiokit.io.catalogue.registry import dataset_folder
from training.labelled_ecg import PTBXL_LEADS, read_signals

LUDB_LEADS = tuple(name.lower() for name in PTBXL_LEADS)
#: Patients are dealt out to four folds. The design was tuned on the last, which is never reported.
N_FOLDS, DEVELOPMENT = 4, 3
TOLERANCE_S = 0.15
_LONGEST_PR_S, _SAME_BEAT_S = 0.5, 0.12


class Reference(NamedTuple):
    """`marks_s` has, for each lead, a row for each marked beat: its peak and five boundaries."""

    name: str
    fold: int
    x: np.ndarray  # (leads, samples)
    rate_hz: float
    marks_s: list[np.ndarray]
    af: bool = False


def read_marks(path):
    """Rows of a QRS peak and its boundaries from `( p ) ( N ) ( t )`; NaN where there is none."""
    marks = read_annotations(path)
    symbols, time_s = ["", *marks.symbols, ""], np.pad(marks.samples / marks.rate_hz, 1)
    rows, p_wave = [], (np.nan, np.nan)
    for k, (symbol, is_beat) in enumerate(zip(marks.symbols, marks.is_beat, strict=True), 1):
        onset = time_s[k - 1] if symbols[k - 1] == "(" else np.nan
        end = time_s[k + 1] if symbols[k + 1] == ")" else np.nan
        if symbol == "p":
            p_wave = onset, end
        elif is_beat:
            own = p_wave if time_s[k] - p_wave[0] < _LONGEST_PR_S else (np.nan, np.nan)
            rows.append([time_s[k], *own, onset, end, np.nan])
            p_wave = np.nan, np.nan
        elif symbol == "t" and rows and np.isnan(rows[-1][-1]) and end - rows[-1][0] < 1:
            rows[-1][-1] = end
    return np.reshape(rows, (-1, 1 + len(waves.BOUNDARIES)))


@cache
def ludb():
    """Every record, with its leads in the order of `LUDB_LEADS`, each with its own marks."""
    folder = dataset_folder("ludb")
    with (folder / "ludb.csv").open(encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: (row["Rhythms"], int(row["ID"])))
    records = []
    for k, row in enumerate(rows):
        path = folder / "data" / row["ID"]
        marks_s = [read_marks(path.with_suffix(f".{lead}")) for lead in LUDB_LEADS]
        af = "fibrillation" in row["Rhythms"]
        records.append(
            Reference(row["ID"], k % N_FOLDS, *read_signals(path, LUDB_LEADS), marks_s, af)
        )
    return records


@cache
def qtdb():
    """Every record that is no excerpt of DS2. Its two leads share one set of marks."""
    paths = [p for p in sorted(dataset_folder("qtdb").glob("*.q1c")) if p.stem[3:] not in DS2]
    return [
        Reference(
            path.stem, k % N_FOLDS, *read_signals(path.with_suffix(".hea")), [read_marks(path)] * 2
        )
        for k, path in enumerate(paths)
    ]


def nearest(found_s, wanted_s):
    """The index in `found_s`, which is not empty, of the time nearest to each of `wanted_s`."""
    return np.abs(np.subtract.outer(wanted_s, found_s)).argmin(axis=1)


def marks_of(beats_s, marks_s):
    """The five marked boundaries of each of some beats, in seconds; NaN for an unmarked beat."""
    own = marks_s[nearest(marks_s[:, 0], beats_s)]
    return np.where(np.abs(own[:, :1] - beats_s[:, None]) < _SAME_BEAT_S, own[:, 1:], np.nan)


def errors_ms(found_s, marks_s):
    """For each boundary, the error at each mark; NaN where none was found within the tolerance."""
    errors = []
    for found, marked in zip(found_s, marks_s[:, 1:].T, strict=True):
        found, marked = np.append(found[np.isfinite(found)], np.inf), marked[np.isfinite(marked)]
        error_s = found[nearest(found, marked)] - marked
        errors.append(np.where(np.abs(error_s) <= TOLERANCE_S, 1000 * error_s, np.nan))
    return errors


def score(errors):
    """Mean, SD and share found for each boundary, and the share of all, from records' errors."""
    pooled = [np.concatenate(each) for each in zip(*errors, strict=True)]
    figures = [(np.nanmean(e), np.nanstd(e), np.isfinite(e).mean()) for e in pooled]
    return *np.transpose(figures), np.isfinite(np.concatenate(pooled)).mean()
