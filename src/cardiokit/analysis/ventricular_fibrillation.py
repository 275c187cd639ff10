"""Episodes of possible ventricular flutter or fibrillation in an ECG."""

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording
from cardiokit.core.spans import NO_SPANS, counted, covered, merge_spans, spans_of
from cardiokit.core.trees import Trees
from cardiokit.core.weights import Weights
from cardiokit.features.rhythm.oscillation import (
    HOP,
    half_overlapping,
    levelled,
    oscillation,
    slope_occupancy,
)
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.filters import moving_max, moving_mean
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.viterbi import find_episodes

WEIGHTS = Weights("ventricular_fibrillation", inputs="oscillation 1")

_MARGIN_S = 60.0
_BUSY = 0.66  # slope occupancy
_PRIOR = -1.0  # log odds: fibrillation is rarer in use than in training
_SEPARATE_BEATS = -8.5  # the log odds of a window that is not worth scoring
_SWITCH_COST = 3.0
# Chest compressions and shocks hide much of an episode, and leave no beats to be found.
_DOUBT_AMONG_BEATS, _DOUBT_IF_UNUSABLE = 3.0, 6.0
_LONGEST_BRIDGE_S = 30.0


def detect_vf(recording: Recording, beats: Beats, model: Trees | None = None) -> Floats:
    """Ascending, disjoint (n, 2) [start, stop) seconds; there are none in a PPG.

    The signal is read whatever `beats` marks as unusable, since fibrillation looks like noise to
    a beat detector. `beats` only helps to tell where an episode ends: it goes on more readily
    where no heartbeat was found.
    """
    if recording.kind != "ecg":
        return np.empty((0, 2))

    def in_piece(piece: Piece) -> Ints:
        near = beats.between(piece.first, piece.first + len(piece.x))
        return piece.own(vf_spans(Cleaned(piece.x, recording.rate_hz), near, model))

    return merge_spans(*map_pieces(recording, in_piece, margin_s=_MARGIN_S)) / recording.rate_hz


def worth_scoring(ecg: Floats) -> Bools:
    """Which `half_overlapping` windows lie in or near a stretch that never rests on a baseline."""
    return moving_max(moving_mean(slope_occupancy(half_overlapping(ecg)), 3), 7) > _BUSY


def window_rows(ecg: Floats, chosen: Bools) -> Floats:
    """The model's input for the chosen `half_overlapping` windows of an ECG in the monitor band."""
    return np.hstack([oscillation(half_overlapping(x)[chosen]) for x in (ecg, levelled(ecg))])


def vf_spans(clean: Cleaned, beats: Beats, model: Trees | None = None) -> Ints:
    """`detect_vf` for a signal that is already cleaned, in samples."""
    ecg, trees = clean.monitor, model or Trees(**WEIGHTS.parts()["windows"])
    scored = worth_scoring(ecg)
    if not scored.any():
        return NO_SPANS
    log_odds = np.full(len(scored), _SEPARATE_BEATS)
    log_odds[scored] = trees.sums(window_rows(ecg, scored))[:, 0] + _PRIOR
    # Each window answers for its middle half, and the outer two for the ends as well.
    edges = ((np.arange(len(scored) + 1) + 0.5) * HOP * beats.rate_hz / MONITOR_HZ).astype(np.int64)
    edges[[0, -1]] = 0, len(clean.x)
    unusable = covered(beats.unusable, edges[:-1], edges[1:]) / np.diff(edges)
    doubt = np.interp(unusable, [0, 1], [_DOUBT_AMONG_BEATS, _DOUBT_IF_UNUSABLE])
    spans = edges[spans_of(find_episodes(log_odds, _SWITCH_COST, doubt))]
    gaps = spans.ravel()[1:-1].reshape(-1, 2)
    short = np.diff(gaps)[:, 0] <= _LONGEST_BRIDGE_S * beats.rate_hz
    return merge_spans(spans, gaps[short & (counted(gaps, beats.samples) == 0)])
