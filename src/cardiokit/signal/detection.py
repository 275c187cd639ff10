"""Finding the beats of a recording of either kind and any length."""

from collections.abc import Callable

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording, SignalKind
from cardiokit.core.spans import clip_spans, merge_spans, within
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.quality import FLAT_S, bridge

MARGIN_S = 45.0  # more than either detector looks ahead or back
_SAME_BEAT_S = 0.1


def find_beats(recording: Recording) -> Beats:
    """R peaks of an ECG or systolic peaks of a PPG, with the unusable spans."""
    detect, rate_hz = _detector(recording.kind), recording.rate_hz
    slack = int(_SAME_BEAT_S * rate_hz)

    def in_piece(piece: Piece) -> tuple[Ints, Ints]:
        found = detect(piece.x, rate_hz)
        samples = found.samples + piece.first
        own = samples[(samples >= piece.start - slack) & (samples < piece.stop)]
        return own, clip_spans(found.unusable + piece.first, piece.start, piece.stop)

    pieces = map_pieces(recording, in_piece, margin_s=MARGIN_S)
    unusable = merge_spans(*(spans for _, spans in pieces))
    # Two pieces may place a beat on either side of their border, so they overlap by the slack.
    samples = np.sort(np.concatenate([samples for samples, _ in pieces]))
    samples = samples[np.diff(samples, prepend=-slack - 1) > slack]
    return Beats(samples[~within(samples, unusable)], unusable, rate_hz)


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
