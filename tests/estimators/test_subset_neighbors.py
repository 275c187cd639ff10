import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cardiokit.estimators.folds import Part
from cardiokit.estimators.search.subset_neighbors import SubsetNeighbors


def predicted(X_train, y_train, X_valid):
    part = Part(np.array(X_train, float), np.array(y_train), np.array(X_valid, float), X_valid)
    return SubsetNeighbors([part]).predict(np.ones((1, part.X_train.shape[1]), bool))[0].tolist()


@given(st.integers(2, 200), st.integers(1, 40), st.integers(1, 9), st.integers(2, 6))
def test_predictions_match_scikit_learn(n_train, n_valid, n_features, n_classes):
    rng = np.random.default_rng(n_train)
    parts = []
    for unit in (1e-30, 1e30):  # each part has its own scale, beyond single precision's squares
        X = unit * (1e6 + rng.normal(size=(n_train + n_valid, n_features)))
        y = rng.integers(n_classes, size=len(X))
        parts.append(Part(X[:n_train], y[:n_train], X[n_train:], y[n_train:]))
    masks = rng.random((2, n_features)) > 0.5
    masks[:, -1] = True
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(min(5, n_train)))
    for mask, ours in zip(masks, SubsetNeighbors(parts).predict(masks), strict=True):
        theirs = [
            model.fit(p.X_train[:, mask], p.y_train).predict(p.X_valid[:, mask]) for p in parts
        ]
        np.testing.assert_array_equal(ours, np.concatenate(theirs))


@pytest.mark.parametrize("first", [0, 1])
def test_of_equally_near_rows_the_earliest_count(first):
    assert predicted([[0.1]] * 20, [first] * 3 + [1 - first] * 17, [[0.1], [7]]) == [first] * 2


def test_a_tied_vote_goes_to_the_lowest_class():
    assert predicted([[0], [1], [2], [3], [4], [9]], [2, 2, 0, 1, 1, 2], [[0]]) == [1]
