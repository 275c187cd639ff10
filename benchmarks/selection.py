"""Wrapper feature selection against NiaPy and mealpy with scikit-learn.

Everyone runs a particle swarm on all rows, with the same standardised folds, 5-NN cost, number of
candidates and cores. The peers run twice: with scikit-learn's default neighbour search and with
brute force, each spread over the cores in whichever way a short trial finds faster.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import mealpy
import numpy as np
import pandas as pd
from niapy.algorithms.basic import ParticleSwarmAlgorithm
from niapy.problems import Problem
from niapy.task import Task
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.timing import timed
from cardiokit.core.parallel import workers
from cardiokit.estimators.folds import Part, split_parts
from cardiokit.estimators.search.swarm_selector import SwarmFeatureSelector, subset_cost
from cardiokit.swarm.driver import minimize
from cardiokit.swarm.spaces import Subset
from training.tables import print_table

CORES = 2
POPULATION = 20


def tables():
    """Name, rows, labels, iterations and seeds."""
    path = Path(os.environ["CARDIOKIT_DATA"], "framingham", "framingham.csv")
    rows = pd.read_csv(path).dropna().to_numpy()[:1000]
    yield "framingham", rows[:, :-1], rows[:, -1].astype(int), 30, 20
    yield "synthetic", *make_classification(5000, 32, n_informative=10, random_state=0), 10, 4


def standardised(part):
    scale = StandardScaler().fit(part.X_train).transform
    return Part(scale(part.X_train), part.y_train, scale(part.X_valid), part.y_valid)


def mask_of(point):
    return Subset(len(point)).snap(point[None])[0]


def peer_cost(parts, algorithm, map_folds, point):
    mask = mask_of(point)

    def predict(part):
        model = KNeighborsClassifier(algorithm=algorithm).fit(part.X_train[:, mask], part.y_train)
        return model.predict(part.X_valid[:, mask])

    truth = np.concatenate([part.y_valid for part in parts])
    accuracy = balanced_accuracy_score(truth, np.concatenate(list(map_folds(predict, parts))))
    return 0.99 * (1 - accuracy) + 0.01 * mask.mean()


def faster_peer_cost(parts, algorithm, pool):
    """Folds in turn on scikit-learn's own threads, or folds side by side."""
    points = np.random.default_rng(0).random((5, parts[0].X_train.shape[1]))
    ways = [partial(peer_cost, parts, algorithm, map_folds) for map_folds in (map, pool.map)]
    return min(ways, key=lambda cost: timed(lambda: list(map(cost, points)), repeats=2).wall_s)


def with_niapy(cost, n_features, iterations, seed=0):
    class Selection(Problem):
        def _evaluate(self, x):
            return cost(x)

    task = Task(Selection(n_features, 0, 1), max_evals=POPULATION * iterations)
    return mask_of(ParticleSwarmAlgorithm(POPULATION, seed=seed).run(task)[0])


def with_mealpy(cost, n_features, iterations, seed=0):
    bounds = mealpy.FloatVar([0.0] * n_features, [1.0] * n_features)
    problem = {"obj_func": cost, "bounds": bounds, "minmax": "min", "log_to": None}
    swarm = mealpy.PSO.OriginalPSO(iterations - 1, POPULATION)  # the start is not an epoch
    return mask_of(swarm.solve(problem, seed=seed).solution)


def with_ours(parts, iterations, seed):
    space = Subset(parts[0].X_train.shape[1])
    cost = subset_cost(parts, np.arange(2))
    return minimize(cost, space, population=POPULATION, iterations=iterations, seed=seed).best


def compare_subsets(parts, iterations, n_seeds):
    """One run is mostly luck, so repeat: all search on the fast cost, and scikit-learn judges."""
    fast = subset_cost(parts, np.arange(2))
    problem = lambda point: fast(mask_of(point)[None])[0], parts[0].X_train.shape[1], iterations
    searches = {
        "cardiokit": partial(with_ours, parts, iterations),
        "NiaPy": partial(with_niapy, *problem),
        "mealpy": partial(with_mealpy, *problem),
    }
    for name, search in searches.items():
        costs = [peer_cost(parts, "auto", map, search(seed)) for seed in range(n_seeds)]
        yield name, np.mean(costs), np.std(costs, ddof=1) / np.sqrt(n_seeds)


def compare_times(X, y, parts, iterations, pool):
    size = {"population": POPULATION, "iterations": iterations}

    def memoised():
        return SwarmFeatureSelector(max_rows=None, **size).fit(X, y, parts=parts).support_

    def unmemoised():
        cost = subset_cost(parts, np.unique(y))
        return minimize(cost, Subset(X.shape[1]), memoise=False, **size).best

    ours, plain = timed(memoised, repeats=3), timed(unmemoised, repeats=3)
    runs = {"cardiokit": ours, "cardiokit, no memo": plain}
    for algorithm in ("auto", "brute"):
        cost = faster_peer_cost(parts, algorithm, pool)
        for name, search in (("NiaPy", with_niapy), ("mealpy", with_mealpy)):
            runs[f"{name}, {algorithm}"] = timed(partial(search, cost, X.shape[1], iterations))
    for name, run in runs.items():
        cost = peer_cost(parts, "auto", map, run.result)
        ratios = run.wall_s / ours.wall_s, run.wall_s / plain.wall_s
        yield name, run.wall_s, run.cpu_s, *ratios, run.result.sum(), cost


def main():
    header = ["Search", "Wall s", "CPU s", "Over ours", "Over ours, no memo", "Kept", "Cost"]
    pool = ThreadPoolExecutor(CORES, initializer=lambda: threadpool_limits(1, "openmp"))
    with pool, workers(CORES), threadpool_limits(CORES, "openmp"):
        for name, X, y, iterations, n_seeds in tables():
            parts = [standardised(part) for part in split_parts(X, y, None, 5, seed=0)]
            print(f"{name}, {len(X):,} x {X.shape[1]}, {POPULATION * iterations} candidates\n")
            print_table(header, compare_times(X, y, parts, iterations, pool))
            quality = ["Search", f"Mean cost of {n_seeds} seeds", "Standard error"]
            print_table(quality, compare_subsets(parts, iterations, n_seeds))


if __name__ == "__main__":
    main()
