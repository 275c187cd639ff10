"""What each optimiser reaches on shifted test functions and on real feature selection."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cardiokit.core.parallel import map_tasks
from cardiokit.estimators.folds import patient_folds
from cardiokit.estimators.search.swarm_selector import SwarmFeatureSelector
from cardiokit.swarm.driver import minimize
from cardiokit.swarm.registry import OPTIMIZERS
from cardiokit.swarm.spaces import Box
from training.tables import print_table

REPAIRED = ("pso", "abc-pso", "levy-firefly", "barnacles", "rat-swarm", "chaotic-rat-swarm")
SEEDS = 15
REPEATS = 3


def sphere(gap):
    return (gap**2).sum(axis=1)


def rastrigin(gap):
    x = 10.24 * gap
    return (x**2 + 10 * (1 - np.cos(2 * np.pi * x))).sum(axis=1)


def rosenbrock(gap):
    x = 4.096 * gap + 1
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def shifted_cost(function, seed, **options):
    optimum = np.random.default_rng([seed, 1]).uniform(0.2, 0.8, 10)
    cube = Box(np.zeros(10), 1)
    return minimize(
        lambda x: function(x - optimum), cube, iterations=100, seed=seed, **options
    ).cost


def function_rows():
    for name in OPTIMIZERS:
        for published in (False, True) if name in REPAIRED else (False,):
            cost = partial(shifted_cost, optimizer=name, published_rules=published)
            medians = [
                np.median([cost(function, seed) for seed in range(SEEDS)])
                for function in (sphere, rastrigin, rosenbrock)
            ]
            yield f"`{name}`" + ", published" * published, *(float(f"{m:.2g}") for m in medians)


def tables():
    """Name, rows and labels; each row is one patient."""
    data = Path(os.environ["CARDIOKIT_DATA"])
    read = partial(pd.read_csv, header=None, na_values="?")
    heart = pd.concat(map(read, sorted(data.glob("uci-heart/processed.*.data"))))
    heart = heart.drop_duplicates().replace({3: 0, 4: 0}, np.nan).to_numpy(float)
    yield "uci-heart", heart[:, :-1], heart[:, -1] > 0
    framingham = pd.read_csv(data / "framingham" / "framingham.csv").to_numpy(float)
    yield "framingham", framingham[:, :-1], framingham[:, -1] > 0
    arrhythmia = read(data / "uci-arrhythmia" / "arrhythmia.data").to_numpy(float)
    yield "uci-arrhythmia", arrhythmia[:, :-1], arrhythmia[:, -1] > 1


def held_out(X, y, optimizer):
    """Each patient's share of right predictions, the mean number kept and the mean inner cost."""
    right, kept, costs = np.zeros(len(y)), [], []
    for seed in range(REPEATS):
        for fold, (train, test) in enumerate(patient_folds(y, None, 5, seed)):
            selector = optimizer and SwarmFeatureSelector(optimizer, random_state=5 * seed + fold)
            steps = SimpleImputer(strategy="median"), StandardScaler(), selector
            model = make_pipeline(*steps, KNeighborsClassifier()).fit(X[train], y[train])
            right[test] += (model.predict(X[test]) == y[test]) / REPEATS
            kept.append(model[-1].n_features_in_)
            costs.append(selector.best_cost_ if selector else np.nan)
    return right, np.mean(kept), np.mean(costs)


def balanced_mean(values, y):
    """The mean of the two classes' means, and the half-width of its 95% interval over patients."""
    classes = values[y], values[~y]
    variance = sum(each.var(ddof=1) / len(each) for each in classes)
    return sum(each.mean() for each in classes) / 2, 1.96 * np.sqrt(variance) / 2


def verdict(gains, y):
    gain, margin = balanced_mean(gains, y)
    word = "better" if gain > margin else "worse" if gain < -margin else "no better"
    return f"{gain:+.3f} ± {margin:.3f}, {word}" if gains.any() else ""


def selection_rows(X, y):
    names = [*OPTIMIZERS, None]
    results = dict(zip(names, map_tasks(partial(held_out, X, y), names), strict=True))
    for name, (right, kept, cost) in results.items():
        yield (
            f"`{name}`" if name else "all features",
            f"{cost:.3f}" if name else "",
            f"{kept:.1f}",
            f"{balanced_mean(right, y)[0]:.3f}",
            *(verdict(right - results[control][0], y) for control in ("random", None)),
        )


def main():
    print_table(["Optimiser", "Sphere", "Rastrigin", "Rosenbrock"], function_rows())
    header = ["Optimiser", "Inner cost", "Kept", "Held out", "Against random", "Against all"]
    for name, X, y in tables():
        print(f"### {name}: {len(X):,} patients, {X.shape[1]} features\n")
        print_table(header, selection_rows(X, y))


if __name__ == "__main__":
    main()
