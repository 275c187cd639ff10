"""Inputs that pin each front end's columns and each stored model's whole range of answers.

`python -m tests.models.pins` adds the files that are missing. It never replaces one.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import cardiokit
from cardiokit.analysis.samples import sample_ecg, simulated_ppg
from cardiokit.core.cohort import Cohort, Excerpts
from cardiokit.signal import find_beats
from tests.models.store import RATES_HZ, STORED
from tests.simulated import clinic

PINNED = Path(__file__).with_name("pinned")
MODELS = sorted(STORED.glob("*.cardiokit"))
N_WINDOWS = 13  # the models were trained on 16, so most of these are new to them


def kind_of(model_file):
    return model_file.name.split(".")[0]


def windows(kind):
    """The demo's recording, and the starts and stops of windows across it."""
    recording = simulated_ppg() if kind == "ppg" else sample_ecg()
    length = (20 if kind == "ppg" else 60) * RATES_HZ[kind]
    starts = np.linspace(0, recording.n_samples - length, N_WINDOWS).astype(int)
    return recording, starts, starts + length


def spread(model_file):
    """The last class's probability for inputs from all over the training range."""
    kind = kind_of(model_file)
    if kind == "table":
        return _last_class(cardiokit.predict(model_file, clinic(40, seed=2)))
    recording, starts, stops = windows(kind)
    with tempfile.TemporaryDirectory() as folder:
        for k in range(0, N_WINDOWS, 6 if kind == "beats" else 1):
            np.save(Path(folder, f"{k:02}.npy"), recording.read(starts[k], stops[k]))
        options = {"fs": recording.rate_hz, "kind": recording.kind}
        return _last_class(cardiokit.predict(model_file, folder, **options))


def feature_rows(model_file):
    """The rows that a stored model's front end makes of a few samples."""
    kind, front_end = kind_of(model_file), cardiokit.load_model(model_file).front_end
    if kind == "table":
        samples = clinic(12, seed=1)[[column.name for column in front_end.schema]]
        samples = samples.astype(dict.fromkeys(samples.select_dtypes("number"), float))
        n_samples = len(samples)
    else:
        recording, starts, stops = windows(kind)
        excerpts = Excerpts(recording, starts[::4], stops[::4])
        if kind == "beats":
            beats = _pinned_beats(recording)
            excerpts = Excerpts(recording, beats[::40], beats[::40] + 1, beats)
        samples, n_samples = (excerpts,), len(excerpts)
    names = np.arange(n_samples).astype(str)
    rows = front_end.rows(Cohort("pinned", kind, samples, pd.DataFrame({"id": names}), names))
    return pd.DataFrame(rows.values[:16], columns=rows.columns)


def rows_file(model_file):
    front_end = cardiokit.load_model(model_file).front_end
    return PINNED / f"rows.{front_end.name}.v{front_end.version}.csv"


def spread_file(model_file):
    return PINNED / f"{model_file.stem}.txt"


def _pinned_beats(recording):
    """Stored, since the beats' front ends are given their positions and detect none."""
    if not (path := PINNED / "beat_samples.txt").exists():
        np.savetxt(path, find_beats(recording).samples[None], "%d")
    return np.loadtxt(path, np.int64)


def _last_class(table):
    return table.filter(like="probability_").to_numpy()[:, -1]


def main():
    PINNED.mkdir(exist_ok=True)
    for model_file in MODELS:
        if not (path := spread_file(model_file)).exists():
            np.savetxt(path, spread(model_file)[None], "%.6f")
        if not (path := rows_file(model_file)).exists():
            feature_rows(model_file).to_csv(path, index=False, float_format="%.6g")


if __name__ == "__main__":
    main()
