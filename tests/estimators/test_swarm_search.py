import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs, make_circles
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from cardiokit.core.errors import CardiokitError
from cardiokit.core.parallel import workers
from cardiokit.estimators.folds import Part, patient_folds, split_parts
from cardiokit.estimators.search.swarm_search import SwarmSearchCV

X, y = make_blobs([60, 40, 20], cluster_std=2.0, random_state=0)
SMOOTHING = {"var_smoothing": (1e-3, 10.0, "log")}


def bayes_search(space=SMOOTHING, **params):
    return SwarmSearchCV(GaussianNB(), space, **{"population": 3, "iterations": 2, **params})


def test_tunes_a_classifier_without_probabilities():
    rings = make_circles(120, noise=0.05, factor=0.5, random_state=0)
    search = SwarmSearchCV(SVC(), {"kernel": ["linear", "rbf"], "C": (0.5, 50.0, "log")}).fit(
        *rings
    )
    assert search.best_params_["kernel"] == search.best_estimator_.kernel == "rbf"
    assert search.score(*rings) > 0.95
    assert search.decision_function(rings[0]).shape == (120,)
    assert search.out_of_fold_ is None
    assert not hasattr(search, "predict_proba")
    assert len(search.history_) == 20


def test_cost_and_out_of_fold_probabilities_are_the_winners():
    groups = np.arange(len(y)) // 3
    search, folds = bayes_search().fit(X, y, groups), patient_folds(y, groups, 3, 0)
    winner = GaussianNB(**search.best_params_)
    expected = cross_val_predict(winner, X, y, cv=folds, method="predict_proba")
    for (_, valid), probabilities in zip(folds, search.out_of_fold_, strict=True):
        np.testing.assert_allclose(probabilities, expected[valid])
    assert search.best_cost_ == pytest.approx(1 - balanced_accuracy_score(y, expected.argmax(1)))
    np.testing.assert_allclose(search.predict_proba(X), winner.fit(X, y).predict_proba(X))


def test_log_loss_breaks_ties():
    apart = make_blobs(60, centers=[[-5], [5]], random_state=0)
    search = bayes_search({"var_smoothing": [3.0, 0.1, 1.0]}, optimizer="random", population=10)
    assert search.fit(*apart).best_params_ == {"var_smoothing": 0.1}
    assert search.history_.max() < 1e-8


@pytest.mark.parametrize("scoring", ["neg_log_loss", "roc_auc_ovr", "f1_macro"])
def test_any_scorer(scoring):
    search = bayes_search(scoring=scoring).fit(X, y)
    folds = patient_folds(y, None, 3, 0)
    scores = cross_val_score(search.best_estimator_, X, y, cv=folds, scoring=scoring)
    assert search.best_cost_ == pytest.approx(1 - scores.mean())


def test_max_parts_scores_the_first_prepared_parts_only():
    first, second, third = split_parts(X, y, None, 3, 0)
    broken = third._replace(X_train=third.X_train * np.nan)
    search = bayes_search(max_parts=2).fit(X, y, parts=[first, second, broken])
    assert [len(each) for each in search.out_of_fold_] == [len(first.y_valid), len(second.y_valid)]


def test_a_class_absent_from_training_gets_no_probability():
    labels, groups = np.array(["b", "c", "a"])[y], np.where(y == 2, -1, np.arange(len(y)))
    parts = split_parts(X, labels, groups, 3, 0)
    search = bayes_search().fit(X, labels, parts=parts)
    for part, probabilities in zip(parts, search.out_of_fold_, strict=True):
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        assert probabilities[:, 0].any() == ("a" in part.y_train)
    assert search.best_cost_ > 1 / 3


def test_a_part_left_with_one_class_does_not_fail_the_candidate():
    groups = np.where(y == 2, -1, np.arange(len(y)))
    search = SwarmSearchCV(LogisticRegression(), {"C": [1.0]}).fit(X, y == 2, groups)
    assert search.n_failed_ == 0
    assert search.best_cost_ >= 0.5


@pytest.mark.filterwarnings("ignore:Only one class")
@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss"])
def test_a_scorer_skips_parts_where_it_is_undefined(scoring):
    ill, groups = y == 2, np.where(y == 2, -1 - np.arange(len(y)) % 2, np.arange(len(y)))
    search = bayes_search(scoring=scoring).fit(X, ill, groups)
    whole = [fold for fold in patient_folds(ill, groups, 3, 0) if ill[fold[1]].any()]
    scores = cross_val_score(search.best_estimator_, X, ill, cv=whole, scoring=scoring)
    assert len(whole) == 2
    assert search.best_cost_ == pytest.approx(1 - scores.mean())


def test_failed_candidates_lose_and_are_counted():
    search = SwarmSearchCV(KNeighborsClassifier(), {"n_neighbors": [-1, 3, 999]}, "random")
    assert (search.fit(X, y).best_params_, search.n_failed_) == ({"n_neighbors": 3}, 2)
    with pytest.raises(ValueError, match="'n_neighbors' parameter"):
        search.set_params(space={"n_neighbors": (-9, -1)}).fit(X, y)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_probabilities_of_nan_are_a_failure():
    with pytest.raises(CardiokitError, match="not finite"):
        bayes_search().fit(np.ones_like(X), y)


def test_the_result_does_not_depend_on_the_jobs():
    histories = []
    for jobs in (1, 3):
        with workers(jobs):
            histories.append(bayes_search().fit(X, y).history_)
    np.testing.assert_array_equal(*histories)


def test_tunes_a_pipeline_that_picks_columns_by_name():
    frame = pd.DataFrame({"age": np.where(y == 0, np.nan, X[:, 0]), "pain": np.array([*"abc"])[y]})
    columns = make_column_transformer((SimpleImputer(), ["age"]), (OneHotEncoder(), ["pain"]))
    pipeline = make_pipeline(columns, LogisticRegression())
    search = SwarmSearchCV(pipeline, {"logisticregression__C": [1e-6, 10.0]}).fit(frame, y)
    assert search.feature_names_in_.tolist() == ["age", "pain"]
    assert search.score(frame, y) == 1


def test_works_inside_a_users_grid_search():
    pipeline = make_pipeline(StandardScaler(), bayes_search())
    grid = GridSearchCV(pipeline, {"swarmsearchcv__optimizer": ["owl", "abc"]}, cv=2)
    assert grid.fit(X, y, swarmsearchcv__groups=np.arange(len(y)) // 2).best_score_ > 0.6


def test_the_refit_passes_groups_on():
    groups = np.arange(len(y)) // 3
    outer = SwarmSearchCV(bayes_search(), {"optimizer": ["pso"]}).fit(X, y, groups)
    np.testing.assert_array_equal(
        outer.best_estimator_.history_, bayes_search().fit(X, y, groups).history_
    )


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"space": {"smoothing": [1]}}, "Did you mean 'var_smoothing'"),
        ({"estimator": LinearRegression()}, "give a classifier"),
        ({"estimator": None}, "give a classifier"),
        ({"max_parts": 0}, "max_parts is 0"),
        ({"scoring": ["accuracy"]}, "no scoring"),
    ],
)
def test_bad_input(params, message):
    with pytest.raises(CardiokitError, match=message):
        bayes_search().set_params(**params).fit(X, y)


def test_log_loss_is_defined_where_a_part_lacks_a_class():
    X, y = np.arange(12.0)[:, None], np.repeat([0, 1, 2], 4)
    part = Part(X, y, X[:8], y[:8])
    search = SwarmSearchCV(LogisticRegression(), {"C": [1.0]}, scoring="pooled_log_loss")
    risks = search.fit(X, y, parts=[part]).predict_proba(X[:8])
    assert search.best_cost_ == pytest.approx(-np.log(risks[np.arange(8), y[:8]]).mean())
