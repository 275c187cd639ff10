"""Rebuild the ventricular fibrillation weights and print their out-of-fold figures.

python -m training.ventricular_fibrillation
"""

from collections import defaultdict

import numpy as np

from cardiokit.analysis.ventricular_fibrillation import (
    WEIGHTS,
    detect_vf,
    window_rows,
    worth_scoring,
)
from cardiokit.core.recording import Recording
from cardiokit.core.spans import within
from cardiokit.evaluation.ec57 import Figures
from cardiokit.features.rhythm.oscillation import HOP
from cardiokit.io.formats.wfdb_marks import read_annotations
from cardiokit.io.recordings import open_recording
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.detection import find_beats
from training.boosting import cross_fit, record_folds
from training.ecg_variants import degraded, key_of, records_of
from training.lookalikes import KINDS, lookalike
from training.tables import print_table
from training.weights import save_weights

SETTINGS = {
    "objective": "binary", "num_iterations": 400, "learning_rate": 0.07, "num_leaves": 28,
    "min_data_in_leaf": 80, "max_bin": 63, "feature_fraction": 0.3, "lambda_l2": 20,
    "extra_trees": True,
}  # fmt: skip
DATASETS = ("cudb", "mitdb", "svdb", "cinc2017")
CUDB_COPIES = 6
SPEEDS, SLOW_SPEEDS = (0.9, 1.2), (0.45, 0.8)
# Model-labelled: cu20's episode is never closed, but from here on it plots as wide beats at about
# 55 a minute. That time is left out of training, and still scored as fibrillation.
DOUBTFUL_FROM_S = {"cudb/cu20": 295}
MOST_NEGATIVES = 120  # windows from one lead of a Holter record


def labelled_recordings():
    """Each lead of each record, as (key, recording, seconds of flutter or fibrillation)."""
    for dataset in DATASETS:
        for record in records_of(dataset):
            for channel in ("1", "2") if dataset in ("mitdb", "svdb") else ("1",):
                recording = open_recording(record, kind="ecg", channel=channel)
                spans = np.empty((0, 2))
                if dataset in ("cudb", "mitdb"):
                    marks = read_annotations(record.with_suffix(".atr"))
                    spans = marks.flutter_spans(recording.n_samples)
                yield key_of(record), recording, spans / recording.rate_hz


def lookalikes(n_each, rng):
    for kind in KINDS:
        for _ in range(n_each):
            x, rate_hz = lookalike(kind, 20, rng)
            yield kind.__name__, Recording.from_array(x, rate_hz, "ecg"), np.empty((0, 2))


def examples(key, recording, spans_s, most_negatives, rng, speed=1.0):
    """The windows that the detector would score, of a record played at `speed`."""
    ecg = Cleaned(recording.read(), recording.rate_hz).monitor
    chosen = worth_scoring(ecg)
    time_s = (np.arange(len(chosen)) + 1) * HOP / MONITOR_HZ * speed
    vf = within(time_s, spans_s)
    chosen &= time_s < DOUBTFUL_FROM_S.get(key, np.inf)
    if speed < SPEEDS[0]:  # slowed so far, flutter is no longer flutter
        chosen &= ~vf
    chosen[rng.permutation(np.flatnonzero(chosen & ~vf))[most_negatives:]] = False
    return key, window_rows(ecg, chosen), vf[chosen]


def gather_examples(recordings, rng):
    """Each record as it is, with noise, and slowed until its beats are as wide as agonal ones."""
    parts = []
    for key, recording, spans_s in recordings:
        is_cudb = key.startswith("cudb")
        most = 2 * MOST_NEGATIVES if is_cudb else MOST_NEGATIVES
        parts.append(examples(key, recording, spans_s, most, rng))
        for _ in range(CUDB_COPIES if len(spans_s) or is_cudb else 1):
            speed, noise_share = rng.uniform(*SPEEDS), rng.uniform(0, 0.25 if len(spans_s) else 1.5)
            copy = degraded(recording, rng, noise_share, speed)
            parts.append(examples(key, copy, spans_s, most // 2, rng, speed))
        if not key.startswith("cinc2017"):
            speed = rng.uniform(*SLOW_SPEEDS)
            copy = degraded(recording, rng, rng.uniform(0, 0.5), speed)
            parts.append(examples(key, copy, spans_s, most // 2, rng, speed))
    parts += [examples(*simulated, MOST_NEGATIVES, rng) for simulated in lookalikes(300, rng)]
    keys, rows, labels = zip(*parts, strict=True)
    return np.vstack(rows), np.concatenate(labels), np.repeat(keys, [len(y) for y in labels])


def fit(X, y, keys):
    real = np.strings.find(keys, "/") > 0  # the simulated signals train every fold
    strata = np.strings.add(keys.astype("U2"), y.astype(str))
    return cross_fit(X, y, keys, record_folds(strata[real], keys[real]), SETTINGS)


def print_figures(recordings, trees):
    """An episode is found, and an alarm is true, if it overlaps one of the other kind."""
    totals = defaultdict(lambda: np.zeros(7))
    for key, recording, spans_s in recordings:
        alarms_s = detect_vf(recording, find_beats(recording), trees.unseen_by(key))
        time_s = np.arange(0.05, recording.duration_s, 0.1)
        vf, called = within(time_s, spans_s), within(time_s, alarms_s)
        seconds = np.array([vf & called, vf & ~called, ~vf & called]).sum(axis=1) / 10
        found = sum(called[within(time_s, span)].any() for span in spans_s)
        false = sum(not vf[within(time_s, span)].any() for span in alarms_s)
        hours = recording.duration_s / 3600
        totals[key.partition("/")[0]] += [*seconds, found, len(spans_s), false, hours]
    rows = []
    for source, (*seconds, found, episodes, false, hours) in totals.items():
        figures = Figures(*seconds)
        shares = [figures.sensitivity, figures.positive_predictivity, figures.f1]
        scores = [*shares, f"{found:.0f} of {episodes:.0f}"] if episodes else "----"
        rows.append([source, hours, *scores, false / hours])
    header = ["Source", "Hours", "Sensitivity", "Positive predictivity", "F1", "Episodes found"]
    print_table([*header, "False alarms an hour"], rows)


def main():
    rng, recordings = np.random.default_rng(0), list(labelled_recordings())
    trees = fit(*gather_examples(recordings, rng))
    save_weights(WEIGHTS, windows=trees.final)
    print_figures([*recordings, *lookalikes(180, rng)], trees)


if __name__ == "__main__":
    main()
