"""Labelled windows for the trees that find atrial fibrillation in intervals."""

from typing import NamedTuple

import numpy as np

from cardiokit.analysis.atrial_fibrillation import FEWEST_INTERVALS, interval_rows
from cardiokit.core.beats import Beats
from cardiokit.signal.detection import find_beats
from training.rhythm_tracks import as_detected, as_pulses, varied

_CLOCK_HZ = 1000.0
_STRETCH_S = 90.0


class Examples(NamedTuple):
    """One entry for each window."""

    intervals: np.ndarray
    af: np.ndarray
    records: np.ndarray

    @classmethod
    def of(cls, record, intervals, af):
        """The windows that have a label and enough intervals."""
        kept = (intervals[:, 0] >= FEWEST_INTERVALS) & ~np.isnan(af)
        return cls(intervals, af, np.full(len(af), record)).take(kept)

    @classmethod
    def joined(cls, parts):
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index):
        return Examples(*(column[index] for column in self))


def as_beats(time_s):
    """Beats with no unusable span."""
    return Beats(np.rint(time_s * _CLOCK_HZ).astype(np.int64), np.empty((0, 2), int), _CLOCK_HZ)


def simulated_examples(record, track, n_stretches, rng):
    """Windows from random stretches of a track, varied, and seen as R peaks or as pulses."""
    times_s, windows_s, af, from_pulses, offset_s = [], [], [], [], 0.0
    latest_s = max(track.time_s[-1] - _STRETCH_S, track.time_s[0])
    for start_s in rng.uniform(track.time_s[0], latest_s, n_stretches):
        part = track.take(slice(*np.searchsorted(track.time_s, [start_s, start_s + _STRETCH_S])))
        if len(part.af) < 2 * FEWEST_INTERVALS:
            continue
        part = varied(part, rng) if rng.random() < 0.75 else part
        pulses = rng.random() < 0.45
        part = (as_pulses if pulses else as_detected)(part, rng)
        part = part._replace(time_s=part.time_s - part.time_s[0])
        length_s = np.r_[rng.uniform(7, 12, 3 if pulses else 2), rng.uniform(12, 30), 30, 30]
        spans_s = _placed(length_s, part.time_s[-1] + 0.1, rng)
        times_s.append(part.time_s + offset_s)
        windows_s.append(spans_s + offset_s)
        af.append(part.af_at(spans_s.mean(axis=1)))
        from_pulses += [pulses] * len(spans_s)
        offset_s += part.time_s[-1] + 1
    windows = np.rint(np.vstack(windows_s) * _CLOCK_HZ).astype(np.int64)
    rows = interval_rows(as_beats(np.concatenate(times_s)), windows, np.array(from_pulses))
    return Examples.of(record, rows, np.concatenate(af))


def detected_examples(record, recording, af_at, length_s, rng):
    """Windows of the given lengths, placed at random on an ECG and its detected beats."""
    beats, spans_s = find_beats(recording), _placed(length_s, recording.duration_s, rng)
    windows = np.rint(spans_s * recording.rate_hz).astype(np.int64)
    intervals = interval_rows(beats, windows, from_pulses=False)
    return Examples.of(record, intervals, af_at(spans_s.mean(axis=1)))


def _placed(length_s, duration_s, rng):
    length_s = np.minimum(length_s, duration_s)
    start_s = rng.uniform(0, duration_s - length_s)
    return np.column_stack([start_s, start_s + length_s])
