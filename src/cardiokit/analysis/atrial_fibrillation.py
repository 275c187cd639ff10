"""Episodes of atrial fibrillation in an ECG or a PPG.

One model scores the beat intervals of a window. On an ECG a second one revises that score by
the P waves and the shapes of the beats.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.parallel import map_tasks
from cardiokit.core.recording import Recording
from cardiokit.core.spans import invert_spans, merge_spans, spans_of, subtract_spans
from cardiokit.core.trees import Trees
from cardiokit.core.weights import Weights
from cardiokit.features.rhythm.irregularity import irregularity
from cardiokit.features.rhythm.repetition import repetition
from cardiokit.features.rhythm.windows import sliding_windows
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.filters import moving_mean
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.viterbi import find_episodes

WEIGHTS = Weights("atrial_fibrillation", inputs="irregularity and repetition 1")
FEWEST_INTERVALS = 5
WORTH_READING = -4.5  # below these log odds from intervals, the waves would not change the answer

_STEP_S, _SHORT_S, _LONG_S = 5.0, 10.0, 30.0
_MARGIN_S, _WINDOWS_AT_ONCE = 120.0, 512
_SWITCH_COST = 5.0
_BENEFIT_OF_DOUBT = 1.5  # log odds granted to the stretches that adjoin a clear episode


class AFModel(NamedTuple):
    """Trees that give log odds. Without `waves`, no signal is read."""

    intervals: Trees
    waves: Trees | None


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


def detect_af(
    recording: Recording, beats: Beats, model: AFModel | None = None
) -> AtrialFibrillation:
    """Find atrial fibrillation, by default with the shipped model.

    Time is judged if it is not unusable and the half minute around it has five beat intervals.
    """
    rate_hz, from_pulses = recording.rate_hz, recording.kind == "ppg"

    def in_piece(piece: Piece) -> list[Ints]:
        near = beats.between(piece.first, piece.first + len(piece.x))
        clean = None if from_pulses else Cleaned(piece.x, rate_hz)
        return [piece.own(s) for s in af_spans(near, len(piece.x), clean, from_pulses, model)]

    af, judged = zip(*map_pieces(recording, in_piece, margin_s=_MARGIN_S), strict=True)
    return AtrialFibrillation(merge_spans(*af) / rate_hz, merge_spans(*judged) / rate_hz)


def af_spans(
    beats: Beats,
    n_samples: int,
    clean: Cleaned | None = None,
    from_pulses: bool = False,
    model: AFModel | None = None,
) -> tuple[Ints, Ints]:
    """The samples in atrial fibrillation, and those judged. Without `clean`, by intervals alone."""
    trees = model or AFModel(**{name: Trees(**part) for name, part in WEIGHTS.parts().items()})
    n_steps = max(round(n_samples / beats.rate_hz / _STEP_S), 1)
    edges = np.linspace(0, n_samples, n_steps + 1).astype(np.int64)
    at = (edges[:-1] + edges[1:]) / 2

    def score(ecg: Cleaned | None, windows: Ints) -> Floats:
        rows = interval_rows(beats, windows, from_pulses)
        scores = np.where(rows[:, 0] >= FEWEST_INTERVALS, trees.intervals.sums(rows)[:, 0], np.nan)
        if ecg and trees.waves and (doubtful := scores > WORTH_READING).any():
            shapes = wave_rows(ecg, beats, windows[doubtful], rows[doubtful])
            scores[doubtful] = trees.waves.sums(np.column_stack([shapes, scores[doubtful]]))[:, 0]
        return scores

    def sweep(length_s: float, hop_s: float, ecg: Cleaned | None) -> Floats:
        windows = sliding_windows(n_samples, length_s * beats.rate_hz, hop_s * beats.rate_hz)
        blocks = np.array_split(windows, -(-len(windows) // _WINDOWS_AT_ONCE))
        scores = np.concatenate(map_tasks(partial(score, ecg), blocks, local=True))
        centres, known = windows.mean(axis=1), ~np.isnan(scores)
        if not known.any():
            return np.full(len(at), np.nan)
        judged = np.interp(at, centres, known) >= 0.5
        return np.where(judged, np.interp(at, centres[known], scores[known]), np.nan)

    # Long windows set the level, and short ones place the changes. NaN where none can judge.
    level, short = sweep(_LONG_S, 2 * _STEP_S, clean), sweep(_SHORT_S, _STEP_S, None)
    short = np.nan_to_num(np.where(np.isnan(short), level, short))
    log_odds = level + short - moving_mean(short, round(_LONG_S / _STEP_S))
    unjudged = merge_spans(edges[spans_of(np.isnan(log_odds))], beats.unusable)
    af = edges[spans_of(find_episodes(log_odds, _SWITCH_COST, _BENEFIT_OF_DOUBT))]
    return subtract_spans(af, unjudged), invert_spans(unjudged, n_samples)


def interval_rows(beats: Beats, windows: Ints, from_pulses: Bools | bool) -> Floats:
    """The input of `AFModel.intervals`. Its first column counts the intervals."""
    rows = irregularity(beats, windows)
    return np.column_stack([rows, np.broadcast_to(from_pulses, len(rows))])


def wave_rows(clean: Cleaned, beats: Beats, windows: Ints, intervals: Floats) -> Floats:
    """The input of `AFModel.waves`, less the last column: the log odds from `intervals`."""
    return np.column_stack([intervals[:, :2], repetition(clean.monitor, beats, windows)])
