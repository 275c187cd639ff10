"""The default for PPG: interval, size, shape, spectral and quality features of each window."""

from collections.abc import Callable, Sequence

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.cohort import Excerpts
from cardiokit.features.ppg.windows import SUMMARY_COLUMNS, pulse_features
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows


def rows_of_each(
    excerpts: Excerpts, features: Callable[[Floats, float], Floats], columns: Sequence[str]
) -> Rows:
    """Stack the leading `columns` of the rows that `features(x, rate_hz)` gives for each sample."""
    recording = excerpts.recording
    each = [
        features(recording.read(start, stop), recording.rate_hz)[:, : len(columns)]
        for start, stop in zip(excerpts.start, excerpts.stop, strict=True)
    ]
    owner = np.repeat(np.arange(len(each)), [len(rows) for rows in each])
    return Rows(np.vstack(each), columns, owner)


VERSIONS = {1: FrontEnd(lambda excerpts: rows_of_each(excerpts, pulse_features, SUMMARY_COLUMNS))}
