"""What was found in one recording."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from cardiokit.analysis.episodes import Episode
from cardiokit.analysis.heart_rate import mean_rate_bpm, running_rate_bpm
from cardiokit.analysis.intervals import median_intervals_ms
from cardiokit.analysis.kinds import KINDS
from cardiokit.core.annotations import Annotations
from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.core.files import plain
from cardiokit.core.findings import NOT_A_DEVICE, GradedFinding
from cardiokit.core.spans import covered, merge_spans, subtract_spans
from cardiokit.core.version import __version__
from cardiokit.core.waves import Waves, in_seconds, no_boundaries

_STEPS_S = (5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800)
_MOST_STEPS = 300


@dataclass(frozen=True, eq=False)
class Analysis:
    """Beats, episodes and figures. A figure that the recording cannot support is None.

    `beats.unusable` also covers ventricular fibrillation, since no beat or interval is taken from
    it; everywhere else fibrillation counts as analysable.
    """

    annotations: Annotations = field(repr=False)
    analysable_s: float
    af_burden: float | None  # of the analysable time
    premature: Bools = field(repr=False)  # per beat: S or V, or an early pulse
    normal: Bools = field(repr=False)  # per interval: counts towards HRV
    hrv: dict[str, float] | None = field(repr=False)
    measurements: dict[str, Any] = field(repr=False)  # intervals, axes and voltages
    episodes: tuple[Episode, ...] = field(repr=False)
    findings: tuple[GradedFinding, ...] = ()
    name: str = ""
    leads: tuple[str, ...] = ("",)  # the names of those read, the main one first
    start_time: datetime | None = None
    source: str | None = None  # the file, as the user named it
    folder: Path | None = None  # where its files are, if any were written

    kind = property(attrgetter("annotations.kind"), doc='Either "ecg" or "ppg".')
    beats = property(attrgetter("annotations.beats"), doc="Their positions and the gaps.")
    labels = property(attrgetter("annotations.labels"), doc="N, S, V, F or Q for each beat.")
    types = property(attrgetter("annotations.types"), doc="Probabilities and families, or None.")
    channel = property(lambda self: self.leads[0], doc="The main lead.")
    traits = property(lambda self: KINDS[self.kind], doc="What goes with this kind of signal.")

    @property
    def duration_s(self) -> float:
        return self.annotations.n_samples / self.beats.rate_hz

    @property
    def time_s(self) -> Floats:
        """When each beat occurs."""
        return self.beats.time_s

    @property
    def waves(self) -> Waves:
        """The boundaries of each beat's waves, in seconds; all NaN for a PPG."""
        found = self.annotations.boundaries_ms
        return in_seconds(self.time_s, no_boundaries(len(self.labels)) if found is None else found)

    @cached_property
    def heart_rate_bpm(self) -> float | None:
        """The mean over every interval that crosses no unusable span."""
        return plain(mean_rate_bpm(self.beats.intervals_s))

    @cached_property
    def running_rate_bpm(self) -> Floats:
        """The rate over eight beats, for each interval."""
        return running_rate_bpm(self.beats.intervals_s)

    @cached_property
    def beat_counts(self) -> dict[str, int]:
        return {name: int((self.labels == name).sum()) for name in BEAT_CLASSES}

    @property
    def ectopic_burden(self) -> dict[str, float | None]:
        """Shares of all beats. A pulse shows prematurity, but not its origin."""
        n_beats, origins = len(self.labels), self.traits.origins
        counts = {name: self.beat_counts[name] if name in origins else None for name in "SV"}
        counts["premature"] = int(self.premature.sum())
        return {k: n / n_beats if n_beats and n is not None else None for k, n in counts.items()}

    def episodes_of(self, kind: str) -> list[Episode]:
        """The episodes of one kind, in order."""
        return [episode for episode in self.episodes if episode.kind == kind]

    def trend(self, step_s: float | None = None) -> dict[str, Any]:
        """Rates, counts and intervals in steps of time, by default at most 300, as columns."""
        if not step_s:
            return dict(self._usual_trend)
        edges_s = np.arange(max(round(self.duration_s / step_s), 1) + 1.0) * step_s
        edges_s[-1] = self.duration_s
        cuts = np.searchsorted(self.time_s, edges_s[1:-1])
        interval_cuts = np.maximum(cuts - 1, 0)
        running = np.split(self.running_rate_bpm, interval_cuts)
        rates = {
            "rate_bpm": list(map(mean_rate_bpm, np.split(self.beats.intervals_s, interval_cuts))),
            "min_rate_bpm": [np.fmin.reduce(part, initial=np.nan) for part in running],
            "max_rate_bpm": [np.fmax.reduce(part, initial=np.nan) for part in running],
        }
        counted = {name: self.labels == name for name in self.traits.origins}
        counted = {"beats": np.ones_like(self.premature), "premature": self.premature, **counted}
        delineated = self.annotations.boundaries_ms is not None
        return {
            "start_s": edges_s[:-1],
            "end_s": edges_s[1:].round(3),
            **{name: np.round(values, 1) for name, values in rates.items()},
            **{k: np.array([p.sum() for p in np.split(v, cuts)]) for k, v in counted.items()},
            **{f"{kind}_s": self._time_in(kind, edges_s) for kind in ("af", "unusable")},
            **(median_intervals_ms(self.annotations, edges_s[1:-1]) if delineated else {}),
        }

    def to_dict(self) -> dict[str, Any]:
        """The content of `summary.json`."""
        return plain(
            {
                "record": self.name,
                "source": self.source,
                "kind": self.kind,
                "channel": self.channel,
                "leads": self.leads,
                "start_time": self.start_time and self.start_time.isoformat(),
                "sampling_rate_hz": self.beats.rate_hz,
                "duration_s": self.duration_s,
                "analysable_s": self.analysable_s,
                "heart_rate_bpm": self.heart_rate_bpm,
                "min_rate_bpm": np.fmin.reduce(self.running_rate_bpm, initial=np.nan),
                "max_rate_bpm": np.fmax.reduce(self.running_rate_bpm, initial=np.nan),
                "beat_counts": self.beat_counts,
                "ectopic_burden": self.ectopic_burden,
                "af_burden": self.af_burden,
                "hrv": self.hrv,
                "measurements": self.measurements,
                "findings": self.findings,
                "episodes": [episode._asdict() for episode in self.episodes],
                "trend": self.trend(),
                "version": __version__,
                "notice": NOT_A_DEVICE,
            }
        )

    @cached_property
    def _usual_trend(self) -> dict[str, Any]:
        return self.trend(next(s for s in _STEPS_S if s * _MOST_STEPS >= self.duration_s))

    def _time_in(self, kind: str, edges_s: Floats) -> Floats:
        """An episode may span unusable time, which does not count for it."""
        spans_ms = {
            name: merge_spans(
                np.rint([(1000 * e.start_s, 1000 * e.end_s) for e in self.episodes_of(name)])
            )
            for name in (kind, "unusable")
        }
        own = spans_ms[kind] if kind == "unusable" else subtract_spans(*spans_ms.values())
        return covered(own, 1000 * edges_s[:-1], 1000 * edges_s[1:]) / 1000
