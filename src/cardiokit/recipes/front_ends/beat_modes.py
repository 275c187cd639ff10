"""Beats to the 32 MLPT and EEMD features of Sinnoor and Janardhan (2023)."""

from functools import partial

import numpy as np

from cardiokit.core.cohort import Excerpts
from cardiokit.features.papers.modes import MODE_COLUMNS, mode_features
from cardiokit.features.papers.stretches import describe_stretches
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows

_BEFORE_S, _AFTER_S = 0.25, 0.45


def extract(excerpts: Excerpts, *, n_trials: int) -> Rows:
    """A row for each beat, from its shape alone."""
    start_s = excerpts.start / excerpts.recording.rate_hz - _BEFORE_S
    duration_s = np.full(len(excerpts), _BEFORE_S + _AFTER_S)
    describe = partial(mode_features, n_trials=n_trials)
    values = describe_stretches(
        excerpts.recording, start_s, duration_s, describe, len(MODE_COLUMNS)
    )
    return Rows(values, MODE_COLUMNS)


VERSIONS = {1: FrontEnd(extract, lambda plan: {"n_trials": plan["trials"]})}
