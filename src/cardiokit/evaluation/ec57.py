"""Beat-by-beat comparison of two annotation sets (ANSI/AAMI EC57).

Classes follow de Chazal (2004), who counts the escape beats `e` and `j` as N; the WFDB tool bxb
counts them as S. The symbols that he does not list are grouped as in bxb.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Ints
from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.core.errors import unknown

Mode = Literal["standard", "whole"]
START_S: dict[Mode, float] = {"standard": 300.0, "whole": 0.0}
TOLERANCE_S = 0.15

_NONE = len(BEAT_CLASSES)  # the row of extra beats, and the column of missed ones
_EXCUSED = {"V": "FQ", "S": "Q"}  # reference classes that are no false positive of a class
_ROUNDING_S = 1e-6


@dataclass(frozen=True)
class Figures:
    """Counts for one class or for detection. A ratio with nothing to count is NaN."""

    true: int
    missed: int
    false: int

    @property
    def sensitivity(self) -> float:
        return _ratio(self.true, self.true + self.missed)

    @property
    def positive_predictivity(self) -> float:
        return _ratio(self.true, self.true + self.false)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.true, 2 * self.true + self.missed + self.false)


@dataclass(frozen=True, eq=False)
class Confusion:
    """Rows are the reference's N S V F Q, then extra beats; columns the test's, then missed."""

    counts: Ints

    @property
    def detection(self) -> Figures:
        """How well beats were found, whatever their labels."""
        parts = self.counts[:_NONE, :_NONE], self.counts[:, _NONE], self.counts[_NONE]
        return Figures(*(int(part.sum()) for part in parts))

    def of(self, beat_class: str) -> Figures:
        """A reference F or Q beat called V is no false V, and a Q beat called S no false S."""
        own = BEAT_CLASSES.index(beat_class)
        excused = [BEAT_CLASSES.index(name) for name in _EXCUSED.get(beat_class, "")]
        true = int(self.counts[own, own])
        false = np.delete(self.counts[:, own], [own, *excused]).sum()
        return Figures(true, int(self.counts[own].sum()) - true, int(false))


def gross(records: Iterable[Confusion]) -> Confusion:
    """Pool the beats of several records."""
    nothing = np.zeros((_NONE + 1, _NONE + 1), np.int64)
    return Confusion(sum((record.counts for record in records), nothing))


def match_beats(
    reference_s: ArrayLike, test_s: ArrayLike, tolerance_s: float = TOLERANCE_S
) -> tuple[Ints, Ints]:
    """Pair ascending beat times one to one; returns the indices of the pairs in each.

    The earlier of the two current beats takes the later one, unless its own successor lies nearer
    to that beat and has no better partner.
    """
    reference = [*np.asarray(reference_s, dtype=float).tolist(), math.inf]
    test = [*np.asarray(test_s, dtype=float).tolist(), math.inf]
    n_reference, n_test, reach = len(reference) - 1, len(test) - 1, tolerance_s + _ROUNDING_S
    in_reference, in_test = [], []
    i = j = 0
    while i < n_reference and j < n_test:
        lag = test[j] - reference[i]
        rival = abs(test[j + 1] - reference[i] if lag < 0 else reference[i + 1] - test[j])
        if abs(lag) <= reach and (abs(lag) <= rival or abs(reference[i + 1] - test[j + 1]) < rival):
            in_reference.append(i)
            in_test.append(j)
            i, j = i + 1, j + 1
        elif lag < 0:
            j += 1
        else:
            i += 1
    return np.array(in_reference, dtype=np.intp), np.array(in_test, dtype=np.intp)


def compare(
    reference_s: ArrayLike,
    test_s: ArrayLike,
    reference_classes: ArrayLike | None = None,
    test_classes: ArrayLike | None = None,
    *,
    mode: Mode = "whole",
    skip_s: ArrayLike = (),
    tolerance_s: float = TOLERANCE_S,
) -> Confusion:
    """Compare one record's beats, given as ascending times. Beats without classes count as Q.

    The `standard` mode starts at 5:00. Beats inside `skip_s`, (n, 2) spans such as the reference's
    flutter, are left out. A pair is kept or left out by the time of its reference beat.
    """
    reference, test = np.asarray(reference_s, dtype=float), np.asarray(test_s, dtype=float)
    in_reference, in_test = match_beats(reference, test, tolerance_s)
    called = _class_numbers(test_classes, len(test))
    extra = np.delete(np.arange(len(test)), in_test)
    time_s = np.concatenate([reference, test[extra]])
    rows = np.append(_class_numbers(reference_classes, len(reference)), np.full(len(extra), _NONE))
    columns = np.append(np.full(len(reference), _NONE), called[extra])
    columns[in_reference] = called[in_test]
    starts, stops = np.sort(np.reshape(skip_s, (-1, 2)), axis=0).T
    skipped = np.searchsorted(starts, time_s, "right") > np.searchsorted(stops, time_s)
    cells = (rows * (_NONE + 1) + columns)[(time_s >= START_S[mode]) & ~skipped]
    return Confusion(np.bincount(cells, minlength=(_NONE + 1) ** 2).reshape(_NONE + 1, -1))


def _class_numbers(classes: ArrayLike | None, n_beats: int) -> Ints:
    labels = np.full(n_beats, "Q") if classes is None else np.asarray(classes, dtype=str)
    is_class = labels[:, None] == np.array(BEAT_CLASSES)
    if not (known := is_class.any(axis=1)).all():
        raise unknown("beat class", labels[~known][0], BEAT_CLASSES)
    return is_class.argmax(axis=1)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
