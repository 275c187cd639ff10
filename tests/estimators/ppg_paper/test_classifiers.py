import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, ndtr, softmax
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from cardiokit import estimators
from cardiokit.estimators.folds import split_parts
from cardiokit.estimators.ppg_paper.fluctuation import fluctuation_features
from cardiokit.recipes.ppg_classifiers import CLASSIFIERS

NAMES = list(CLASSIFIERS.values())
SERIES_READERS = ["DFAClassifier", "DetrendSDCClassifier"]


def blobs(n_classes=3, spread=1.0, n_rows=600):
    X, y = make_blobs(n_rows, n_features=8, centers=n_classes, cluster_std=spread, random_state=0)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def white_and_brown():
    noise = np.random.default_rng(0).normal(size=(200, 100))
    y = np.arange(200) // 2 % 2
    return np.where(y[:, None], noise.cumsum(axis=1), noise), y


def held_out_accuracy(classifier, X, y):
    return classifier.fit(X[::2], y[::2]).score(X[1::2], y[1::2])


@pytest.mark.parametrize("name", NAMES)
def test_separated_classes_are_learnt(name):
    X, y = white_and_brown() if name in SERIES_READERS else blobs()
    assert held_out_accuracy(getattr(estimators, name)(), X, y) > 0.9


@pytest.mark.parametrize("name", NAMES)
def test_labels_shuffled_by_patient_are_not(name):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(400, 8)), 2, axis=0) + rng.normal(0, 0.1, (800, 8))
    y = np.repeat(rng.permutation(400) % 2, 2)
    accuracy = getattr(estimators, name)().fit(X[:400], y[:400]).score(X[400:], y[400:])
    assert accuracy == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("columns", ["copies", "constant"])
def test_a_singular_covariance_and_a_class_of_one_give_probabilities(name, columns):
    X = np.tile(blobs(n_rows=30)[0], 5) if columns == "copies" else np.ones((30, 3))
    y = np.append(np.arange(29) % 2, 2)
    probabilities = getattr(estimators, name)().fit(X, y).predict_proba(np.vstack([X, X + 50]))
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_pca_separates_two_crossing_lines():
    rng = np.random.default_rng(0)
    y, along = rng.integers(2, size=400), rng.uniform(-1, 1, 400)
    X = np.column_stack([along, np.where(y, along, -along)]) + rng.normal(0, 0.01, (400, 2))
    assert held_out_accuracy(estimators.PCAClassifier(), X, y) > 0.95


def test_the_em_mixture_ignores_the_labels():
    X, y = blobs()
    first, second = (estimators.EMClassifier().fit(X, labels) for labels in (y, np.roll(y, 1)))
    np.testing.assert_array_equal(first.means_, second.means_)
    assert not np.allclose(first.class_shares_, second.class_shares_)


def test_one_gaussian_per_class_is_naive_bayes():
    X, y = blobs(spread=8, n_rows=[300, 100, 50], n_classes=None)
    ours = estimators.GMMClassifier(components_per_class=1).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(ours, GaussianNB(var_smoothing=1e-3).fit(X, y).predict_proba(X))


def test_lda_is_even_at_the_midpoint_whatever_the_class_sizes():
    X, y = blobs(spread=8, n_rows=[500, 100], n_classes=None)
    fitted = estimators.BayesianLDAClassifier().fit(X, y)
    midpoint = (X[y == 0].mean(axis=0) + X[y == 1].mean(axis=0)) / 2
    np.testing.assert_allclose(fitted.predict_proba([midpoint]), 0.5)
    peer = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(X, y)
    assert np.mean(fitted.predict(X) == peer.predict(X)) > 0.97


@pytest.mark.parametrize("name", ["FireflyClassifier", "HarmonyClassifier"])
def test_swarm_classifiers_come_within_three_points_of_logistic_regression(name):
    X, y = blobs(spread=7, n_rows=2000)
    ours, peer = getattr(estimators, name)(), held_out_accuracy(LogisticRegression(), X, y)
    assert peer < 0.97
    assert held_out_accuracy(ours, X, y) > peer - 0.03
    assert len(ours.history_) == 1000


def test_dfa_exponents_of_white_and_brown_noise():
    noise = np.random.default_rng(0).normal(size=(1, 10_000))
    exponents = fluctuation_features(np.vstack([noise, noise.cumsum()]))[:, -1]
    np.testing.assert_allclose(exponents, [0.5, 1.5], atol=0.15)


def test_the_pac_bayes_bound_holds_and_says_something():
    X, y = blobs(2, spread=6, n_rows=4000)
    fitted = estimators.PACBayesClassifier().fit(X[:2000], y[:2000])
    gibbs_risk = ndtr(-(2 * y[2000:] - 1) * fitted.margins(X[2000:])[:, 0]).mean()
    assert gibbs_risk < fitted.risk_bound_[0] < 0.5


def test_pac_bayes_reaches_a_minimum_of_its_cost():
    X, y = blobs(2, spread=6)
    rows = np.column_stack([X, np.ones(len(X))])
    rows *= (2 * y - 1)[:, None] / np.linalg.norm(rows, axis=1, keepdims=True)
    best = estimators.PACBayesClassifier().fit(X, y).coef_[0]
    points = best + np.vstack([np.zeros(9), np.eye(9), -np.eye(9)])
    costs = ndtr(-points @ rows.T).sum(axis=1) + 0.13 * (points**2).sum(axis=1) / 2
    assert costs.argmin() == 0


def test_knn_pac_is_knn_on_out_of_fold_margins():
    X, y = blobs(spread=7)
    parts, pac = split_parts(X, y, None, 3, 0), estimators.PACBayesClassifier()
    margins = [pac.fit(part.X_train, part.y_train).margins(part.X_valid) for part in parts]
    knn = KNeighborsClassifier(15).fit(np.vstack(margins), np.hstack([p.y_valid for p in parts]))
    ours = estimators.KNNPACClassifier().fit(X, y, parts=parts).predict_proba(X)
    np.testing.assert_allclose(ours, knn.predict_proba(pac.fit(X, y).margins(X)))


def test_sdc_follows_its_formula_and_tends_to_the_nearest_neighbour():
    X, y = blobs(spread=8)
    distances = cdist(X[300:], X[:300])
    scores = np.column_stack([logsumexp(-0.5 * distances[:, y[:300] == k], 1) for k in range(3)])
    soft, hard = (estimators.SoftmaxDiscriminantClassifier(decay) for decay in (0.5, 1e5))
    np.testing.assert_allclose(
        soft.fit(X[:300], y[:300]).predict_proba(X[300:]), softmax(scores, 1)
    )
    nearest = y[distances.argmin(axis=1)]
    np.testing.assert_array_equal(hard.fit(X[:300], y[:300]).predict(X[300:]), nearest)


@pytest.mark.parametrize("name", SERIES_READERS)
def test_a_constant_added_to_a_row_changes_nothing(name):
    X, y = white_and_brown()
    fitted = getattr(estimators, name)().fit(X, y)
    raised = X + np.arange(len(X))[:, None]
    np.testing.assert_allclose(fitted.predict_proba(raised), fitted.predict_proba(X), atol=1e-6)
