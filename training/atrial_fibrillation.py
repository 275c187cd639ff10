"""Rebuild the atrial fibrillation weights and print their out-of-fold figures.

python -m training.atrial_fibrillation
"""

from functools import partial

import numpy as np

from cardiokit.analysis.atrial_fibrillation import WEIGHTS, WORTH_READING, AFModel, detect_af
from cardiokit.core.recording import Recording
from cardiokit.core.spans import within
from cardiokit.evaluation.ec57 import Figures
from cardiokit.features.rhythm import repetition
from cardiokit.io.recordings import open_recording
from cardiokit.signal.detection import find_beats
from training.af_examples import Examples, as_beats, detected_examples, simulated_examples
from training.boosting import cross_fit, record_folds
from training.ecg_variants import cinc2017_labels, degraded, key_of, records_of
from training.rhythm_tracks import read_track
from training.tables import print_table
from training.weights import save_weights

INTERVAL_SETTINGS = {
    "objective": "binary", "num_iterations": 200, "learning_rate": 0.1, "num_leaves": 24,
    "min_data_in_leaf": 200, "max_bin": 63, "feature_fraction": 0.4, "lambda_l2": 20,
}  # fmt: skip
WAVE_SETTINGS = {
    "objective": "binary", "num_iterations": 400, "learning_rate": 0.05, "num_leaves": 10,
    "min_data_in_leaf": 60, "max_bin": 63, "feature_fraction": 0.4, "lambda_l2": 20,
    "extra_trees": True,
}  # fmt: skip
STRETCHES = {"afdb": 900, "svdb": 130, "mitdb": 130}
CINC2017_COPIES = 3
CINC2017_AF_SHARE = 0.09


def gather_examples(tracks, rng):
    """Windows simulated from annotated beats, and windows of ECG with detected beats."""
    simulated, detected = [], []
    for record, track in tracks.items():
        key, dataset = key_of(record), record.parent.name
        simulated.append(simulated_examples(key, track, STRETCHES[dataset], rng))
        for channel in () if dataset == "afdb" else ("1", "2"):
            length_s = np.r_[rng.uniform(8, 30, 30), np.full(50, 30)]
            recording = open_recording(record, kind="ecg", channel=channel)
            detected.append(detected_examples(key, recording, track.af_at, length_s, rng))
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
            detected.append(detected_examples(key_of(record), copy, af_at, length_s, rng))
    return Examples.joined(simulated), Examples.joined(detected)


def fit_intervals(simulated, detected):
    strips = detected.take(np.strings.startswith(detected.records, "cinc2017"))
    rows = Examples.joined([simulated, strips._replace(waves=strips.waves[:, :0])])
    strata = np.strings.add(rows.records.astype("U1"), rows.af.astype(str))
    fold_of = record_folds(strata, rows.records)
    return cross_fit(rows.intervals, rows.af, rows.records, fold_of, INTERVAL_SETTINGS)


def fit_waves(detected, intervals):
    """The second model learns from the first one's out-of-fold scores, over the same folds."""
    scores = intervals.out_of_fold(detected.intervals, detected.records)[:, 0]
    rows, scores = detected.take(scores > WORTH_READING), scores[scores > WORTH_READING]
    # cinc2017's copy here is a quarter AF, and each Holter record gives many windows.
    weight = np.where(rows.af == 1, 0.5, 1.0)
    weight[~np.strings.startswith(rows.records, "cinc2017")] = 0.4
    repeats = [c.startswith("p") and ("match" in c or "coherence" in c) for c in repetition.COLUMNS]
    directions = [0, 0, *(-int(lowers) for lowers in repeats), 1]
    settings = {**WAVE_SETTINGS, "monotone_constraints": directions}
    X = np.column_stack([rows.waves, scores])
    return cross_fit(X, rows.af, rows.records, intervals.fold_of, settings, weight)


def by_duration(track, found):
    """Seconds of AF found, missed and false, and the seconds known to be free of AF."""
    time_s = np.arange(0.5, track.time_s[-1])
    truth, called = track.af_at(time_s), within(time_s, found.spans_s)
    af, free = truth == 1, truth == 0
    return np.array([af & called, af & ~called, free & called, free]).sum(axis=1)


def long_record_figures(tracks, model_for):
    """afdb has no signals here, so only the interval model sees it."""
    seconds = {}
    for record, track in tracks.items():
        model = model_for(record)
        if record.parent.name == "afdb":
            beats, model = as_beats(track.time_s), model._replace(waves=None)
            absent = np.broadcast_to(np.nan, beats.samples[-1] + 1)
            recording = Recording.from_array(absent, beats.rate_hz, "ecg")
        else:
            recording = open_recording(record, kind="ecg")
            beats = find_beats(recording)
        seconds[record] = by_duration(track, detect_af(recording, beats, model))
    rows = []
    for dataset in STRETCHES:
        *counts, free = sum(s for record, s in seconds.items() if record.parent.name == dataset)
        figures = Figures(*counts)
        rows.append([dataset, figures.sensitivity, figures.positive_predictivity, counts[2] / free])
    print_table(
        ["By duration", "Sensitivity", "Positive predictivity", "Other time called AF"], rows
    )


def strip_figures(model_for):
    """A strip is called AF if more than half of its judged time is."""
    labels, called = cinc2017_labels(), {"whole": [], "first 10 s": []}
    records = records_of("cinc2017")
    for record in records:
        whole = open_recording(record, kind="ecg")
        first = Recording.from_array(whole.read(0, round(10 * whole.rate_hz)), whole.rate_hz, "ecg")
        for calls, recording in zip(called.values(), (whole, first), strict=True):
            burden = detect_af(recording, find_beats(recording), model_for(record)).burden
            calls.append((burden or 0) > 0.5)
    truth, rows = np.array([labels[record.name] for record in records]), []
    for part, calls in called.items():
        shares = [np.mean(calls, where=truth == label) for label in "ANO~"]
        false = np.mean(calls, where=truth != "A") * (1 / CINC2017_AF_SHARE - 1)
        rows.append([part, Figures(shares[0], 1 - shares[0], false).f1, *shares])
    header = ["cinc2017", "F1 at 9% AF", "AF called AF", "Normal", "Other", "Noisy"]
    print_table(header, rows)


def main():
    tracks = {record: read_track(record) for name in STRETCHES for record in records_of(name)}
    simulated, detected = gather_examples(tracks, np.random.default_rng(0))
    intervals = fit_intervals(simulated, detected)
    shapes = fit_waves(detected, intervals)
    save_weights(WEIGHTS, intervals=intervals.final, waves=shapes.final)

    def model_for(record):
        return AFModel(intervals.unseen_by(key_of(record)), shapes.unseen_by(key_of(record)))

    long_record_figures(tracks, model_for)
    strip_figures(model_for)


if __name__ == "__main__":
    main()
