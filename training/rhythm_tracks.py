"""Annotated beat times with atrial fibrillation labels, and simulated variations of them."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.beats import Beats
from cardiokit.io.catalogue.references import RhythmRecord, read_afdb
from cardiokit.io.formats.wfdb_marks import read_annotations

# Model-labelled: a plotted strip of each record's irregular stretches showed no P waves.
SVDB_WITH_AF = ("804", "841", "842", "845", "848")
_RUN_LENGTHS = (1, 1, 1, 1, 1, 1, 2, 2, 3, 5)


class Track(NamedTuple):
    """Beats in order. `af` is 1 or 0 for the interval that a beat starts, or NaN if not known."""

    time_s: np.ndarray
    ventricular: np.ndarray
    af: np.ndarray

    def take(self, index):
        return Track(*(column[index] for column in self))

    def af_at(self, time_s):
        return self.af[np.maximum(np.searchsorted(self.time_s, time_s, side="right") - 1, 0)]


def read_track(record):
    """The track of a record of afdb, mitdb or svdb. Flutter is not known to be either class."""
    if record.parent.name == "afdb":
        rhythms = read_afdb(record)
        classes = np.full(len(rhythms.beats.samples), "N")
    else:
        marks = read_annotations(record.with_suffix(".atr"))
        beats = Beats(marks.beat_samples, np.empty((0, 2), np.int64), marks.rate_hz)
        rhythms, classes = RhythmRecord(beats, *marks.rhythms()), marks.beat_classes
    time_s = rhythms.beats.time_s
    if record.parent.name == "svdb":
        return Track(time_s, classes == "V", _svdb_labels(record.name, time_s, classes))
    names = rhythms.beat_rhythms
    af = np.where(np.isin(names, ["AFL", "VFL"]), np.nan, names == "AFIB")
    return Track(time_s, classes == "V", af)


def _svdb_labels(name, time_s, classes):
    """svdb has no rhythm labels, so they are inferred from its beat labels.

    A stretch is free of AF if its ectopic beats account for its irregularity. Where the interval
    jumps between beats of one class, it may be AF or unlabelled ectopy, and is left unknown. The
    exception is half a minute of such jumps, with no S beat, in `SVDB_WITH_AF`.
    """

    def near(events_s, reach_s):
        edges = np.searchsorted(events_s, [time_s - reach_s, time_s + reach_s])
        return edges[1] - edges[0]

    middle_s, step = time_s[1:-1], np.abs(np.diff(np.log(np.diff(time_s))))
    alike = (classes[:-2] == classes[1:-1]) & (classes[1:-1] == classes[2:])
    af = np.where(near(middle_s[alike & (step > 0.15)], 10) >= 2, np.nan, 0.0)
    if name in SVDB_WITH_AF:
        jumps = near(middle_s[alike & (step > 0.1)], 15)
        chaotic = jumps >= np.maximum(0.45 * near(middle_s[alike], 15), 10)
        af[chaotic & (near(time_s[classes == "S"], 15) == 0)] = 1
    return af


def varied(track, rng):
    """The track at another rate; if free of AF, perhaps with other causes of irregularity."""
    intervals = np.diff(track.time_s, append=track.time_s[-1] + 1)
    intervals *= np.exp(rng.normal(-0.03, 0.14))
    ventricular = track.ventricular
    if (track.af == 1).all():  # wider or narrower scatter, and the slow rates that afdb lacks
        usual_s = np.median(intervals)
        intervals = usual_s * (intervals / usual_s) ** rng.uniform(0.7, 1.25)
        intervals *= rng.uniform(1, 1.7) if rng.random() < 0.25 else 1
    elif (track.af == 0).all():
        choice = rng.random()
        if choice < 0.12:  # a regular tachycardia
            intervals *= rng.uniform(0.28, 0.5) / np.median(intervals)
        elif choice < 0.24:  # breathing
            phase = 2 * np.pi * track.time_s / rng.uniform(3, 11)
            intervals *= 1 + rng.uniform(0.03, 0.16) * np.sin(phase)
        elif choice < 0.6 and np.std(np.diff(np.log(intervals))) < 0.12:
            intervals, ventricular = _with_ectopy(intervals, rng)
    return Track(np.cumsum(intervals) - intervals, ventricular, track.af)


def _with_ectopy(intervals, rng):
    """Premature beats, at random or in a pattern, singly or in runs, each with its pause."""
    sinus, intervals, ectopic = intervals, intervals.copy(), np.zeros(len(intervals), bool)
    compensated, runs, every = rng.random() < 0.5, rng.random() < 0.4, rng.integers(1, 9)
    patterned = every <= 3 and rng.random() < 0.5
    coupling, scatter = rng.uniform(0.5, 0.82), rng.uniform(0.01, 0.09)
    pause = rng.uniform(1.0, 1.25)
    i = 0
    while i < len(intervals) - 12:
        length = rng.choice(_RUN_LENGTHS) if runs else 1
        early = slice(i, i + length)
        intervals[early] = np.maximum(sinus[early] * rng.normal(coupling, scatter, length), 0.26)
        ectopic[i + 1 : i + length + 1] = compensated
        full = compensated and length == 1
        i += length
        intervals[i] = sinus[i - 1] + sinus[i] - intervals[i - 1] if full else sinus[i] * pause
        i += every if patterned else rng.geometric(1 / every)
    return intervals, ectopic


def as_detected(track, rng):
    """What a QRS detector would report: a little jitter, and now and then a wrong beat."""
    return _with_errors(track, rng.uniform(0, 0.006), rng)


def as_pulses(track, rng):
    """What a pulse detector would report.

    A beat that comes early ejects less blood, so its pulse arrives late or is lost; more so if
    the beat is ventricular.
    """
    before_s = np.diff(track.time_s, prepend=track.time_s[0] - 1)
    usual_s = np.median(before_s)
    filling = np.minimum(before_s / np.sqrt(usual_s * np.roll(before_s, 1)), 1.3)
    strength = filling - 0.12 * track.ventricular - 1.5 * np.maximum(0.45 - before_s, 0)
    kept = strength + rng.normal(0, 0.06, len(strength)) > rng.uniform(0.2, 0.7)
    kept[[0, -1]] = True
    delay_s = rng.uniform(-0.02, 0.12) * (1 - filling) + rng.uniform(0, 0.06) * track.ventricular
    pulses = track._replace(time_s=track.time_s + delay_s).take(kept)
    return _with_errors(pulses, np.exp(rng.uniform(np.log(0.003), np.log(0.022))), rng)


def _with_errors(track, jitter_s, rng):
    n = len(track.time_s)
    missed, extra = rng.uniform(0, 0.08, 2) * (rng.random(2) < (0.2, 0.1))
    kept, doubled = np.flatnonzero(rng.random(n) >= missed), np.flatnonzero(rng.random(n) < extra)
    offset_s = np.r_[rng.normal(0, jitter_s, len(kept)), rng.uniform(0.25, 0.45, len(doubled))]
    track = track.take(np.r_[kept, doubled])
    track = track._replace(time_s=track.time_s + offset_s)
    track = track.take(np.argsort(track.time_s))
    return track.take(np.diff(track.time_s, prepend=-np.inf) > 0.2)
