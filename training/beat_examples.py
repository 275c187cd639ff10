"""Detected beats with their reference classes, from leads as recorded and from altered copies."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.core.spans import within
from cardiokit.evaluation import ec57
from cardiokit.features.beats.table import describe_beats
from cardiokit.signal import filters
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.qrs.detector import detect_beats
from training import ecg_noise
from training.beat_rhythms import spliced
from training.ecg_leads import Lead
from training.ecg_noise import log_uniform

UNKNOWN = -1
N_ALTERED, N_STRIPS, N_SPLICED = 7, 16, 14  # per lead


class Example(NamedTuple):
    """`source` is recorded, altered, strip or spliced. `lead` has lost its signal."""

    lead: Lead
    source: str
    time_s: np.ndarray
    labels: np.ndarray
    rows: np.ndarray


def example_of(lead, source):
    """None if no beat is found. A false detection counts as N, the least harmful label for it."""
    beats = detect_beats(lead.x, lead.rate_hz)
    if not len(beats.samples):
        return None
    theirs, ours = ec57.match_beats(lead.samples / lead.rate_hz, beats.time_s)
    labels = np.zeros(len(beats.samples), int)
    labels[ours] = (lead.classes[theirs, None] == np.array(BEAT_CLASSES)).argmax(axis=1)
    labels[within(beats.samples, lead.flutter)] = UNKNOWN
    rows = describe_beats(Cleaned(lead.x, lead.rate_hz), beats).rows
    return Example(lead._replace(x=None), source, beats.time_s, labels, rows)


def examples_of(leads, rng):
    """Everything to train on from the two leads of one record."""
    for lead in leads:
        yield example_of(lead, "recorded")
        for _ in range(N_ALTERED):
            part = _excerpt(_mixed(lead, leads, rng), log_uniform(rng, 120, 600), rng)
            yield example_of(_degraded(part, rng), "altered")
        for _ in range(N_STRIPS):
            yield example_of(_degraded(_excerpt(lead, log_uniform(rng, 7, 40), rng), rng), "strip")
        for _ in range(N_SPLICED):
            if made := spliced(lead, rng):
                yield example_of(_degraded(made, rng, fastest=1), "spliced")


def _mixed(lead, leads, rng):
    """A lead that was not recorded: another projection of the heart's vector."""
    other = next(other for other in leads if other is not lead)
    return lead._replace(x=lead.x + rng.uniform(-1, 1) * other.x)


def _excerpt(lead, duration_s, rng):
    """Usually around an ectopic beat."""
    n, ectopic = int(duration_s * lead.rate_hz), lead.samples[lead.classes != "N"]
    middle = rng.choice(ectopic if len(ectopic) and rng.random() < 0.6 else lead.samples)
    start = int(np.clip(middle - n * rng.random(), 0, len(lead.x) - n))
    inside = (lead.samples >= start) & (lead.samples < start + n)
    moved = {"samples": lead.samples[inside] - start, "flutter": lead.flutter - start}
    return lead._replace(x=lead.x[start : start + n], classes=lead.classes[inside], **moved)


def _degraded(lead, rng, fastest=1.2):
    """Played at another speed, and perhaps through a monitor's filter and with noise."""
    x, rate_hz = lead.x, lead.rate_hz
    if rng.random() < 0.2:
        x = filters.bandpass(x, rate_hz, rng.uniform(0.5, 2), rng.uniform(20, 45))
    if rng.random() < 0.6:
        kind = rng.choice([ecg_noise.muscle, ecg_noise.motion, ecg_noise.recorded])
        size = filters.highpass(x, rate_hz, 2).std() * log_uniform(rng, 0.03, 0.5)
        x = x + size * kind(rng, len(x), rate_hz)
    return lead._replace(x=x, rate_hz=rate_hz * log_uniform(rng, 1 / fastest, fastest))
