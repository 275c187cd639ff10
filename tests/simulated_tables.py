"""Made-up tables with and without repeat visits, for the rules that find patients."""

import numpy as np
import pandas as pd


def visits(n_patients=150, seed=0, n_visits=(2, 6), returning=1.0, facts=True, noise=0.3):
    """Shuffled visits with a coin-toss label for each `person`. `noise` is the drift in SDs."""
    rng = np.random.default_rng(seed)
    counts = np.where(rng.random(n_patients) < returning, rng.integers(*n_visits, n_patients), 1)
    person = rng.permutation(np.repeat(np.arange(n_patients), counts))

    def measure(mean, sd, drift=noise):
        usual = rng.normal(size=n_patients)[person]
        return (mean + sd * (usual + drift * rng.normal(size=len(person)))).round()

    table = {"person": person, "sbp": measure(135, 18), "chol": measure(210, 40)}
    if facts:
        table |= {"age": measure(62, 11, 0), "height": measure(170, 9, 0)}
        table |= {"sex": rng.choice(["F", "M"], n_patients)[person]}
    else:
        table |= {f"lab_{k}": measure(500, 90) for k in range(5)}
    return pd.DataFrame(table).assign(disease=rng.integers(2, size=n_patients)[person])


def strangers(kind, n, seed):
    """One row per patient, with the features that could be mistaken for repeats or for a key."""
    rng = np.random.default_rng(seed)
    male, age = rng.integers(2, size=n), rng.integers(30, 90, n)
    sbp = (100 + 0.5 * age + rng.normal(0, 15, n)).round()
    table = {"age": age, "male": male, "sbp": sbp, "chol": rng.normal(210, 40, n).round()}
    risk = (age - 60) / 10 + (sbp - 130) / 20
    if kind == "derived":
        height = (163 + 13 * male + rng.normal(0, 7, n)).round()
        weight = (height - 95 + rng.normal(0, 12, n)).round()
        creatinine = rng.lognormal(0, 0.25, n).round(1)
        dbp = (0.5 * sbp + rng.normal(15, 7, n)).round()
        table |= {"height": height, "weight": weight, "bmi": (1e4 * weight / height**2).round(2)}
        table |= {"creatinine": creatinine, "dbp": dbp, "pulse_pressure": sbp - dbp}
        table |= {"egfr": 175 * creatinine**-1.154 * age**-0.203 * (0.742 + 0.258 * male)}
    elif kind == "rounded":
        table |= {"sbp": sbp.round(-1), "dbp": (0.6 * sbp + rng.normal(0, 6, n)).round(-1)}
        table |= {"weight": 5 * rng.normal(16, 3, n).round(), "grade": rng.integers(1, 5, n)}
        table |= {"platelets": rng.normal(260e3, 7e4, n).round(-3)}
        table |= {"age_days": 365 * age + rng.integers(365, size=n)}
    elif kind == "correlated":
        factors = rng.normal(size=(n, 2))
        panel = factors @ rng.normal(size=(2, 12)) + 0.1 * rng.normal(size=(n, 12))
        table = {f"marker_{k}": (500 + 100 * x).round() for k, x in enumerate(panel.T)}
        risk = 4 * factors[:, 0]
    elif kind == "coded":
        code, doctor = rng.integers(40, size=n), rng.integers(max(12, n // 8), size=n)
        table |= {"icd": [f"I{10 + k}.9" for k in code], "chapter": code // 10}
        table |= {"diagnosis": [f"disorder {k} of the heart" for k in code]}
        table |= {"doctor": [f"Dr {k}x" for k in doctor], "postcode": 10_001 + 37 * doctor}
        risk += code // 10 - 1.5
    elif kind == "gappy":
        panel = np.where(rng.random((n, 1)) < 0.6, np.nan, rng.lognormal(4, 1, (n, 4)).round())
        smokes = rng.random(n) < 0.4
        table |= {f"lab_{k}": x for k, x in enumerate(panel.T)}
        table |= {"smokes": smokes * 1, "cigarettes": smokes * rng.integers(1, 40, n)}
    return pd.DataFrame(table).assign(disease=(risk + rng.logistic(size=n) > 0).astype(int))


STRANGERS = ("plain", "derived", "rounded", "correlated", "coded", "gappy")
