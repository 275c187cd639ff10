"""Epochs of a PPG as statistics of their segments, for the `ppg-classifiers` recipe."""

from typing import Any

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.cohort import Excerpts
from cardiokit.features.papers.pulse_segments import (
    EPOCH_STATISTICS,
    SEGMENT_RATE_HZ,
    epoch_statistics,
    located_segments,
)
from cardiokit.features.papers.reductions import halved, reduced
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows
from cardiokit.recipes.front_ends.pulses import rows_of_each
from cardiokit.recipes.ppg_classifiers import views
from cardiokit.recipes.recipe import Plan


def _options(plan: Plan) -> dict[str, Any]:
    return {
        "length": round(plan["segment_s"] * SEGMENT_RATE_HZ),
        "epoch_s": plan["epoch_s"],
        "aligned": plan["aligned"],
        "ica": plan["ica"],
        "reducers": list(views(plan)),
    }


def _extract(
    excerpts: Excerpts,
    length: int,
    epoch_s: float,
    aligned: bool,
    ica: bool,
    reducers: list[str | None],
) -> Rows:
    columns = [
        f"{name or 'sample'}_{k}_{statistic}"
        for name in reducers
        for statistic in EPOCH_STATISTICS
        for k in range(halved(length) if name else length)
    ]

    def features(x: Floats, rate_hz: float) -> Floats:
        starts, segments = located_segments(x, rate_hz, length, aligned, ica, every_pulse=True)
        if not len(segments):
            return np.full((1, len(columns)), np.nan, np.float32)
        n_epochs = max(int(len(x) / rate_hz / epoch_s), 1)
        epochs = starts * n_epochs // round(len(x) * SEGMENT_RATE_HZ / rate_hz)
        cuts = np.flatnonzero(np.diff(epochs)) + 1
        seen = (reduced(name, segments, length / SEGMENT_RATE_HZ) for name in reducers)
        blocks = [list(map(epoch_statistics, np.split(rows, cuts))) for rows in seen]
        return np.hstack(blocks, dtype=np.float32)

    return rows_of_each(excerpts, features, columns)


VERSIONS = {1: FrontEnd(_extract, _options)}
