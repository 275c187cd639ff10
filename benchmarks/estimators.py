"""Every public estimator's seconds to fit and apply, at 1,000 rows and at ten times that."""

from functools import partial

from sklearn.base import is_classifier
from sklearn.datasets import make_classification

from benchmarks.timing import timed
from cardiokit import estimators
from tests.estimators.test_contract import REQUIRED
from training.tables import print_table


def fit_and_apply(name, X, y):
    estimator = getattr(estimators, name)(*REQUIRED.get(name, tuple)())
    if hasattr(estimator, "fit_resample"):
        return estimator.fit_resample(X, y)
    estimator.fit(X, y)
    return estimator.predict_proba(X) if is_classifier(estimator) else estimator.transform(X)


def row(name):
    X, y = make_classification(10_000, 32, n_informative=8, weights=[0.7], random_state=0)
    X /= X.std(axis=0)
    small = partial(fit_and_apply, name, X[:1_000], y[:1_000])
    runs = timed(small), timed(small), timed(partial(fit_and_apply, name, X, y))
    return name, *(f"{run.wall_s:.3f}" for run in runs), f"{runs[2].wall_s / runs[1].wall_s:.0f}x"


if __name__ == "__main__":
    header = ["Estimator", "First call", "1,000 rows", "10,000 rows", "Growth"]
    print_table(header, map(row, estimators.__all__))
