import numpy as np
import pytest
from scipy.optimize import least_squares
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from cardiokit import estimators

TIME_S = np.arange(200) / 200
OUTPUT_S = np.linspace(0, TIME_S[-1], 100)


def curve(point, time_s):
    phase = 2 * np.pi * point[-1] * np.outer(time_s, np.arange(1, 5))
    return point[0] + point[1] * time_s + np.cos(phase) @ point[2:6] + np.sin(phase) @ point[6:10]


def test_the_envelope_of_a_cosine_is_its_amplitude():
    rows = np.outer([1, 2.5], np.cos(2 * np.pi * 4 * TIME_S))
    reduced = estimators.HilbertReducer().fit_transform(rows)
    np.testing.assert_allclose(reduced, np.outer([1, 2.5], np.ones(100)))


@pytest.mark.parametrize("frequency_hz", [1.03, 1.77, 3.14])
def test_regression_recovers_a_noiseless_curve(frequency_hz):
    point = np.array([0.5, -1, 1, 0.5, 0.3, 0.2, -0.7, 0.4, 0.1, -0.2, frequency_hz])
    reduced = estimators.RegressionReducer().fit_transform([curve(point, TIME_S)])
    np.testing.assert_allclose(reduced[0], curve(point, OUTPUT_S), atol=1e-6)


def test_regression_matches_scipys_levenberg_marquardt():
    point = np.array([0, 1, 1, 0.5, 0.3, 0.2, -0.7, 0.4, 0.1, -0.2, 1.84])
    rows = curve(point, TIME_S) + np.random.default_rng(0).normal(0, 0.2, (5, 200))
    for row, ours in zip(rows, estimators.RegressionReducer().fit_transform(rows), strict=True):
        peer = least_squares(lambda p, y: curve(p, TIME_S) - y, point, method="lm", args=(row,))
        np.testing.assert_allclose(ours, curve(peer.x, OUTPUT_S), atol=2e-3)


@pytest.mark.parametrize("name", ["ABCPSOReducer", "CuckooReducer", "DragonflyReducer"])
def test_swarms_keep_half_the_positions_and_beat_random_ones(name):
    rng = np.random.default_rng(0)
    y = np.arange(1800) % 2
    X = rng.normal(size=(1800, 200)) + 0.7 * np.outer(y, np.arange(200) % 20 == 0)
    fitted = getattr(estimators, name)(10, 15).fit(X[:900], y[:900])
    kept = fitted.get_support(indices=True)

    def accuracy(columns):
        lda = LinearDiscriminantAnalysis("lsqr", shrinkage=0.5).fit(X[:900, columns], y[:900])
        return lda.score(X[900:, columns], y[900:])

    assert len(kept) == 100
    np.testing.assert_array_equal(fitted.transform(X), X[:, np.sort(kept)])
    assert accuracy(kept) > np.median([accuracy(rng.permutation(200)[:100]) for _ in range(15)])
