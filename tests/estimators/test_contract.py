"""Every public estimator keeps scikit-learn's contract, and survives the model file."""

import json

import numpy as np
import pytest
from imblearn.utils.estimator_checks import estimator_checks_generator as sampler_checks
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from cardiokit import estimators
from cardiokit.models.codec import decode, encode

REQUIRED = {
    "PairGridClassifier": lambda: ({"none": None}, {"lda": estimators.BayesianLDAClassifier()}),
    "SwarmSearchCV": lambda: (estimators.LogisticClassifier(), {"C": (0.1, 10.0, "log")}),
    "ConfirmedSelector": lambda: (
        [estimators.InformationGainSelector()],
        estimators.LogisticClassifier(),
    ),
    "BlendClassifier": lambda: ([estimators.BoostingClassifier(n) for n in (5, 20)],),
}
SMALLER = {"population": 4, "iterations": 2, "n_trees": 10, "n_rounds": 20}
SAMPLERS = [
    name for name in estimators.__all__ if hasattr(getattr(estimators, name), "fit_resample")
]
STEPS = [name for name in estimators.__all__ if name not in SAMPLERS]


def build(name):
    estimator = getattr(estimators, name)(*REQUIRED.get(name, tuple)())
    return estimator.set_params(**{k: v for k, v in SMALLER.items() if k in estimator.get_params()})


@pytest.fixture
def blobs():
    X, y = make_blobs(90, n_features=32, centers=3, random_state=0)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", STEPS)
def test_passes_scikit_learns_checks(name):
    results = check_estimator(build(name), on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("name", SAMPLERS)
def test_passes_imbalanced_learns_checks(name):
    checks = list(sampler_checks(build(name)))
    for sampler, check in checks:
        check(sampler)
    assert len(checks) > 10


@pytest.mark.parametrize("name", STEPS)
def test_stored_state_is_enough_to_predict(name, blobs):
    fitted, arrays = build(name).fit(*blobs), []

    def store(array):
        assert array.dtype != object
        arrays.append(array.copy())
        return str(len(arrays) - 1)

    manifest = json.loads(json.dumps(encode(fitted, store), allow_nan=False))
    loaded = decode(manifest, lambda key: arrays[int(key)])
    method = "predict_proba" if is_classifier(fitted) else "transform"
    np.testing.assert_array_equal(*(getattr(e, method)(blobs[0]) for e in (fitted, loaded)))
    if not fitted.holds_rows:
        tables = [array for array in arrays if array.ndim == 2 and array.shape[1] == 32]
        assert not any(np.isclose(t[:, None], blobs[0]).all(axis=2).any() for t in tables)


def test_steps_work_in_a_users_pipeline_and_grid_search(blobs):
    steps = ("ACMMVI", "Standardiser", "InformationGainSelector", "SwarmFeatureSelector")
    pipeline = make_pipeline(*map(build, (*steps, "LogisticClassifier")))
    search = GridSearchCV(clone(pipeline), {"logisticclassifier__C": [0.1, 1.0]}, cv=3).fit(*blobs)
    assert search.best_score_ > 0.9
