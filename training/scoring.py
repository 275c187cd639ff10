"""An analysis against a record's reference labels."""

import numpy as np

from cardiokit.core.spans import merge_spans, within
from cardiokit.evaluation import ec57
from cardiokit.evaluation.ec57 import Figures
from cardiokit.io import read_annotations
from training.rhythm_tracks import read_track

SCORES = ["Sensitivity", "Positive predictivity", "F1"]


def during(analysis, kinds, time_s):
    """Whether each moment lies in an episode of the `kinds`."""
    spans = [(1000 * e.start_s, 1000 * e.end_s) for e in analysis.episodes if e.kind in kinds]
    return within(1000 * time_s, merge_spans(spans))


def tally(truth, called):
    return np.array([truth & called, truth & ~called, ~truth & called]).sum(axis=1)


def scores(counts):
    figures = Figures(*counts)
    return [figures.sensitivity, figures.positive_predictivity, figures.f1]


def compared(path, analysis):
    """The confusion of beats, and the `tally` of seconds in atrial fibrillation."""
    marks, time_s = read_annotations(path.with_suffix(".atr")), np.arange(0.5, analysis.duration_s)
    beats = marks.beat_time_s, analysis.time_s, marks.beat_classes, analysis.labels
    truth = read_track(path).af_at(time_s)
    known = ~np.isnan(truth)
    return (
        ec57.compare(*beats, mode="whole", skip_s=marks.flutter_spans() / marks.rate_hz),
        tally(truth[known] == 1, during(analysis, ["af"], time_s[known])),
    )
