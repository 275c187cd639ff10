"""The ways of cutting annotated recordings into labelled samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.cohort import Excerpts
from cardiokit.core.errors import unknown
from cardiokit.core.recording import Recording
from cardiokit.io.formats.wfdb_marks import Marks

NINE_BEATS = ("N", "L", "R", "V", "/", "A", "f", "F", "j")


@dataclass(frozen=True)
class Task:
    """Samples are beats, or consecutive windows of `window_s`.

    `label(annotations, start, stop)` gives each sample's class, or "" to leave it out.
    """

    label: Callable[[Marks, Ints, Ints], Texts]
    window_s: float | None = None
    positive: str | None = None
    balanced: bool = False  # undersample every class to the size of the rarest

    def cut(self, recording: Recording, beats: Ints | None) -> Excerpts:
        """The samples of a recording. `beats` are needed only where they are the samples."""
        if self.window_s is None:
            assert beats is not None
            return Excerpts(recording, beats, beats + 1, beats)
        length = max(round(self.window_s * recording.rate_hz), 1)
        start = np.arange(recording.n_samples // length) * length
        return Excerpts(recording, start, start + length)


def choose_task(asked: str | None, preferred: Sequence[str], offered: Sequence[str]) -> str:
    """The task asked for, else the first of a recipe's that is offered, else the first offered."""
    if asked is not None and asked not in offered:
        raise unknown("task", asked, offered)
    return asked or next((name for name in preferred if name in offered), offered[0])


def _by_cover(share: Floats, inside: str, outside: str) -> Texts:
    """Label samples that lie wholly inside or outside something, and leave out the mixed."""
    return np.select([share == 1, share == 0], [inside, outside], "")


def _cover(spans: Ints, start: Ints, stop: Ints) -> Floats:
    """The share of each window that lies in the ascending, disjoint `spans`."""
    edges = np.r_[0, spans.ravel()]
    covered = np.r_[0, (np.diff(edges) * (np.arange(spans.size) % 2)).cumsum()]
    before_start, before_stop = np.rint(np.interp([start, stop], edges, covered))
    return (before_stop - before_start) / (stop - start)


def _aami(marks: Marks, _start: Ints, _stop: Ints) -> Texts:
    return marks.beat_classes


def _nine_beats(marks: Marks, _start: Ints, _stop: Ints) -> Texts:
    return np.where(np.isin(marks.beat_symbols, NINE_BEATS), marks.beat_symbols, "")


def _abnormal_minute(marks: Marks, start: Ints, stop: Ints) -> Texts:
    def count(positions: Ints) -> Ints:
        return np.searchsorted(positions, stop) - np.searchsorted(positions, start)

    flutter = _cover(marks.flutter_spans(stop.max(initial=0)), start, stop) > 0
    abnormal = flutter | (count(marks.beat_samples[marks.beat_classes != "N"]) > 0)
    return np.select([abnormal, count(marks.beat_samples) > 0], ["abnormal", "normal"], "")


def _af(marks: Marks, start: Ints, stop: Ints) -> Texts:
    spans, rhythms = marks.rhythms(stop.max(initial=0))
    labels = _by_cover(_cover(spans[rhythms == "AFIB"], start, stop), "AF", "not AF")
    return np.where(_cover(spans[rhythms != "AFL"], start, stop) == 1, labels, "")


def _vf(marks: Marks, start: Ints, stop: Ints) -> Texts:
    return _by_cover(_cover(marks.flutter_spans(stop.max(initial=0)), start, stop), "VF", "not VF")


TASKS = {
    "aami": Task(_aami),
    "nine-beats": Task(_nine_beats, balanced=True),
    "abnormal-minute": Task(_abnormal_minute, 60, "abnormal"),
    "af-windows": Task(_af, 30, "AF"),
    "vf-windows": Task(_vf, 8, "VF"),
}
