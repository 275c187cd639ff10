"""Episodes of atrial fibrillation in an ECG or a PPG.

On an ECG the beat network judges each beat, by its timing and P wave. On a PPG, trees judge the
intervals of each window.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.beat_network import ATRIAL, best_rows, score_beats
from cardiokit.analysis.pulse_types import keeps_time
from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.parallel import map_tasks
from cardiokit.core.recording import Recording
from cardiokit.core.spans import counted, invert_spans, merge_spans, spans_of, subtract_spans
from cardiokit.core.trees import Trees
from cardiokit.core.weights import Weights
from cardiokit.features.beats.table import MARGIN_S
from cardiokit.features.rhythm.irregularity import irregularity
from cardiokit.features.rhythm.windows import rhythm_intervals_s, sliding_windows
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.filters import moving_mean
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.qrs.detector import read_lead
from cardiokit.signal.viterbi import find_episodes

WEIGHTS = Weights("atrial_fibrillation", inputs="irregularity 1")
FEWEST_INTERVALS = 5

_STEP_S, _SHORT_S, _LONG_S = 5.0, 10.0, 30.0
_WINDOWS_AT_ONCE = 360
_SWITCH_COST = 5.0
_BENEFIT_OF_DOUBT = 1.5  # log odds granted to the stretches that adjoin a clear episode
_CLEAR = 1.0  # mean log odds of an episode, below which it reads as doubtful
_ECG_PRIOR = -0.3
_MOST_ECTOPIC = 0.2  # share of an episode's beats; with more, it is atrial ectopy


class Fibrillation(NamedTuple):
    """Spans of samples: in atrial fibrillation, in doubtful episodes of it, and judged at all."""

    spans: Ints
    doubtful: Ints
    judged: Ints


@dataclass(frozen=True, eq=False)
class AtrialFibrillation:
    """Ascending, disjoint (n, 2) [start, stop) seconds. `spans_s` lies within `judged_s`."""

    spans_s: Floats
    judged_s: Floats

    @property
    def burden(self) -> float | None:
        """The share of the judged time that is in AF; None if no time could be judged."""
        judged_s = np.diff(self.judged_s).sum()
        return float(np.diff(self.spans_s).sum() / judged_s) if judged_s else None


def detect_af(recording: Recording, beats: Beats) -> AtrialFibrillation:
    """Find atrial fibrillation in one ECG lead or a PPG.

    Parameters
    ----------
    recording : Recording
    beats : Beats
        From `find_beats`.

    Returns
    -------
    AtrialFibrillation
        Time is judged if it is not unusable and the half minute around it has five intervals.
    """
    rate_hz = recording.rate_hz

    def in_piece(piece: Piece) -> Fibrillation:
        clean, near = (
            Cleaned(piece.x, rate_hz),
            beats.between(piece.first, piece.first + len(piece.x)),
        )
        shown = best_rows([clean], [read_lead(clean)._replace(unusable=near.unusable)], near)
        log_odds: Floats = np.empty(0)
        ectopic = np.zeros(len(near.samples), bool)
        if shown:
            scores = score_beats(shown)
            log_odds, ectopic = scores.af, scores.chances[:, ATRIAL] > 0.5
        return Fibrillation(*map(piece.own, af_in_ecg(near, log_odds, len(piece.x), ectopic)))

    if recording.kind == "ppg":
        found = [af_in_pulses(beats, recording.n_samples)]
    else:
        found = map_pieces(recording, in_piece, margin_s=MARGIN_S)
    spans, _, judged = (merge_spans(*each) / rate_hz for each in zip(*found, strict=True))
    return AtrialFibrillation(spans, judged)


def af_in_ecg(beats: Beats, log_odds: Floats, n_samples: int, ectopic: Bools) -> Fibrillation:
    """Episodes from the beat network's `log_odds` at each beat, unless many beats are `ectopic`."""
    timed = np.append(False, ~np.isnan(rhythm_intervals_s(beats)))[: len(log_odds)]
    samples, so_far = beats.samples[timed], np.append(0, np.cumsum(log_odds[timed] + _ECG_PRIOR))

    def score(windows: Ints) -> Floats:
        first, after = np.searchsorted(samples, windows).T
        mean = (so_far[after] - so_far[first]) / np.maximum(after - first, 1)
        return np.where(after - first >= FEWEST_INTERVALS, mean, np.nan)

    def believed(spans: Ints) -> Bools:
        n_beats = counted(spans, beats.samples)
        return counted(spans, beats.samples[ectopic]) <= _MOST_ECTOPIC * n_beats + np.sqrt(n_beats)

    return _episodes(beats, n_samples, score, believed)


def af_in_pulses(
    beats: Beats, n_samples: int, trees: Trees | None = None, from_pulses: bool = True
) -> Fibrillation:
    """Episodes from the intervals alone: those of pulses or, if not `from_pulses`, of R peaks."""
    model = trees or Trees(**WEIGHTS.parts()["intervals"])

    def in_block(windows: Ints) -> Floats:
        rows = interval_rows(beats, windows, from_pulses)
        return np.where(rows[:, 0] >= FEWEST_INTERVALS, model.sums(rows)[:, 0], np.nan)

    def score(windows: Ints) -> Floats:
        blocks = np.array_split(windows, -(-len(windows) // _WINDOWS_AT_ONCE))
        return np.concatenate(map_tasks(in_block, blocks, local=True))

    def believed(spans: Ints) -> Bools:
        return ~(keeps_time(beats, spans) & from_pulses)

    return _episodes(beats, n_samples, score, believed)


def interval_rows(beats: Beats, windows: Ints, from_pulses: Bools | bool) -> Floats:
    """The input of the trees. Its first column counts the intervals."""
    rows = irregularity(beats, windows)
    return np.column_stack([rows, np.broadcast_to(from_pulses, len(rows))])


def _episodes(
    beats: Beats,
    n_samples: int,
    score: Callable[[Ints], Floats],
    believed: Callable[[Ints], Bools],
) -> Fibrillation:
    """Long windows set the level, and short ones place the changes. `score` may give NaN."""
    n_steps = max(round(n_samples / beats.rate_hz / _STEP_S), 1)
    edges = np.linspace(0, n_samples, n_steps + 1).astype(np.int64)
    at = (edges[:-1] + edges[1:]) / 2

    def sweep(length_s: float, hop_s: float) -> Floats:
        windows = sliding_windows(n_samples, length_s * beats.rate_hz, hop_s * beats.rate_hz)
        scores = score(windows)
        centres, known = windows.mean(axis=1), ~np.isnan(scores)
        if not known.any():
            return np.full(len(at), np.nan)
        judged = np.interp(at, centres, known) >= 0.5
        return np.where(judged, np.interp(at, centres[known], scores[known]), np.nan)

    level, short = sweep(_LONG_S, 2 * _STEP_S), sweep(_SHORT_S, _STEP_S)
    short = np.nan_to_num(np.where(np.isnan(short), level, short))
    log_odds = level + short - moving_mean(short, round(_LONG_S / _STEP_S))
    unjudged = merge_spans(edges[spans_of(np.isnan(log_odds))], beats.unusable)
    steps = spans_of(find_episodes(log_odds, _SWITCH_COST, _BENEFIT_OF_DOUBT))
    steps = steps[believed(edges[steps])]
    weak = [
        np.nan_to_num(log_odds[start:stop], nan=_CLEAR).mean() < _CLEAR for start, stop in steps
    ]
    spans = subtract_spans(edges[steps], unjudged)
    return Fibrillation(
        spans, edges[steps[np.array(weak, bool)]], invert_spans(unjudged, n_samples)
    )
