"""Episodes of atrial fibrillation in an ECG or a PPG.

One model scores the beat intervals of a window. On an ECG a second one revises that score by
the P waves and the shapes of the beats.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.shipped_trees import load_trees
from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.parallel import map_tasks
from cardiokit.core.recording import Recording
from cardiokit.core.spans import invert_spans, merge_spans, spans_of
from cardiokit.core.trees import Trees
from cardiokit.features.rhythm.irregularity import irregularity
from cardiokit.features.rhythm.repetition import repetition
from cardiokit.features.rhythm.windows import read_around, sliding_windows
from cardiokit.signal.filters import moving_mean
from cardiokit.signal.viterbi import find_episodes

WEIGHTS = "atrial_fibrillation"
FEWEST_INTERVALS = 5
WORTH_READING = -4.5  # below these log odds from intervals, the waves would not change the answer

_STEP_S, _SHORT_S, _LONG_S = 5.0, 10.0, 30.0
_WINDOWS_AT_ONCE = 360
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
    model = model or AFModel(load_trees(WEIGHTS, "intervals"), load_trees(WEIGHTS, "waves"))
    n_samples = recording.n_samples
    n_steps = max(round(recording.duration_s / _STEP_S), 1)
    edges = np.linspace(0, n_samples, n_steps + 1).astype(np.int64)
    log_odds = _log_odds(recording, beats, model, (edges[:-1] + edges[1:]) / 2)
    unjudged = merge_spans(edges[spans_of(np.isnan(log_odds))], beats.unusable)
    in_af = find_episodes(log_odds, _SWITCH_COST, _BENEFIT_OF_DOUBT)
    others = merge_spans(edges[spans_of(~in_af)], unjudged)
    af, judged = invert_spans(others, n_samples), invert_spans(unjudged, n_samples)
    return AtrialFibrillation(af / recording.rate_hz, judged / recording.rate_hz)


def interval_rows(beats: Beats, windows: Ints, from_pulses: Bools | bool) -> Floats:
    """The input of `AFModel.intervals`. Its first column counts the intervals."""
    rows = irregularity(beats, windows)
    return np.column_stack([rows, np.broadcast_to(from_pulses, len(rows))])


def wave_rows(recording: Recording, beats: Beats, windows: Ints, intervals: Floats) -> Floats:
    """The input of `AFModel.waves`, less the last column: the log odds from `intervals`."""
    return np.column_stack([intervals[:, :2], repetition(*read_around(recording, beats, windows))])


def _log_odds(recording: Recording, beats: Beats, model: AFModel, at: Floats) -> Floats:
    """Long windows set the level, and short ones place the changes. NaN where none can judge."""

    def sweep(length_s: float, hop_s: float, model: AFModel) -> Floats:
        rate_hz = recording.rate_hz
        windows = sliding_windows(recording.n_samples, length_s * rate_hz, hop_s * rate_hz)
        scores = _in_blocks(lambda block: _score(recording, beats, model, block), windows)
        centres, known = windows.mean(axis=1), ~np.isnan(scores)
        if not known.any():
            return np.full(len(at), np.nan)
        judged = np.interp(at, centres, known) >= 0.5
        return np.where(judged, np.interp(at, centres[known], scores[known]), np.nan)

    level = sweep(_LONG_S, 2 * _STEP_S, model)
    short = sweep(_SHORT_S, _STEP_S, model._replace(waves=None))
    short = np.nan_to_num(np.where(np.isnan(short), level, short))
    return level + short - moving_mean(short, round(_LONG_S / _STEP_S))


def _in_blocks(score: Callable[[Ints], Floats], windows: Ints) -> Floats:
    blocks = np.array_split(windows, -(-len(windows) // _WINDOWS_AT_ONCE))
    return np.concatenate(map_tasks(score, blocks, local=True))


def _score(recording: Recording, beats: Beats, model: AFModel, windows: Ints) -> Floats:
    rows = interval_rows(beats, windows, recording.kind == "ppg")
    scores = np.where(rows[:, 0] >= FEWEST_INTERVALS, model.intervals.sums(rows)[:, 0], np.nan)
    doubtful = scores > WORTH_READING
    if model.waves is not None and recording.kind == "ecg" and doubtful.any():
        shapes = wave_rows(recording, beats, windows[doubtful], rows[doubtful])
        scores[doubtful] = model.waves.sums(np.column_stack([shapes, scores[doubtful]]))[:, 0]
    return scores
