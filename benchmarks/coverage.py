"""How often the 95% intervals hold the truth, in simulated cohorts with repeat visits.

The truth is the figure that a model trained on the whole cohort gets on 20,000 new patients.
Usage: python -m benchmarks.coverage [FIRST_SEED [N_COHORTS [RECIPE]]]
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, brier_score_loss, recall_score, roc_auc_score

import cardiokit
from training.tables import print_table

METRICS = ("roc_auc", "accuracy", "sensitivity", "brier")
# Patients, strength of the signal, and log odds of disease for the average patient.
SCENARIOS = [(80, 1.5, 0.0), (200, 0.6, 0.0), (300, 1.5, -1.8), (800, 1.0, -0.5)]


def cohort(rng, n_patients, strength, intercept):
    """One to five visits each, which share a patient's traits and diagnosis."""
    traits = rng.normal(size=(n_patients, 8))
    log_odds = intercept + strength * traits[:, :4] @ [0.7, 0.5, 0.4, 0.3]
    disease = log_odds + rng.logistic(size=n_patients) > 0
    patient = np.repeat(np.arange(n_patients), rng.integers(1, 6, n_patients))
    visits = traits[patient] + 0.4 * rng.normal(size=(len(patient), 8))
    return pd.DataFrame(visits).add_prefix("x").assign(patient=patient, y=disease[patient] * 1)


def covered(seed, scenario, recipe, outside):
    table = cohort(np.random.default_rng(seed), *scenario)
    options = {"target": "y", "recipe": recipe, "seed": seed, "budget": "quick", "jobs": 1}
    estimates = cardiokit.evaluate(table, **options).results[0].metrics
    pipeline = cardiokit.train(table, evaluate=False, **options).pipeline
    risks = pipeline.probabilities(outside.filter(like="x").to_numpy())
    called, y = pipeline.calibration.decide(risks), outside["y"]
    truth = roc_auc_score(y, risks[:, 1]), accuracy_score(y, called), recall_score(y, called)
    truth += (brier_score_loss(y, risks[:, 1]),)
    return [estimates[m].low <= t <= estimates[m].high for m, t in zip(METRICS, truth, strict=True)]


def main(first_seed=1_000, n_cohorts=200, recipe="logistic"):
    rows = []
    for scenario in SCENARIOS:
        outside = cohort(np.random.default_rng(10**6), 20_000, *scenario[1:])
        seeds = range(int(first_seed), int(first_seed) + int(n_cohorts))
        hits = [covered(seed, scenario, recipe, outside) for seed in seeds]
        rows.append([scenario[0], f"{outside['y'].mean():.0%}", *np.mean(hits, axis=0)])
    print_table(["Patients", "Prevalence", *METRICS], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
