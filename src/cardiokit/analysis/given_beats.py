"""A user's own beats and labels, in place of the detected ones."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cardiokit.analysis.kinds import KINDS
from cardiokit.analysis.pulse_types import premature_pulses
from cardiokit.analysis.waves import drop_p_waves
from cardiokit.core.annotations import Annotations
from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.core.spans import (
    NO_SPANS,
    clip_spans,
    counted,
    holding,
    merge_spans,
    subtract_spans,
    total,
)
from cardiokit.core.waves import no_boundaries
from cardiokit.io.beat_sets import BeatSet, read_beat_set

_SAME_BEAT_S = 0.15
_FEWEST_UNMARKED = 3  # detected beats between two given ones, for that time to be no pause
# A detected rhythm stays if this label has this share of the given beats in it.
_BORNE_OUT = {"vt": ("V", 1.0), "paced": ("Q", 0.3)}
_MISSED_BEATS = 1.25  # given beats for each detected one, from which a block is not borne out
_SLACK_S = 0.1  # by which rounding may put a beat outside the recording


def with_given_beats(found: Annotations, path: Path) -> Annotations:
    """The detected annotations, with the beats of a `beats.csv` or a WFDB annotation file.

    The file's rhythm marks, if it has any, replace the detected rhythms. Time stays unusable
    unless the file has beats in it. A stretch that the file leaves out, though the heart beats in
    it, becomes unusable, and is no pause. A table's wave boundaries replace the detected ones.
    """
    rate_hz, n_samples = found.beats.rate_hz, found.n_samples
    given = read_beat_set(path, rate_hz)
    _check_fit(given, n_samples / rate_hz, path)
    exact = _between_samples(given.time_s * rate_hz, found.beats)
    positions = np.clip(np.rint(exact), 0, n_samples - 1).astype(np.int64)
    samples, first = np.unique(positions, return_index=True)
    between = np.column_stack([np.append(0, samples + 1), np.append(samples, n_samples)])
    silent = between[np.diff(between)[:, 0] >= KINDS[found.kind].pause_s * rate_hz]

    def without_beats(spans: Ints) -> Ints:
        marked = subtract_spans(holding(spans, samples), silent)
        return subtract_spans(spans, marked)

    rhythms = {"vf": NO_SPANS, "asystole": NO_SPANS, **found.rhythms}
    for name, spans_s in given.rhythms_s.items():
        rhythms[name] = clip_spans(np.rint(spans_s * rate_hz), 0, n_samples)
    rhythms |= {name: without_beats(rhythms[name]) for name in ("vf", "asystole")}
    left_out = subtract_spans(holding(silent, found.beats.samples, _FEWEST_UNMARKED), rhythms["vf"])
    unusable = merge_spans(without_beats(found.beats.unusable), left_out, rhythms["vf"])
    if "af" in rhythms:
        rhythms["af"] = subtract_spans(rhythms["af"], unusable)
    if total(unusable) == n_samples:
        rhythms.pop("af", None)
    fractions = None if found.beats.fractions is None else (exact[first] - samples).clip(-0.5, 0.5)
    beats = Beats(samples, unusable, rate_hz, fractions)
    labels = _detected_labels(found, beats) if given.classes is None else given.classes[first]
    if found.kind == "ppg":
        labels = np.where(labels == "N", "N", "Q")
    for name, (label, least) in _BORNE_OUT.items():
        spans = rhythms.get(name, NO_SPANS)
        share = counted(spans, samples[labels == label]) / counted(spans, samples).clip(1)
        rhythms[name] = spans[share >= least]
    if "av_block" in rhythms:  # a beat that the detector missed leaves its P wave not alone
        spans = subtract_spans(
            rhythms["av_block"], merge_spans(unusable, rhythms.get("af", NO_SPANS))
        )
        n_given, n_found = (counted(spans, each.samples) for each in (beats, found.beats))
        rhythms["av_block"] = spans[(n_given > 0) & (n_given < _MISSED_BEATS * n_found)]
    boundaries_ms = _boundaries_ms(found, beats, given, first)
    if boundaries_ms is not None:
        drop_p_waves(boundaries_ms, samples, labels, rhythms)
    what = "beats" if given.classes is None else "beats and labels"
    note = Finding("given_beats", f"The {what} come from {path.name}, not from the detector.")
    findings = (*found.findings, note)
    found = replace(found, beats=beats, labels=labels, boundaries_ms=boundaries_ms)
    return replace(found, rhythms=rhythms, types=None, findings=findings)


def _boundaries_ms(found: Annotations, beats: Beats, given: BeatSet, kept: Ints) -> Floats | None:
    """The file's wave boundaries, or else those of the detected beat at each one's place."""
    if found.boundaries_ms is None:
        return None
    if given.boundaries_s is not None:
        return np.rint(1000 * (given.boundaries_s[kept] - beats.time_s[:, None])).astype("f4")
    matched, index = _detected(found, beats)
    moved_ms = np.rint(1000 * (found.beats.time_s[index] - beats.time_s[matched]))
    boundaries_ms = no_boundaries(len(matched))
    boundaries_ms[matched] = found.boundaries_ms[index] + moved_ms[:, None]
    return boundaries_ms


def _between_samples(positions: Floats, found: Beats) -> Floats:
    """A file rounds its times, so a beat on the sample of a detected one takes that one's time."""
    if found.fractions is None or not len(found.samples):
        return positions
    exact = found.samples + found.fractions
    nearest = exact[np.searchsorted((exact[1:] + exact[:-1]) / 2, positions)]
    return np.where(np.abs(nearest - positions) <= 0.5, nearest, positions)


def _check_fit(given: BeatSet, duration_s: float, path: Path) -> None:
    if len(given.time_s) and not -_SLACK_S <= given.time_s[0] <= given.time_s[-1] <= (
        duration_s + _SLACK_S
    ):
        raise CardiokitError(
            f"{path.name} has beats from {given.time_s[0]:g} to {given.time_s[-1]:g} s, but the "
            f"recording lasts {duration_s:g} s. Give this recording's beats, in seconds."
        )


def _detected_labels(found: Annotations, beats: Beats) -> Texts:
    """Each beat takes the label of the detected one at its place, else N if on time, else Q."""
    labels = np.where(premature_pulses(beats), "Q", "N")
    matched, index = _detected(found, beats)
    labels[matched] = found.labels[index]
    return labels


def _detected(found: Annotations, beats: Beats) -> tuple[Bools, Ints]:
    """Which beats have a detected one at their place, and the indices of those."""
    reach = round(_SAME_BEAT_S * beats.rate_hz)
    around = beats.samples[:, None] + np.array([-reach, reach])
    matched = counted(around, found.beats.samples) > 0
    return matched, np.searchsorted(found.beats.samples, around[matched, 0])
