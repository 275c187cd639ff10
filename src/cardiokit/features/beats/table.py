"""All features of a stretch of beats. None of them needs a label."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.beats import Beats
from cardiokit.features.beats import atrial, ventricular
from cardiokit.features.beats.aligned import AlignedBeats, align_beats
from cardiokit.features.beats.series import shifted
from cardiokit.features.beats.timing import against_normal_rhythm, describe_timing
from cardiokit.signal.cleaning import Cleaned

MARGIN_S = 120.0  # of beats on either side of a half hour, for context


class BeatTable(NamedTuple):
    """A float32 row for each beat. The features are finite, and free of gain and polarity."""

    rows: Floats
    columns: list[str]
    waves: AlignedBeats
    conducted: Floats  # how far rules of thumb take each beat to be normally conducted


def describe_beats(clean: Cleaned, beats: Beats) -> BeatTable:
    """Each of one or more beats, against those that rules of thumb take to be normal."""
    waves = align_beats(clean, beats.samples)
    timing = describe_timing(waves.time_s, np.isnan(np.append(np.nan, beats.intervals_s)))
    complexes = ventricular.describe_complexes(waves, timing)
    conducted = ventricular.probably_conducted(waves, complexes)
    p_waves = atrial.describe_p_waves(waves, timing, conducted)
    sinus, late = conducted * timing.on_time, timing.late * conducted * shifted(conducted, -1)
    columns = (
        timing.columns
        | against_normal_rhythm(timing, sinus)
        | complexes.columns
        | ventricular.against_conducted(waves, complexes, conducted)
        | p_waves.columns
        | atrial.against_sinus(waves, p_waves, sinus, late)
    )
    rows = np.ascontiguousarray(np.array(list(columns.values()), np.float32).T)
    return BeatTable(rows, list(columns), waves, conducted)
