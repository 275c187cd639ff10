"""WFDB annotation files: beats, rhythm changes and flutter spans."""

import struct
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.core.beats import AAMI_CLASS
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.core.files import atomic_file
from cardiokit.io.formats.wfdb_records import wfdb_errors

ANNOTATORS = (".atr", ".ann", ".ecg", ".qrs")

_CODES = {
    "N": 1, "L": 2, "R": 3, "a": 4, "V": 5, "F": 6, "J": 7, "A": 8, "S": 9, "E": 10, "j": 11,
    "/": 12, "Q": 13, "~": 14, "|": 16, '"': 22, "+": 28, "!": 31, "[": 32, "]": 33, "e": 34,
    "f": 38, "B": 25, "?": 30, "n": 35, "r": 41,
}  # fmt: skip
_SKIP, _SUBTYPE, _NOTE = 59, 61, 63
_LONGEST_STEP, _LONGEST_SKIP = 2**10 - 1, 2**31 - 1
_OPEN_END = 2**62  # where a span that is never closed ends


@dataclass(frozen=True, eq=False)
class Marks:
    """Every mark of one annotation file, in time order. Positions count samples at `rate_hz`."""

    samples: Ints
    symbols: Texts
    notes: Texts
    rate_hz: float

    @cached_property
    def is_beat(self) -> Bools:
        return np.isin(self.symbols, list(AAMI_CLASS))

    @property
    def beat_samples(self) -> Ints:
        return self.samples[self.is_beat]

    @property
    def beat_time_s(self) -> Floats:
        return self.beat_samples / self.rate_hz

    @property
    def beat_symbols(self) -> Texts:
        return self.symbols[self.is_beat]

    @property
    def beat_classes(self) -> Texts:
        """N, S, V, F or Q for each beat."""
        symbols, inverse = np.unique(self.beat_symbols, return_inverse=True)
        return np.array([AAMI_CLASS[symbol] for symbol in symbols], dtype=str)[inverse]

    def rhythms(self, end: int = _OPEN_END) -> tuple[Ints, Texts]:
        """The (n, 2) [start, stop) spans between rhythm changes, and their names, such as AFIB."""
        change = (self.symbols == "+") & np.strings.startswith(self.notes, "(")
        edges = np.minimum(np.append(self.samples[change], end), end)
        return np.column_stack([edges[:-1], edges[1:]]), np.strings.lstrip(self.notes[change], "(")

    def flutter_spans(self, end: int = _OPEN_END) -> Ints:
        """The (n, 2) spans of ventricular flutter or fibrillation, from `[` to `]` or `end`."""
        bracket = np.isin(self.symbols, ["[", "]"])
        inside = self.symbols[bracket] == "["
        edges = self.samples[bracket][np.diff(inside, prepend=False)]
        return np.append(edges, np.full(len(edges) % 2, end)).reshape(-1, 2)


def annotation_file(record: Path) -> Path | None:
    """The annotations beside a recording's file, under the first usual suffix that exists."""
    return next((path for path in map(record.with_suffix, ANNOTATORS) if path.is_file()), None)


def read_annotations(path: str | PathLike[str], *, fs: float | None = None) -> Marks:
    """Read a file such as `100.atr`. The rate is the file's own, else its header's, else `fs`."""
    import wfdb

    path = Path(path)
    if not path.is_file():
        raise CardiokitError(f"There is no annotation file {path}. Check the path.")
    with wfdb_errors(path):
        marks = wfdb.read_annotations(path.absolute(), annotator=path.suffix[1:])
    rate_hz = marks.fs or fs
    if rate_hz is None or not 0 < rate_hz < np.inf:
        raise CardiokitError(
            f"{path.name} does not state its sampling rate and has no .hea file beside it. "
            "Give the rate in Hz with --fs."
        )
    order = np.argsort(marks.sample, kind="stable")
    notes = [(note or "").strip("\0 ") for note in marks.aux_note]
    return Marks(
        np.asarray(marks.sample, dtype=np.int64)[order],
        np.array(marks.symbol, dtype=str)[order],
        np.array(notes, dtype=str)[order],
        float(rate_hz),
    )


def write_annotations(
    path: str | PathLike[str],
    samples: ArrayLike,
    symbols: ArrayLike,
    rate_hz: float,
    notes: ArrayLike | None = None,
    subtypes: ArrayLike = 0,
) -> None:
    """Write marks, given in any order, in the MIT format and with their sampling rate.

    A rhythm change is the symbol `+` with a note such as `(AFIB`. A `~` has the subtype -1 where
    the signal is lost, and 0 where it is clean. The words are packed here because importing wfdb
    takes longer than analysing a short strip.
    """
    positions = np.asarray(samples, dtype=np.int64)
    order = np.argsort(positions, kind="stable")
    names, inverse = np.unique(np.asarray(symbols, dtype=str)[order], return_inverse=True)
    if strange := [name for name in names if name not in _CODES]:
        raise unknown("annotation symbol", strange[0], _CODES)
    codes = np.array([_CODES[name] for name in names], dtype=np.int64)[inverse]
    steps = np.diff(positions[order], prepend=0)
    texts = np.full(len(steps), "") if notes is None else np.asarray(notes, dtype=str)[order]
    kinds = np.broadcast_to(subtypes, positions.shape)[order]
    words = (codes << 10 | steps & _LONGEST_STEP).astype("<u2")
    parts, done = [_mark(_CODES['"'], 0, f"## time resolution: {rate_hz:.12g}")], 0
    for index in np.flatnonzero((steps > _LONGEST_STEP) | (texts != "") | (kinds != 0)):
        parts += [
            words[done:index].tobytes(),
            _mark(codes[index], steps[index], texts[index], int(kinds[index])),
        ]
        done = int(index) + 1
    with atomic_file(Path(path)) as scratch:
        scratch.write_bytes(b"".join([*parts, words[done:].tobytes(), b"\0\0"]))


def _mark(code: int, step: int, note: str, subtype: int = 0) -> bytes:
    """A mark that needs more than one word: it follows a long step, or has a note or subtype."""
    packed = b""
    while step > _LONGEST_STEP:
        skip = min(step, _LONGEST_SKIP)
        packed += struct.pack("<3H", _SKIP << 10, skip >> 16, skip & 0xFFFF)
        step -= skip
    packed += struct.pack("<H", code << 10 | step)
    if subtype:
        packed += struct.pack("<H", _SUBTYPE << 10 | subtype & _LONGEST_STEP)
    if text := note.encode("ascii", "replace")[:255]:
        packed += struct.pack("<H", _NOTE << 10 | len(text)) + text + b"\0" * (len(text) % 2)
    return packed
