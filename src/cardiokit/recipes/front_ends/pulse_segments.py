"""Denoised segments of a PPG, several to a sample, for the `ppg-classifiers` recipe."""

from typing import Any

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.cohort import Excerpts
from cardiokit.features.papers import reductions
from cardiokit.features.papers.pulse_segments import SEGMENT_RATE_HZ, pulse_segments
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows
from cardiokit.recipes.front_ends.pulses import rows_of_each
from cardiokit.recipes.ppg_classifiers import LABEL_FREE
from cardiokit.recipes.recipe import Plan


def _options(plan: Plan) -> dict[str, Any]:
    return {
        "length": round(plan["segment_s"] * SEGMENT_RATE_HZ),
        "aligned": plan["aligned"],
        "ica": plan["ica"],
        "reducer": plan["reducer"] if plan["reducer"] in LABEL_FREE else None,
    }


def _extract(
    excerpts: Excerpts, length: int, aligned: bool, ica: bool, reducer: str | None
) -> Rows:
    width = reductions.halved(length) if reducer else length

    def features(x: Floats, rate_hz: float) -> Floats:
        rows = pulse_segments(x, rate_hz, length, aligned, ica)
        if not len(rows):
            return np.full((1, width), np.nan, np.float32)
        return reductions.reduced(reducer, rows, length / SEGMENT_RATE_HZ).astype(np.float32)

    return rows_of_each(excerpts, features, [f"{reducer or 'sample'}_{k}" for k in range(width)])


VERSIONS = {1: FrontEnd(_extract, _options)}
