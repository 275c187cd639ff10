import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from cardiokit.core.errors import CardiokitError
from cardiokit.core.parallel import workers
from cardiokit.estimators.folds import patient_folds, split_parts
from cardiokit.estimators.search.swarm_selector import SwarmFeatureSelector
from cardiokit.swarm.registry import OPTIMIZERS

SMALL = {"population": 4, "iterations": 2}
KNN = make_pipeline(StandardScaler(), KNeighborsClassifier())


def planted(n_rows=400, n_features=15):
    """Columns 1, 2 and 4 decide the label; every column has its own unit."""
    X = np.random.default_rng(0).normal(size=(n_rows, n_features))
    y = np.where(X[:, [1, 2, 4]].sum(axis=1) > 0.5, "ill", "well")
    return X * np.logspace(-3, 3, n_features), y


@pytest.mark.parametrize("seed", range(5))
def test_finds_three_planted_features_among_fifteen(seed):
    selector = SwarmFeatureSelector(random_state=seed).fit(*planted(1000))
    assert selector.get_support(indices=True).tolist() == [1, 2, 4]
    assert len(selector.history_) == 600
    assert selector.history_[0] > selector.history_[-1] == selector.best_cost_
    assert selector.n_failed_ == 0


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_keeps_the_planted_features(optimizer):
    assert SwarmFeatureSelector(optimizer).fit(*planted()).support_[[1, 2, 4]].all()


def test_the_fast_cost_is_scikit_learns():
    X, y = planted()
    groups = np.arange(len(y)) // 7
    fast = SwarmFeatureSelector(**SMALL).fit(X, y, groups)
    slow = SwarmFeatureSelector(estimator=KNN, **SMALL).fit(X, y, groups)
    np.testing.assert_allclose(fast.history_, slow.history_)
    predicted = cross_val_predict(KNN, fast.transform(X), y, cv=patient_folds(y, groups, 5, 0))
    error = 1 - balanced_accuracy_score(y, predicted)
    assert fast.best_cost_ == pytest.approx(0.99 * error + 0.01 * fast.support_.mean())


@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_any_estimator_scorer_and_splitter(estimator):
    X, y = planted(150, 6)
    groups, shared = np.arange(len(y)) // 5, {"scoring": "roc_auc", "cv": GroupKFold(3)}
    selector = SwarmFeatureSelector(estimator=estimator, size_penalty=0, **shared, **SMALL)
    kept = selector.fit_transform(X, y, groups=groups)
    scores = cross_val_score(estimator or KNN, kept, y, groups=groups, **shared)
    assert selector.best_cost_ == pytest.approx(1 - scores.mean())


def test_groups_stop_the_search_from_recognising_patients():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 8)
    X, y = rng.normal(size=(100, 4))[groups], rng.integers(2, size=100)[groups]
    assert SwarmFeatureSelector().fit(X, y).best_cost_ < 0.05
    assert SwarmFeatureSelector().fit(X, y, groups).best_cost_ > 0.3


def test_prepared_parts_replace_the_rows():
    X, y = planted(n_features=6)
    parts = [
        part._replace(X_train=part.X_train.repeat(2, axis=0), y_train=part.y_train.repeat(2))
        for part in split_parts(X[:, ::-1], y, None, 3, 0)
    ]
    assert SwarmFeatureSelector().fit(X, y, parts=parts).get_support(True).tolist() == [1, 3, 4]


@pytest.mark.parametrize("prepared", [False, True])
def test_max_rows_caps_each_fold(prepared):
    X, y = planted(1000, 5)
    sizes = []

    def scorer(model, X_valid, y_valid):
        sizes.append(model.class_count_.sum() + len(y_valid))
        return 0.0

    selector = SwarmFeatureSelector(estimator=GaussianNB(), scoring=scorer, max_rows=100, **SMALL)
    selector.fit(X, y, parts=split_parts(X, y, None, 5, 0) if prepared else None)
    assert 95 < min(sizes) <= max(sizes) <= 100


def test_the_result_does_not_depend_on_the_jobs():
    histories = []
    for jobs in (1, 3):
        with workers(jobs):
            histories.append(SwarmFeatureSelector(iterations=5).fit(*planted(1000)).history_)
    np.testing.assert_array_equal(*histories)


def test_constant_columns_still_leave_one():
    assert SwarmFeatureSelector().fit(np.ones((30, 4)), np.arange(30) % 2).support_.sum() == 1


def test_keeps_names_in_a_users_grid_search():
    X, y = planted(n_features=6)
    frame = pd.DataFrame(X, columns=list("abcdef"))
    pipeline = Pipeline([("select", SwarmFeatureSelector()), ("classify", GaussianNB())])
    grid = GridSearchCV(pipeline, {"select__optimizer": ["pso", "harmony"]}, cv=2)
    grid.fit(frame, y, select__groups=np.arange(len(y)) // 2)
    assert grid.best_estimator_[0].get_feature_names_out().tolist() == ["b", "c", "e"]


@pytest.mark.parametrize(
    ("params", "fit_params", "message"),
    [
        ({"optimizer": "ant"}, {}, "no optimizer 'ant'.*pso"),
        ({"scoring": "auc"}, {}, "no scoring 'auc'"),
        ({"cv": 1}, {}, "cv is 1"),
        ({"max_rows": 0}, {}, "max_rows is 0"),
        ({"size_penalty": 2}, {}, "size_penalty is 2"),
        ({"estimator": "knn"}, {}, "give a classifier"),
        ({}, {"groups": [1, 2]}, "one patient per row"),
        ({}, {"groups": [1] * 40}, "one patient"),
        ({}, {"parts": []}, "one or more parts"),
        ({}, {"parts": split_parts(*planted(40, 6), None, 2, 0)}, "15 columns"),
    ],
)
def test_bad_input(params, fit_params, message):
    with pytest.raises(CardiokitError, match=message):
        SwarmFeatureSelector(**params).fit(*planted(40), **fit_params)


def test_if_every_subset_fails_the_cause_is_raised():
    with pytest.raises(ValueError, match="'C' parameter"):
        SwarmFeatureSelector(estimator=LogisticRegression(C=-1), **SMALL).fit(*planted(40))
