"""Rebuild the trees that find atrial fibrillation in intervals, and print out-of-fold figures.

python -m training.atrial_fibrillation
"""

from functools import partial

import numpy as np

from cardiokit.analysis.atrial_fibrillation import WEIGHTS, af_in_pulses
from cardiokit.core.spans import within
from cardiokit.evaluation.ec57 import Figures
from cardiokit.io.recordings import open_recording
from training.af_examples import Examples, as_beats, detected_examples, simulated_examples
from training.boosting import cross_fit, record_folds
from training.ecg_variants import cinc2017_labels, degraded, key_of, records_of
from training.rhythm_tracks import read_track
from training.tables import print_table
from training.weights import save_weights

SETTINGS = {
    "objective": "binary", "num_iterations": 200, "learning_rate": 0.1, "num_leaves": 24,
    "min_data_in_leaf": 200, "max_bin": 63, "feature_fraction": 0.4, "lambda_l2": 20,
}  # fmt: skip
STRETCHES = {"afdb": 900, "svdb": 130, "mitdb": 130}
CINC2017_COPIES = 3


def gather_examples(tracks, rng):
    """Windows simulated from annotated beats, and windows of handheld ECG with detected beats."""
    examples = [
        simulated_examples(key_of(record), track, STRETCHES[record.parent.name], rng)
        for record, track in tracks.items()
    ]
    labels = cinc2017_labels()
    for record in records_of("cinc2017"):
        recording = open_recording(record, kind="ecg")
        af_at = partial(np.full_like, fill_value=labels[record.name] == "A")
        copies = [
            degraded(recording, rng, rng.uniform(0, 0.4), rng.uniform(0.8, 1.2))
            for _ in range(CINC2017_COPIES)
        ]
        for copy in (recording, *copies):
            length_s = np.r_[rng.uniform(8, 12), rng.uniform(12, 30), 30, 30]
            examples.append(detected_examples(key_of(record), copy, af_at, length_s, rng))
    return Examples.joined(examples)


def print_figures(tracks, trees):
    """afdb by duration, from its own beat times. Flutter is not scored."""
    seconds = 0
    for record, track in tracks.items():
        if record.parent.name == "afdb":
            beats, time_s = as_beats(track.time_s), np.arange(0.5, track.time_s[-1])
            model = trees.unseen_by(key_of(record))
            found = af_in_pulses(beats, beats.samples[-1] + 1, model, from_pulses=False)
            truth, called = track.af_at(time_s), within(time_s * beats.rate_hz, found.spans)
            af, free = truth == 1, truth == 0
            seconds += np.array([af & called, af & ~called, free & called, free]).sum(axis=1)
    figures = Figures(*seconds[:3])
    row = ["afdb", figures.sensitivity, figures.positive_predictivity, seconds[2] / seconds[3]]
    print_table(["", "Sensitivity", "Positive predictivity", "Other time called AF"], [row])


def main():
    tracks = {record: read_track(record) for name in STRETCHES for record in records_of(name)}
    rows = gather_examples(tracks, np.random.default_rng(0))
    strata = np.strings.add(rows.records.astype("U1"), rows.af.astype(str))
    trees = cross_fit(
        rows.intervals, rows.af, rows.records, record_folds(strata, rows.records), SETTINGS
    )
    save_weights(WEIGHTS, intervals=trees.final)
    print_figures(tracks, trees)


if __name__ == "__main__":
    main()
