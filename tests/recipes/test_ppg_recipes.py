import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.core.options import DataOptions
from cardiokit.evaluation.pulse_statistics import pulse_statistics
from cardiokit.io.cohorts.folders import read_folder
from cardiokit.recipes.ppg_classifiers import CLASSIFIERS, RECIPE, REDUCERS
from cardiokit.recipes.settings import make_plan, resolve
from tests.signal.synthetic_ppg import ppg

SMALL = {"reducer_population": 4, "reducer_iterations": 2}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Slow steady pulses against fast irregular ones, and one flat line."""
    folder, rng = tmp_path_factory.mktemp("ppg"), np.random.default_rng(0)
    labels = pd.DataFrame({"record": [f"r{k}" for k in range(25)], "label": np.arange(25) % 2})
    for name, ill in labels.to_numpy():
        intervals_s = rng.uniform(0.45, 0.7, 30) if ill else rng.normal(0.95, 0.02, 30)
        x = ppg(intervals_s.cumsum(), duration_s=10) + rng.normal(0, 0.01, 1000)
        np.save(folder / f"{name}.npy", x * (name != "r24"))
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    labels.to_csv(path, index=False)
    return folder, {"labels": path, "fs": 100, "kind": "ppg"}


def accuracy(data, reading, **options):
    (result,) = cardiokit.evaluate(data, budget="quick", jobs=1, **reading, **options).results
    return result.metrics["accuracy"].value


@pytest.mark.parametrize(
    ("reducer", "protocol"), [("hilbert", "patient"), ("all", "patient"), ("cuckoo", "paper")]
)
def test_the_papers_recipe_learns_from_a_folder(study, reducer, protocol):
    settings = {"reducer": reducer, "classifier": "bayesian-lda", "folds": 2, **SMALL}
    assert accuracy(*study, recipe="ppg-classifiers", protocol=protocol, settings=settings) > 0.85


def test_all_sixty_pairs_run_on_a_table_of_three_columns():
    X = np.random.default_rng(0).normal(size=(120, 3))
    y, settings = (X.sum(axis=1) > 0).astype(int), {"reducer": "all", "classifier": "all", **SMALL}
    steps = RECIPE.steps(make_plan(resolve([RECIPE], settings, "quick")[0], "table", "quick", 0))
    grid = steps[-1][1].set_params(cv=2).fit(X, y)
    variants = dict(grid.predict_variants(X))
    assert list(variants) == [(reducer, name) for reducer in REDUCERS for name in CLASSIFIERS]
    np.testing.assert_allclose(np.sum(list(variants.values()), axis=2), 1)
    assert grid.score(X, y) > 0.8


@pytest.mark.parametrize("recipe", ["auto", "ppg-classifiers", "logistic"])
def test_a_stored_model_tells_the_rhythms_apart(study, recipe, tmp_path):
    folder, reading = study
    model = tmp_path / "model.zip"
    cardiokit.train(folder, model, recipe=recipe, budget="quick", evaluate=False, **reading)
    table = cardiokit.predict(model, folder, fs=100, kind="ppg")
    table.index = table["record"].str.extract(r"(\d+)", expand=False).astype(int)
    assert table.index[table["flags"] != ""].tolist() == [24]
    alive = table.drop(24)
    assert (alive["predicted"].astype(int) == alive.index % 2).mean() > 0.9


def test_statistics_cover_every_reducer_and_class(study):
    folder, reading = study
    plan = make_plan(resolve([RECIPE], SMALL, "quick")[0], "ppg", "quick", 0)
    table = pulse_statistics(read_folder(folder, DataOptions(**reading), ()), plan)
    assert [(row.reducer, row.label) for row in table] == [(r, c) for r in REDUCERS for c in "01"]
    assert all(row.mean > 1 for row in table if row.reducer == "hilbert")
    assert all(np.isfinite([row.kurtosis, row.sample_entropy, row.pearson]).all() for row in table)
