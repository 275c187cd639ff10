import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs

from cardiokit.estimators import ACMMVI, IHDBSCAN, CureAdasyn, InformationGainSelector
from cardiokit.estimators.cleaning.cure_adasyn import cure
from cardiokit.estimators.columns import filled_scores

seeds = st.integers(0, 1_000)


def test_ihdbscan_removes_far_points_and_keeps_the_blobs():
    X, y = make_blobs(400, centers=[[-3] * 6, [3] * 6], random_state=0)
    X[:6] += 60 * np.eye(6)
    X[10, 0] = np.nan
    sampler = IHDBSCAN()
    sampler.fit_resample(X, y)
    assert sampler.sample_indices_.min() >= 6
    assert len(sampler.sample_indices_) >= 0.95 * 394


def test_ihdbscan_without_epsilon_is_leaf_hdbscan():
    X, y = make_blobs(200, centers=3, random_state=1)
    sampler = IHDBSCAN(epsilon=0, max_share=1)
    sampler.fit_resample(X, 0 * y + np.arange(200) % 2)
    theirs = HDBSCAN(cluster_selection_method="leaf", copy=True).fit_predict(filled_scores(X))
    agree = np.isin(np.arange(200), sampler.sample_indices_) == (theirs >= 0)
    assert agree.mean() > 0.97  # the two break ties between equal distances differently


def test_ihdbscan_removes_at_most_its_share_of_a_class():
    X, y = make_blobs(200, centers=2, random_state=1)
    assert list(np.bincount(IHDBSCAN(epsilon=0).fit_resample(X, y)[1])) == [95, 95]


def gappy_table(seed, n=80):
    rng = np.random.default_rng(seed)
    base = rng.normal(size=n)
    whole = np.column_stack([50 + 10 * base, 20 * base, base > 0, rng.choice([3, 6, 7], n)])
    return whole, np.where(rng.random(whole.shape) < 0.15, np.nan, whole), (base > 0) * 1


@given(seeds)
def test_acmmvi_fills_every_gap_and_ignores_labels(seed):
    _, X, y = gappy_table(seed)
    filled = ACMMVI().fit_transform(X, y)
    assert np.isfinite(filled).all()
    np.testing.assert_array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    np.testing.assert_array_equal(filled, ACMMVI().fit_transform(X, y[::-1]))
    assert set(filled[:, 3]) <= {3, 6, 7}


def test_acmmvi_uses_neighbours_for_wide_columns_and_the_class_only_on_request():
    whole, X, y = gappy_table(0, 400)
    gaps = np.isnan(X)
    filled = ACMMVI().fit_transform(X)
    ours, by_mean = (np.abs(guess - whole)[gaps[:, 0], 0].mean() for guess in (filled, 50))
    assert ours < 0.7 * by_mean
    assert len(set(filled[gaps[:, 2], 2])) == 1
    np.testing.assert_array_equal(ACMMVI(by_class=True).fit_transform(X, y)[:, 2], y)


@given(seeds, st.integers(1, 60))
def test_cure_adasyn_balances_within_the_minoritys_range(seed, n_minority):
    X = gappy_table(seed, 160)[0]
    y = (np.arange(160) < n_minority) * 1
    new_X, new_y = CureAdasyn().fit_resample(X, y)
    assert np.sum(new_y == 1) == np.sum(new_y == 0)
    np.testing.assert_array_equal(new_X[:160], X)
    assert (new_X[160:] >= X[y == 1].min(axis=0) - 1e-9).all()
    assert (new_X[160:] <= X[y == 1].max(axis=0) + 1e-9).all()
    assert set(new_X[:, 3]) <= {3, 6, 7}


def test_cure_adasyn_adds_rows_where_the_majority_is_near():
    X, blob = make_blobs([30, 30, 300], centers=[[0, 0], [30, 30], [0.5, 0.5]], random_state=0)
    new = CureAdasyn().fit_resample(X, (blob < 2) * 1)[0][360:]
    assert np.abs(new).max() < 5


def test_cure_finds_blobs_and_shrinks_its_representatives():
    X, blob = make_blobs(90, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    centres, points = cure(X, 3, 0.5)
    for centre, representatives in zip(centres, points, strict=True):
        members = X[blob == blob[np.linalg.norm(X - centre, axis=1).argmin()]]
        np.testing.assert_allclose(centre, members.mean(axis=0))
        farthest = members[np.linalg.norm(members - centre, axis=1).argmax()]
        np.testing.assert_allclose(representatives[0], (farthest + centre) / 2)


def test_information_gain_of_the_label_is_its_entropy():
    y = np.arange(200) % 4 == 0
    noise = np.random.default_rng(0).normal(size=(200, 2))
    selector = InformationGainSelector().fit(np.column_stack([y, np.ones(200), noise]), y)
    assert selector.scores_[:2] == pytest.approx([0.811278, 0], abs=1e-6)
    assert list(selector.get_support()) == [True, False, True, True]


def test_categories_are_copied_or_interpolated():
    rng = np.random.default_rng(0)
    X, y = np.column_stack([rng.integers(2, size=90), rng.normal(size=90)]), np.arange(90) < 30
    copied, mixed = (
        CureAdasyn(copy_categories=copy).fit_resample(X, y)[0][90:, 0] for copy in (True, False)
    )
    assert set(copied) == {0, 1}
    assert ((mixed > 0) & (mixed < 1)).any()
