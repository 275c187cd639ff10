"""All features of a stretch of beats. None of them needs a label."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording
from cardiokit.features.beats import atrial, ventricular
from cardiokit.features.beats.aligned import AlignedBeats, cut_waves
from cardiokit.features.beats.series import shifted
from cardiokit.features.beats.timing import against_normal_rhythm, describe_timing
from cardiokit.signal.pieces import Piece, map_pieces

Result = TypeVar("Result")

_MARGIN_S = 120.0


class BeatTable(NamedTuple):
    """A float32 row for each beat. The features are finite, and free of gain and polarity."""

    rows: Floats
    columns: list[str]
    waves: AlignedBeats


def describe_beats(x: Floats, rate_hz: float, samples: Ints, follows_gap: Bools) -> BeatTable:
    """Each of one or more beats, against those that rules of thumb take to be normal."""
    waves = cut_waves(x, rate_hz, samples)
    timing = describe_timing(waves.time_s, follows_gap)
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
    return BeatTable(rows, list(columns), waves)


def map_tables(
    recording: Recording, beats: Beats, function: Callable[[BeatTable, slice], Result]
) -> list[Result]:
    """Apply `function(table, own)` to each half hour that has beats, in order.

    The table also holds two minutes of beats on either side; `own` selects the others.
    """
    follows_gap = np.isnan(np.append(np.nan, beats.intervals_s))

    def in_piece(piece: Piece) -> list[Result]:
        edges = piece.first, piece.start, piece.stop, piece.first + len(piece.x)
        first, start, stop, last = np.searchsorted(beats.samples, edges)
        if start == stop:
            return []
        samples, gaps = beats.samples[first:last] - piece.first, follows_gap[first:last].copy()
        gaps[0] = True
        table = describe_beats(piece.x, recording.rate_hz, samples, gaps)
        return [function(table, slice(start - first, stop - first))]

    return [
        result for part in map_pieces(recording, in_piece, margin_s=_MARGIN_S) for result in part
    ]
