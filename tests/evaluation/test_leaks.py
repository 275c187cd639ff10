"""Nothing about a test patient reaches training, unless the paper's protocol is asked for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.core.options import DataOptions
from cardiokit.evaluation.folds import score_fold
from cardiokit.evaluation.protocols import patient_splits
from cardiokit.io.cohorts.data import load_cohort
from cardiokit.recipes.front_ends.extraction import Extraction
from cardiokit.recipes.pipeline import Training
from cardiokit.recipes.problem import Problem
from cardiokit.recipes.registry import get_recipe
from cardiokit.recipes.settings import make_plan, resolve
from tests.simulated import clinic, random_visits

BRIEF = {"epochs": 4, "tuner_population": 2, "tuner_iterations": 1, "selector_iterations": 5}
RECIPES = {"knn": {}, "auto": {}, "iooa-crso-cnn": BRIEF, "bmo-clstm-pdo": BRIEF}


def auc(table, recipe, settings=(), **options):
    settings = {"repeats": 1, **RECIPES.get(recipe, {}), **dict(settings)}
    options = {"target": "disease", "budget": "quick", "settings": settings, **options}
    return cardiokit.evaluate(table, recipe=recipe, **options).results[0].metrics["roc_auc"].value


def prepared(name):
    recipe = get_recipe(name)
    plan = make_plan(resolve([recipe], RECIPES[name], "quick")[0], "table", "quick", 0)
    cohort = load_cohort(random_visits(100, 0), DataOptions(target="disease"))
    return (
        Problem.of(cohort, Extraction.of(recipe, plan, cohort).rows(cohort)),
        recipe.steps(plan),
        plan,
    )


@pytest.mark.parametrize("recipe", RECIPES)
def test_random_labels_score_at_chance(recipe):
    draws = [auc(random_visits(300, seed), recipe, {"folds": 3}) for seed in range(10)]
    assert 0.45 < np.mean(draws) < 0.55


def test_the_papers_protocol_does_leak_and_says_so():
    options = {"target": "disease", "budget": "quick", "protocol": "paper"}
    leaky = cardiokit.evaluate(random_visits(300, 0), recipe="forest", **options)
    assert leaky.results[0].metrics["roc_auc"].value > 0.75
    assert leaky.to_dict()["results"][0]["leaky"]
    assert set(leaky.predictions()["protocol"]) == {"paper (leaky)"}
    assert "leaky_protocol" in {finding.kind for finding in leaky.findings}


def test_duplicated_rows_do_not_flatter_a_forest(data):
    path = data / "kaggle" / "heart-1025.csv"
    result = cardiokit.evaluate(path, target="target", recipe="forest", budget="quick").results[0]
    assert 0.75 < result.metrics["accuracy"].value < 0.88


@pytest.mark.parametrize("recipe", RECIPES)
def test_test_rows_change_no_other_prediction(recipe):
    problem, steps, plan = prepared(recipe)
    split = patient_splits(problem, plan)[0]
    X, y = problem.X.copy(), problem.y.copy()
    y[split.test] = 1 - y[split.test]
    X[split.test[0]] = 1e4
    before, after = (
        score_fold(each, steps, plan, False, split).predictions.probabilities
        for each in (problem, replace(problem, X=X, y=y))
    )
    assert len(before) == len(split.test)
    np.testing.assert_array_equal(before[1:], after[1:])


def test_searches_validate_on_real_rows_of_other_patients():
    problem, steps, plan = prepared("iooa-crso-cnn")
    training = Training(problem, plan)
    for name, step in steps[:-1]:
        training.apply(name, step)
    assert training.trace.n_synthetic > 0
    for part, rows in zip(training.parts, training.valid_rows, strict=True):
        np.testing.assert_array_equal(part.y_valid, problem.y[rows])
        assert np.ptp(np.bincount(part.y_train)) == 0
        assert not set(problem.patients[rows]) & set(np.delete(problem.patients, rows))


def test_patients_of_an_outside_set_leave_the_training_set():
    table = clinic(200)
    visits = table[:30].assign(age=table["age"] + 1)
    renamed = table[30:50].assign(patient_id=[f"Q{k}" for k in range(20)])
    test = pd.concat([visits, renamed, clinic(40, seed=1)])
    evaluation = cardiokit.evaluate(table, test=test, target="disease", recipe="logistic")
    assert list(evaluation.training.ids["patient_id"]) == list(table["patient_id"][50:])
    assert len(evaluation.predictions()) == 90
    with pytest.raises(cardiokit.CardiokitError, match="also in the test set"):
        cardiokit.evaluate(table, test=table, target="disease")
