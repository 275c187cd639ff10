"""Stretches of a recording that deserve a name: pauses, slow and fast rhythm, ectopic patterns."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.heart_rate import running_rate_bpm
from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.spans import counted, merge_spans, spans_of
from cardiokit.signal.filters import moving_mean

SLOW_BPM, FAST_BPM = 50, 100
SUSTAINED_S = 15.0

_LAPSE_BEATS = 8  # a slow or fast episode outlives so brief a return to the usual rate
_PACED_CONTEXT, _PACED_SHARE, _FEWEST_PACED = 21, 0.3, 5


class Episode(NamedTuple):
    """`rate_bpm` is the mean over its `beats`, and None under two of them."""

    kind: str
    start_s: float
    end_s: float
    beats: int
    rate_bpm: float | None

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def as_episodes(spans: Mapping[str, Ints], beats: Beats) -> tuple[Episode, ...]:
    """The [start, stop) samples of each kind as episodes, in order of time."""
    episodes = []
    for kind, of_kind in spans.items():
        for (start, stop), (first, after) in zip(
            of_kind.tolist(), np.searchsorted(beats.samples, of_kind).tolist(), strict=True
        ):
            rate_bpm = None
            if after - first > 1:
                elapsed = int(beats.samples[after - 1] - beats.samples[first])
                rate_bpm = round(60 * (after - first - 1) * beats.rate_hz / elapsed, 1)
            start_s, end_s = (round(edge / beats.rate_hz, 3) for edge in (start, stop))
            episodes.append(Episode(kind, start_s, end_s, after - first, rate_bpm))
    return tuple(sorted(episodes, key=lambda episode: episode.start_s))


def rate_spans(beats: Beats, pause_s: float) -> dict[str, Ints]:
    """Pauses, bradycardia and tachycardia. None of them crosses an unusable span."""
    intervals_s = beats.intervals_s
    paused = np.flatnonzero(intervals_s >= pause_s)
    rate_bpm = running_rate_bpm(intervals_s)
    shortest_s = min(SUSTAINED_S, float(np.nansum(intervals_s)) / 2)  # a strip can have one

    def sustained(chosen: Ints) -> Ints:
        chosen = merge_spans(chosen, _lapses(chosen, intervals_s))
        spans = _samples_of(beats, chosen[:, 0], chosen[:, 1])
        return spans[np.diff(spans)[:, 0] >= shortest_s * beats.rate_hz]

    return {
        "pause": _samples_of(beats, paused, paused + 1),
        "bradycardia": sustained(spans_of(rate_bpm < SLOW_BPM)),
        "tachycardia": sustained(spans_of(rate_bpm > FAST_BPM)),
    }


def pattern_spans(beats: Beats, labels: Texts, patterns: Mapping[str, str]) -> dict[str, Ints]:
    """Where the named patterns of labels occur, from their first beat to their last."""
    stretches = [(first, "".join(labels[first:after])) for first, after in _unbroken(beats)]
    found = {}
    for name, pattern in patterns.items():
        search = re.compile(pattern).finditer
        matches = [
            (at + m.start(), at + m.end() - 1) for at, text in stretches for m in search(text)
        ]
        found[name] = _samples_of(beats, *np.array(matches, np.int64).reshape(-1, 2).T)
    return found


def paced_spans(beats: Beats, labels: Texts) -> Ints:
    """Stretches of an ECG in which many beats are Q, the class of paced beats."""
    spans = []
    for first, after in _unbroken(beats):
        paced = labels[first:after] == "Q"
        if paced.sum() < _FEWEST_PACED:
            continue
        for start, stop in spans_of(moving_mean(paced, _PACED_CONTEXT) >= _PACED_SHARE):
            inside = first + start + np.flatnonzero(paced[start:stop])
            if len(inside) >= _FEWEST_PACED:
                spans.append((inside[0], inside[-1]))
    return _samples_of(beats, *np.array(spans, np.int64).reshape(-1, 2).T)


def _unbroken(beats: Beats) -> list[list[int]]:
    """[first, after) for each series of two or more beats with no unusable span among them."""
    return (spans_of(~np.isnan(beats.intervals_s)) + np.array([0, 1])).tolist()


def _lapses(runs: Ints, intervals_s: Floats) -> Ints:
    """The short stretches between runs of intervals that hold no gap."""
    between = runs.ravel()[1:-1].reshape(-1, 2)
    n_gaps = counted(between, np.flatnonzero(np.isnan(intervals_s)))
    return between[(np.diff(between)[:, 0] <= _LAPSE_BEATS) & (n_gaps == 0)]


def _samples_of(beats: Beats, first: Ints, last: Ints) -> Ints:
    return np.column_stack([beats.samples[first], beats.samples[last] + 1])
