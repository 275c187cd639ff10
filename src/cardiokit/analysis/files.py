"""An analysis as `beats.csv` and as WFDB annotations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cardiokit.analysis.result import Analysis
from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.core.jit import kernel
from cardiokit.core.waves import TIME_COLUMNS, in_seconds, no_boundaries
from cardiokit.io.formats.wfdb_marks import write_annotations

_ROWS_AT_ONCE = 20_000
_DECIMALS, _WIDEST = 4, 16  # of a time in seconds: its decimals, and all its characters
_ZERO, _POINT, _COMMA, _NEW_LINE = b"0.,\n"
#: The symbol, note and subtype that open an episode, and those that close it.
_MARKS = {
    "vf": (("[", "", 0), ("]", "", 0)),
    "af": (("+", "(AFIB", 0), ("+", "(N", 0)),
    "unusable": (("~", "lost", -1), ("~", "clean", 0)),
}


def write_beats(analysis: Analysis, path: Path) -> None:
    """One row for each beat. pandas is avoided: importing it takes longer than a short strip."""
    samples, time_s = analysis.beats.samples, analysis.beats.time_s
    interval_ms = np.append(np.nan, 1000 * analysis.beats.intervals_s)
    normal = np.append(False, analysis.normal)
    header = ["time_s", "label", "sample", "interval_ms", "normal_interval"]
    if analysis.types is not None:
        header += [f"p_{name}" for name in BEAT_CLASSES]
    boundaries_ms = analysis.annotations.boundaries_ms
    if boundaries_ms is None:
        boundaries_ms = no_boundaries(len(samples))
    header += TIME_COLUMNS
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(header) + "\n")
        for first in range(0, len(samples), _ROWS_AT_ONCE):
            rows = slice(first, min(first + _ROWS_AT_ONCE, len(samples)))
            columns = [
                map("{:.4f}".format, time_s[rows].tolist()),
                analysis.labels[rows].tolist(),
                map(str, samples[rows].tolist()),
                _cells(interval_ms[rows], 1),
                _cells(normal[rows].astype(float), 0),
            ]
            if analysis.types is not None:
                columns += [_cells(p, 3) for p in analysis.types.probabilities[rows].T]
            columns.append(_times(in_seconds(time_s[rows], boundaries_ms[rows])[1:]))
            file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def write_marks(analysis: Analysis, path: Path) -> None:
    """The beats, and the starts and ends of fibrillation and of unusable spans."""
    rate_hz = analysis.beats.rate_hz
    last = round(analysis.duration_s * rate_hz) - 1
    marks = [
        (min(round(time_s * rate_hz), last), *mark)
        for episode in analysis.episodes
        if episode.kind in _MARKS
        for time_s, mark in zip((episode.start_s, episode.end_s), _MARKS[episode.kind], strict=True)
    ]
    samples, symbols, notes, subtypes = ([mark[field] for mark in marks] for field in range(4))
    write_annotations(
        path,
        np.append(np.array(samples, np.int64), analysis.beats.samples),
        np.append(np.array(symbols, str), analysis.labels),
        rate_hz,
        np.append(np.array(notes, str), np.full(len(analysis.labels), "")),
        np.append(np.array(subtypes, np.int64), np.zeros(len(analysis.labels), np.int64)),
    )


def _cells(values: Floats, decimals: int) -> list[str]:
    """Numbers as text, with NaN empty. Few are distinct, so each is formatted once."""
    distinct, which = np.unique(values.round(decimals), return_inverse=True)
    texts = [f"{value:.{decimals}f}" if value == value else "" for value in distinct.tolist()]
    return np.array(texts, object)[which].tolist()


def _times(columns: Sequence[Floats]) -> list[str]:
    """Each row of times as cells of a CSV, with NaN empty. Python would take ten times as long."""
    ticks = np.rint(np.column_stack(columns).clip(min=0) * 10**_DECIMALS)
    text = np.empty(ticks.size * _WIDEST, np.uint8)
    first = _write_backwards(np.nan_to_num(ticks, nan=-1).astype(np.int64), text)
    return text[first:].tobytes().decode().splitlines()


@kernel
def _write_backwards(ticks: Ints, text: Ints) -> int:
    """Fill `text` from its end with rows of decimals, leaving negative ones empty."""
    at = len(text)
    for row in range(len(ticks) - 1, -1, -1):
        for column in range(ticks.shape[1] - 1, -1, -1):
            at -= 1
            text[at] = _NEW_LINE if column == ticks.shape[1] - 1 else _COMMA
            rest, place = ticks[row, column], 0
            while rest > 0 or (rest == 0 and place <= _DECIMALS + 1):
                at, place = at - 1, place + 1
                if place == _DECIMALS + 1:
                    text[at] = _POINT
                else:
                    text[at], rest = _ZERO + rest % 10, rest // 10
    return at
