import builtins
import sys

import lightgbm
import numpy as np
import pytest

from cardiokit import CardiokitError
from cardiokit.estimators import AutoClassifier, BoostingClassifier, ColumnScreen

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4))
SCORE = X[:, 0] + X[:, 1] + RNG.normal(size=300)
X[:, 3], X[::9, 1] = RNG.integers(4, size=300), np.nan
BAGGED = {"bagging_fraction": 0.7, "bagging_freq": 1}


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [
        {"sigmoid": 2.5},
        {"boosting": "rf", **BAGGED},
        {"boosting_type": "random_forest", "sigmoid": 0.5, **BAGGED},
        {"boosting": "dart"},
        {"use_missing": False},
    ],
    ids=str,
)
def test_options_predict_as_lightgbm_does(monkeypatch, options, n_classes):
    boosters, train = [], lightgbm.train
    monkeypatch.setattr(
        lightgbm, "train", lambda *a, **k: boosters.append(train(*a, **k)) or boosters[0]
    )
    y = np.digitize(SCORE, [0, 1][: n_classes - 1])
    found = BoostingClassifier(15, options=options).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found[:, 1] if n_classes == 2 else found, boosters[0].predict(X))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"categorical_feature": [3]}, "categorical_feature"),
        ({"categorical_column": [0]}, "categorical_feature"),
        ({"cat_feature": "3"}, "categorical_feature"),
        ({"zero_as_missing": True}, "zero_as_missing"),
        ({"linear_trees": True}, "linear_tree"),
        ({"objective": "regression"}, "objective=regression"),
    ],
    ids=str,
)
def test_options_that_plain_trees_cannot_follow_are_refused(options, named):
    with pytest.raises(CardiokitError, match=named):
        BoostingClassifier(5, options=options).fit(X, SCORE > 0)


def test_a_missing_libomp_says_what_to_install(monkeypatch):
    def without_libomp(name, *args, real=builtins.__import__, **keywords):
        if name == "lightgbm":
            raise OSError("dlopen(lib_lightgbm.dylib): Library not loaded: @rpath/libomp.dylib")
        return real(name, *args, **keywords)

    monkeypatch.setattr(builtins, "__import__", without_libomp)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(CardiokitError, match="brew install libomp"):
        BoostingClassifier().fit(X, SCORE > 0)


def test_a_very_wide_table_is_screened_on_its_training_rows_only():
    wide = np.random.default_rng(1).normal(size=(400, 600))
    y, coin = wide[:, 7] + wide[:, 300] > 0, RNG.random(400) < 0.5
    assert ColumnScreen(2).fit(wide, y).get_support(indices=True).tolist() == [7, 300]
    assert AutoClassifier().fit(wide[:150], y[:150]).score(wide[150:], y[150:]) > 0.85
    inner = AutoClassifier().fit(wide, coin).out_of_fold_
    assert np.mean(np.vstack(inner).max(axis=1)) < 0.7
