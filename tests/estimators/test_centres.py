import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit.estimators.classifiers.centres import cluster_centres, small_clusters


@given(st.integers(1, 200), st.integers(1, 6), st.integers(1, 50))
def test_clusters_are_as_many_as_the_limits_allow(n_rows, min_size, max_centres):
    X = np.random.default_rng(n_rows).normal(size=(n_rows, 3))
    sizes = np.bincount(small_clusters(X, min_size=min_size, max_centres=max_centres, seed=0))
    assert len(sizes) == max(1, min(max_centres, n_rows // min_size))
    assert sizes.min() >= min(min_size, n_rows)


def test_copies_of_a_row_never_make_up_a_cluster():
    patients = np.random.default_rng(0).normal(size=(60, 13))
    X = np.tile(patients, (5, 1))
    cluster = small_clusters(X, min_size=3, max_centres=1000, seed=0)
    assert (cluster.reshape(5, 60) == cluster[:60]).all()
    assert np.linalg.norm(cluster_centres(X, cluster)[:, None] - patients, axis=2).min() > 0.5


def test_separate_groups_are_found():
    places = np.array([[0, 0], [10, 10], [20, 20], [30, 30]])
    X = np.tile(places, (25, 1)) + np.random.default_rng(0).normal(0, 0.1, (100, 2))
    centres = cluster_centres(X, small_clusters(X, min_size=5, max_centres=4, seed=0))
    assert np.sort(centres, axis=0) == pytest.approx(places, abs=0.1)


def test_identical_rows_are_one_cluster():
    assert not small_clusters(np.ones((20, 2)), min_size=3, max_centres=5, seed=0).any()
