"""Episodes of ventricular tachycardia, flutter and fibrillation in an ECG."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.heart_rate import running_rate_bpm
from cardiokit.analysis.rhythm_network import (
    FIBRILLATION,
    N_RHYTHMS,
    OTHER,
    STEP,
    STEP_S,
    TACHYCARDIA,
    score_rhythm,
)
from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording
from cardiokit.core.spans import (
    counted,
    covered,
    gaps_between,
    merge_spans,
    spans_of,
    subtract_spans,
    widen_spans,
    within,
)
from cardiokit.core.weights import Arrays
from cardiokit.features.rhythm.oscillation import HOP, half_overlapping, slope_occupancy
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.filters import moving_mean
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.viterbi import find_episodes, likeliest_states

_MARGIN_S = 60.0
_SHORTEST_S = 2.0  # of signal, for anything to be said
_FAST_S, _BEATLESS_S = 0.63, 2.0  # intervals that make a stretch worth reading
_BUSY = 0.7  # slope occupancy that does too, since pacing spikes can pass for beats
_CONTEXT_STEPS = 12  # that the network sees on either side
_PRIOR = -0.5  # log odds: these rhythms are rarer in use than in training
_SWITCH_COST, _TYPE_SWITCH_COST = 4.0, 30.0
_BENEFIT_OF_DOUBT = (1.0, 1.0)  # next to an episode: among beats, and where none can be found
_CHAOS_PRIOR, _CHAOS_IF_UNUSABLE = 1.0, 3.0  # a tachycardia has separate beats
_SLOWEST_BPM = 100
_SCRAP_S = 8.0  # so little unusable time next to fibrillation is part of it
_MOST_LOG_ODDS = 5.0
_LONGEST_BRIDGE_S = 30.0  # chest compressions and shocks hide much of an episode


class VentricularRhythms(NamedTuple):
    """Spans in samples, and the log odds of either rhythm in each step between `edges`."""

    vt: Ints
    vf: Ints
    log_odds: Floats
    edges: Ints

    def mean_log_odds(self, spans: Ints) -> Floats:
        """Over the steps that each span touches."""
        first, after = np.searchsorted(self.edges, spans, "right").T - [[1], [0]]
        so_far = np.append(0, self.log_odds.cumsum())
        after = np.minimum(after, len(self.log_odds))
        return (so_far[after] - so_far[first]) / np.maximum(after - first, 1)


def detect_vf(recording: Recording, beats: Beats) -> Floats:
    """Find possible ventricular flutter or fibrillation in one ECG lead.

    Parameters
    ----------
    recording : Recording
        A PPG gives no spans.
    beats : Beats
        From `find_beats`. They help to tell where an episode ends. Unusable spans are
        read too, since fibrillation looks like noise to a beat detector.

    Returns
    -------
    ndarray of shape (n, 2)
        Ascending, disjoint [start, stop) seconds.
    """
    if recording.kind != "ecg":
        return np.empty((0, 2))

    def in_piece(piece: Piece) -> Ints:
        near = beats.between(piece.first, piece.first + len(piece.x))
        return piece.own(ventricular_rhythms([Cleaned(piece.x, recording.rate_hz)], near).vf)

    return merge_spans(*map_pieces(recording, in_piece, margin_s=_MARGIN_S)) / recording.rate_hz


def ventricular_rhythms(
    cleans: Sequence[Cleaned], beats: Beats, members: Sequence[Arrays] = ()
) -> VentricularRhythms:
    """Where the rhythm network finds a ventricular rhythm, and which of the two it is."""
    n_samples, step = len(cleans[0].x), STEP_S * beats.rate_hz
    n_steps = int((n_samples - 1) / step) if n_samples >= _SHORTEST_S * beats.rate_hz else 0
    edges = np.append(np.arange(max(n_steps, 1)) * step, n_samples).astype(np.int64)
    chances = np.tile(np.eye(N_RHYTHMS)[OTHER], (len(edges) - 1, 1))
    if n_steps and (read := _worth_reading(cleans[0], beats, edges)).any():
        ecgs = [clean.monitor[: n_steps * STEP].reshape(-1, STEP)[read].ravel() for clean in cleans]
        alive = [2 * covered(clean.dead, edges[:-1], edges[1:])[read] < step for clean in cleans]
        chances[read] = score_rhythm(np.array(ecgs), np.array(alive), members)
    log_odds = _log_ratio(1 - chances[:, OTHER], chances[:, OTHER]) + _PRIOR
    unusable = covered(beats.unusable, edges[:-1], edges[1:]) / step
    either = find_episodes(log_odds, _SWITCH_COST, np.interp(unusable, [0, 1], _BENEFIT_OF_DOUBT))
    for start, stop in spans_of(either):  # doubt may extend an episode, but not make up most of it
        either[start:stop] = log_odds[start:stop].sum() > 0
    chaos = _log_ratio(chances[:, FIBRILLATION], chances[:, TACHYCARDIA])
    chaos += _CHAOS_PRIOR + _CHAOS_IF_UNUSABLE * unusable
    fibrillating = np.zeros(len(either), bool)
    for start, stop in spans_of(either):
        fibrillating[start:stop] = likeliest_states(chaos[start:stop], _TYPE_SWITCH_COST)
    vf: Ints = edges[spans_of(fibrillating)]
    gaps = gaps_between(vf)
    short = np.diff(gaps)[:, 0] <= _LONGEST_BRIDGE_S * beats.rate_hz
    vf = merge_spans(vf, gaps[short & (counted(gaps, beats.samples) == 0)])
    rest = subtract_spans(beats.unusable, vf)
    scraps = rest[np.diff(rest)[:, 0] <= _SCRAP_S * beats.rate_hz]
    vf = merge_spans(vf, scraps[covered(vf, scraps[:, 0] - 1, scraps[:, 1] + 1) > 0])
    slow = beats.samples[spans_of(running_rate_bpm(beats.intervals_s) < _SLOWEST_BPM)]
    vt = subtract_spans(
        edges[spans_of(either)], merge_spans(vf, slow[np.diff(slow)[:, 0] > 4 * beats.rate_hz])
    )
    return VentricularRhythms(vt, vf, log_odds, edges)


def _worth_reading(clean: Cleaned, beats: Beats, edges: Ints) -> Bools:
    """The steps near two short intervals in a row, a stretch without beats, or one without rest."""
    busy = spans_of(moving_mean(slope_occupancy(half_overlapping(clean.monitor)), 3) > _BUSY)
    samples, rate_hz = beats.samples, beats.rate_hz
    threes = np.column_stack([samples[:-2], samples[2:]])
    ends = np.concatenate([[0], samples, edges[-1:]])
    between = np.column_stack([ends[:-1], ends[1:]])
    spans = merge_spans(
        threes[np.diff(threes)[:, 0] < 2 * _FAST_S * rate_hz],
        between[np.diff(between)[:, 0] > _BEATLESS_S * rate_hz],
        (busy + 0.5) * HOP * rate_hz / MONITOR_HZ,
    )
    return within(
        edges[:-1], widen_spans(spans, round(_CONTEXT_STEPS * STEP_S * rate_hz), edges[-1])
    )


def _log_ratio(chance: Floats, other: Floats) -> Floats:
    return np.log((chance + 1e-6) / (other + 1e-6)).clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)
