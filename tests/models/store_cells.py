"""Add the files that `test_cells.py` checks: `python -m tests.models.store_cells`.

Run it after adding a version of the table front end. It never replaces a file. Version 1's were
written by running it under release 0.1.0.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import cardiokit

FOLDER = Path(__file__).with_name("cells")


def hospital_export(path, n, seed):
    """A Windows-1252 file with every kind of cell that the versions read differently."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(6, n))
    troponin = np.exp(0.6 * z[1] - 3.5).round(2)
    table = {
        "âge": [f"{age:.0f} y" for age in np.clip(60 + 5 * z[0], 50, 70)],
        "troponin": np.where(troponin < 0.03, "<0.03", troponin),
        "stress": np.where(z[2] > 0, "+", "-"),
        "hba1c": np.where(rng.random(n) < 0.1, 999, (6 + z[3]).round(1)),
        "bnp": [f"{bnp:,.0f}".replace(",", ".") for bnp in np.exp(6.5 + 0.8 * z[4])],
        "tabac": np.where(z[5] > 0, "arrêté", rng.choice(["jamais", "Élevé"], n)),
        "disease": (z.sum(axis=0) + rng.logistic(size=n) > 0).astype(int),
    }
    pd.DataFrame(table).to_csv(path, sep=";", index=False, encoding="cp1252")


def main():
    FOLDER.mkdir(exist_ok=True)
    if not (FOLDER / "new.csv").exists():
        hospital_export(FOLDER / "new.csv", 30, seed=1)
    hospital_export(training := FOLDER / "training.csv", 300, seed=0)
    model = cardiokit.train(training, recipe="logistic", target="disease", evaluate=False)
    training.unlink()
    if not (path := FOLDER / f"table.v{model.front_end.version}.cardiokit").exists():
        cardiokit.save_model(model, path)
        risks = cardiokit.predict(path, FOLDER / "new.csv")["probability_1"]
        np.savetxt(path.with_suffix(".txt"), risks.to_numpy()[None], "%.6f")


if __name__ == "__main__":
    main()
