"""Stretches of a recording that deserve a name: pauses, slow and fast rhythm, ectopic patterns."""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.heart_rate import mean_rate_bpm, running_rate_bpm
from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS, counted, covered, gaps_between, merge_spans, spans_of

SLOW_BPM, FAST_BPM = 50, 100
SUSTAINED_S = 15.0

_LAPSE_BEATS = 8  # a slow or fast episode outlives so brief a return to the usual rate
_LONGEST_BRIDGE_S, _MOST_READABLE_S = 300.0, 10.0


class Episode(NamedTuple):
    """`rate_bpm` is the mean over its `beats`, and None under two of them."""

    kind: str
    start_s: float
    end_s: float
    beats: int
    rate_bpm: float | None
    doubtful: bool = False

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def as_episodes(
    spans: Mapping[str, Ints], beats: Beats, doubtful: Mapping[str, Ints] = {}
) -> tuple[Episode, ...]:
    """The [start, stop) samples of each kind as episodes, in order of time.

    One that lies mostly in its kind's `doubtful` spans is doubtful.
    """
    episodes, intervals_s = [], beats.intervals_s
    for kind, of_kind in spans.items():
        unsure = 2 * covered(doubtful.get(kind, NO_SPANS), *of_kind.T) > np.diff(of_kind)[:, 0]
        for (start, stop), (first, after), doubt in zip(
            of_kind.tolist(),
            np.searchsorted(beats.samples, of_kind).tolist(),
            unsure.tolist(),
            strict=True,
        ):
            mean_bpm = mean_rate_bpm(intervals_s[first : max(after - 1, 0)])
            rate_bpm = None if math.isnan(mean_bpm) else round(mean_bpm, 1)
            start_s, end_s = (round(edge / beats.rate_hz, 3) for edge in (start, stop))
            episodes.append(Episode(kind, start_s, end_s, after - first, rate_bpm, doubt))
    return tuple(sorted(episodes, key=lambda episode: episode.start_s))


def rate_spans(beats: Beats, pause_s: float) -> dict[str, Ints]:
    """Pauses, bradycardia and tachycardia. None of them crosses an unusable span."""
    intervals_s = beats.intervals_s
    paused = np.flatnonzero(intervals_s >= pause_s)
    rate_bpm = running_rate_bpm(intervals_s)
    shortest_s = min(SUSTAINED_S, float(np.nansum(intervals_s)) / 2)  # a strip can have one

    so_far_s = np.append(0, np.nancumsum(intervals_s))

    def sustained(beyond: Callable[[Floats], Bools]) -> Ints:
        def true_to_name(runs: Ints) -> Ints:
            return runs[beyond(np.rint(60 * np.diff(runs) / np.diff(so_far_s[runs]))[:, 0])]

        runs = spans_of(beyond(rate_bpm))
        joined = merge_spans(runs, _lapses(runs, intervals_s))
        spans = _samples_of(beats, *merge_spans(true_to_name(runs), true_to_name(joined)).T)
        return spans[np.diff(spans)[:, 0] >= shortest_s * beats.rate_hz]

    return {
        "pause": _samples_of(beats, paused, paused + 1),
        "bradycardia": sustained(lambda bpm: bpm < SLOW_BPM),
        "tachycardia": sustained(lambda bpm: bpm > FAST_BPM),
    }


def across_noise(spans: Ints, unusable: Ints, rate_hz: float) -> Ints:
    """Spans of one rhythm, joined where little but a few minutes of unusable signal parts them."""
    gaps = gaps_between(spans)
    length, lost = np.diff(gaps)[:, 0], covered(unusable, *gaps.T)
    brief = (length <= _LONGEST_BRIDGE_S * rate_hz) & (length - lost <= _MOST_READABLE_S * rate_hz)
    return merge_spans(spans, gaps[brief & (lost > 0)])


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


def fast_runs(beats: Beats, labels: Texts) -> tuple[Ints, Ints]:
    """Three or more V beats in a row at over `FAST_BPM`: [first, after) indices, and spans."""
    ventricular = labels == "V"
    runs = spans_of(ventricular[:-1] & ventricular[1:] & ~np.isnan(beats.intervals_s))
    spans = beats.samples[runs]
    n_intervals = np.diff(runs)[:, 0]
    fast = (n_intervals >= 2) & (60 * beats.rate_hz * n_intervals > FAST_BPM * np.diff(spans)[:, 0])
    return runs[fast] + np.array([0, 1]), spans[fast] + np.array([0, 1])


def _unbroken(beats: Beats) -> list[list[int]]:
    """[first, after) for each series of two or more beats with no unusable span among them."""
    return (spans_of(~np.isnan(beats.intervals_s)) + np.array([0, 1])).tolist()


def _lapses(runs: Ints, intervals_s: Floats) -> Ints:
    """The short stretches between runs of intervals that hold no gap."""
    between = gaps_between(runs)
    n_gaps = counted(between, np.flatnonzero(np.isnan(intervals_s)))
    return between[(np.diff(between)[:, 0] <= _LAPSE_BEATS) & (n_gaps == 0)]


def _samples_of(beats: Beats, first: Ints, last: Ints) -> Ints:
    return np.column_stack([beats.samples[first], beats.samples[last] + 1])
