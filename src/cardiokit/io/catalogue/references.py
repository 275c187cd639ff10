"""Record lists and reference labels of public datasets."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.io.formats.wfdb_marks import read_annotations

# de Chazal's (2004) division of MIT-BIH. The paced records are in neither half.
DS1 = (
    "101", "106", "108", "109", "112", "114", "115", "116", "118", "119", "122",
    "124", "201", "203", "205", "207", "208", "209", "215", "220", "223", "230",
)  # fmt: skip
DS2 = (
    "100", "103", "105", "111", "113", "117", "121", "123", "200", "202", "210",
    "212", "213", "214", "219", "221", "222", "228", "231", "232", "233", "234",
)  # fmt: skip
PACED = ("102", "104", "107", "217")


class RhythmRecord(NamedTuple):
    """Beat times, and the (n, 2) [start, stop) sample spans with each one's rhythm."""

    beats: Beats
    spans: Ints
    rhythms: Texts

    @property
    def beat_rhythms(self) -> Texts:
        """The rhythm at each beat; the first rhythm reaches back to the start."""
        return self.rhythms[np.searchsorted(self.spans[1:, 0], self.beats.samples, "right")]


def read_afdb(record: Path) -> RhythmRecord:
    """The beats and rhythms (N, AFIB, AFL, J) of a record such as `afdb/04015`; needs no signal.

    The corrected beats are used where the database has them.
    """
    corrected = record.with_suffix(".qrsc")
    marks = read_annotations(corrected if corrected.is_file() else record.with_suffix(".qrs"))
    beats = Beats(marks.beat_samples, np.empty((0, 2), np.int64), marks.rate_hz)
    end = int(beats.samples.max(initial=0)) + 1
    return RhythmRecord(beats, *read_annotations(record.with_suffix(".atr")).rhythms(end))
