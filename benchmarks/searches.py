"""What the recipes' selection and tuning gain on new patients, over none and over random search.

python -m benchmarks.searches [selection] [tuning]

Every search of a table has the same folds and the same number of candidates.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

import cardiokit
from cardiokit.core.options import DataOptions
from cardiokit.io.cohorts.data import load_cohort
from training.tables import print_table

N_ROWS, N_NOISE, REPEATS = 450, 100, 2


def sample(name, n_noise=0, n_columns=None):
    """Equal classes, as far as there are rows, and columns of Gaussian noise."""
    cohort, rng = load_cohort(name, DataOptions()), np.random.default_rng(0)
    table = cohort.features.iloc[:, :n_columns].assign(disease=cohort.labels == cohort.positive)
    if len(table) > 1.1 * N_ROWS:
        table = (
            table.groupby("disease")
            .sample(N_ROWS // 2, random_state=0)
            .sample(frac=1, random_state=0)
        )
    noise = {f"noise {k}": rng.normal(size=len(table)) for k in range(n_noise)}
    return pd.concat([table.reset_index(drop=True), pd.DataFrame(noise)], axis=1)


def compare(tables, recipe, key, optimisers, **settings):
    def run(table, optimiser):
        options = {"recipe": recipe, "settings": {key: optimiser, "repeats": REPEATS, **settings}}
        (result,) = cardiokit.evaluate(table, target="disease", **options).results
        return result.metrics["roc_auc"].value

    rows = [[name, *map(partial(run, table), optimisers)] for name, table in tables.items()]
    rows.append(["Mean", *np.mean([row[1:] for row in rows], axis=0)])
    print_table([f"ROC AUC of {recipe} by {key}", *optimisers], rows)


def selection():
    tables = {"uci-arrhythmia": sample("uci-arrhythmia")}
    for name in ("uci-heart", "framingham", "cardio-train"):
        tables[f"{name} with noise"] = sample(name, N_NOISE)
    optimisers = ("none", "random", "levy-firefly", "barnacles", "improved-owl")
    compare(tables, "ifoa-autoencoder", "selector", optimisers, selector_population=20)


def tuning():
    tables = {name: sample(name) for name in ("uci-heart", "framingham")}
    tables["uci-arrhythmia, first 15 columns"] = sample("uci-arrhythmia", n_columns=15)
    for recipe, own in (("iooa-crso-cnn", "chaotic-rat-swarm"), ("bmo-clstm-pdo", "prairie-dog")):
        compare(tables, recipe, "tuner", ("none", "random", own), selector="none")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["selection", "tuning"])
    for part in parser.parse_args().parts:
        {"selection": selection, "tuning": tuning}[part]()
