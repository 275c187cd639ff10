"""Finding the beats of a recording of either kind and any length."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording, SignalKind
from cardiokit.core.spans import merge_spans, within
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.quality import FLAT_S, bridge

MARGIN_S = 45.0  # more than either detector looks ahead or back
_SAME_BEAT_S = 0.1


def find_beats(recording: Recording) -> Beats:
    """R peaks of an ECG or systolic peaks of a PPG, with the unusable spans."""
    detect, rate_hz = _detector(recording.kind), recording.rate_hz

    def in_piece(piece: Piece) -> Beats:
        return own_beats(piece, detect(piece.x, rate_hz))[0]

    return join_beats(
        map_pieces(recording, in_piece, margin_s=MARGIN_S, skip_gaps=True), recording.gaps
    )[0]


def own_beats(piece: Piece, found: Beats) -> tuple[Beats, slice]:
    """The beats that a piece answers for, in samples of the recording, and which those are.

    Two pieces may place a beat on either side of their border, so they overlap a little.
    """
    samples, slack = found.samples + piece.first, int(_SAME_BEAT_S * found.rate_hz)
    own = slice(*np.searchsorted(samples, [piece.start - slack, piece.stop]))
    return replace(found, samples=samples, unusable=piece.own(found.unusable)).take(own), own


def join_beats(pieces: Sequence[Beats], gaps: Ints) -> tuple[Beats, Ints]:
    """The `own_beats` of all pieces, and the index of each among theirs laid end to end."""
    rate_hz, unusable = pieces[0].rate_hz, merge_spans(gaps, *(piece.unusable for piece in pieces))
    samples, slack = np.concatenate([piece.samples for piece in pieces]), _SAME_BEAT_S * rate_hz
    kept = np.argsort(samples, kind="stable")
    kept = kept[np.diff(samples[kept], prepend=-slack - 1) > int(slack)]
    kept = kept[~within(samples[kept], unusable)]
    return Beats(samples, unusable, rate_hz, _joined_fractions(pieces)).take(kept), kept


def _joined_fractions(pieces: Sequence[Beats]) -> Floats | None:
    if all(piece.fractions is None for piece in pieces):
        return None
    return np.concatenate(
        [np.zeros(len(p.samples)) if p.fractions is None else p.fractions for p in pieces]
    )


def find_dead_spans(recording: Recording) -> Ints:
    """The gaps, flat lines and saturation of a recording, without looking for beats."""

    def in_piece(piece: Piece) -> Ints:
        return bridge(piece.x, recording.rate_hz)[1] + piece.first

    return merge_spans(*map_pieces(recording, in_piece, margin_s=FLAT_S))


def _detector(kind: SignalKind) -> Callable[[Floats, float], Beats]:
    if kind == "ppg":
        from cardiokit.signal.ppg.detector import detect_pulses

        return detect_pulses
    from cardiokit.signal.qrs.detector import detect_beats

    return detect_beats
