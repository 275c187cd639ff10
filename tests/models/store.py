"""Add the files that `test_stored.py` checks: `python -m tests.models.store`.

Run it after raising the format version. It never replaces a file, since old files are the test.
The ECG is the demo's excerpt, with model-made labels; everything else is simulated.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import cardiokit
from cardiokit.analysis.samples import sample_ecg, simulated_ppg
from cardiokit.io import write_annotations
from cardiokit.models.model_file import FORMAT_VERSION
from cardiokit.recipes.registry import RECIPE_NAMES
from tests.simulated import clinic

STORED = Path(__file__).with_name("stored")
RATES_HZ = {"ecg": 360, "beats": 360, "ppg": 100}
RECIPES = {
    "table": RECIPE_NAMES,
    "beats": ("logistic", "ifoa-autoencoder"),
    "ecg": ("logistic", "mkpca-rbm-rnn"),
    "ppg": ("logistic", "auto", "ppg-classifiers"),
}
#: The recipes whose steps or features have changed since then, stored again as they are now.
REVISED = {
    "table": ("bmo-clstm-pdo", "iooa-crso-cnn"),
    "beats": ("ifoa-autoencoder",),
    "ecg": ("mkpca-rbm-rnn",),
    "ppg": ("ppg-classifiers",),
}


def probabilities(model_file):
    """What a stored model predicts for the stored input of its kind."""
    kind = model_file.name.split(".")[0]
    if kind == "table":
        table = cardiokit.predict(model_file, STORED / "table.csv")
    else:
        signal = "ppg" if kind == "ppg" else "ecg"
        source = STORED / f"{signal}.npy"
        table = cardiokit.predict(model_file, source, fs=RATES_HZ[kind], kind=signal)
    return table.filter(like="probability_")


def training_data(kind, folder):
    if kind == "table":
        return {"data": clinic(), "target": "disease"}
    rate_hz, signal = RATES_HZ[kind], "ppg" if kind == "ppg" else "ecg"
    x = (simulated_ppg() if kind == "ppg" else sample_ecg()).read()
    length = (20 if kind == "ppg" else 60) * rate_hz
    starts = np.linspace(0, len(x) - length, 16).astype(int)
    for k, start in enumerate(starts):
        np.save(folder / f"{k}.npy", part := x[start : start + length])
        if kind == "beats":
            found = cardiokit.analyze(part, fs=rate_hz, kind="ecg")
            symbols = np.where(found.labels == "V", "V", "N")
            write_annotations(folder / f"{k}.atr", found.beats.samples, symbols, rate_hz)
    options = {"data": folder, "fs": rate_hz, "kind": signal}
    if kind == "beats":
        return options | {"task": "aami"}
    labels = pd.DataFrame({"file": [f"{k}.npy" for k in range(16)], "label": np.arange(16) // 8})
    labels.to_csv(folder / "labels.csv", index=False)
    return options | {"labels": folder / "labels.csv"}


def main():
    if not (STORED / "table.csv").exists():
        clinic(12, seed=1).to_csv(STORED / "table.csv", index=False)
        np.save(STORED / "ecg.npy", sample_ecg().read(3_000, 24_600).astype(np.float32))
        np.save(STORED / "ppg.npy", simulated_ppg().read(2_500, 4_500).astype(np.float32))
    for kind, recipes in RECIPES.items():
        with tempfile.TemporaryDirectory() as folder:
            options = training_data(kind, Path(folder))
            options |= {"budget": "quick", "evaluate": False, "include_rows": True}
            for name in (*recipes, *(f"{recipe}.revised" for recipe in REVISED[kind])):
                if not (path := STORED / f"{kind}.{name}.v{FORMAT_VERSION}.cardiokit").exists():
                    cardiokit.train(out=path, recipe=name.split(".")[0], **options)
                    probabilities(path).to_csv(path.with_suffix(".csv"), index=False)


if __name__ == "__main__":
    main()
