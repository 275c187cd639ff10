import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel, sigmoid_kernel
from sklearn.preprocessing import scale

from cardiokit.core.errors import CardiokitError
from cardiokit.estimators.reduction.kernel_pca import MultipleKernelPCA

X, NEW = np.split(np.random.default_rng(0).normal(size=(390, 6)), [90])


def assert_equal_up_to_sign(ours, theirs):
    assert ours * np.sign((ours * theirs).sum(axis=0)) == pytest.approx(theirs, abs=1e-8)


def test_the_rbf_kernel_alone_is_rbf_kernel_pca():
    ours = MultipleKernelPCA(5, weights=(0, 0, 1), keep_rows=True).fit(X)
    theirs = KernelPCA(5, kernel="rbf").fit(X)
    assert_equal_up_to_sign(ours.transform(NEW), theirs.transform(NEW))
    assert ours.eigenvalues_ == pytest.approx(theirs.eigenvalues_)


def test_the_blend_is_the_mean_of_three_kernels_with_unit_mean_diagonal():
    kernels = [
        lambda rows: polynomial_kernel(rows, X, degree=3, coef0=0),
        lambda rows: sigmoid_kernel(rows, X, coef0=0),
        lambda rows: rbf_kernel(rows, X),
    ]

    def blend(rows):
        return np.mean([kernel(rows) / kernel(X).diagonal().mean() for kernel in kernels], axis=0)

    theirs = KernelPCA(5, kernel="precomputed").fit(blend(X)).transform(blend(NEW))
    assert_equal_up_to_sign(MultipleKernelPCA(5, keep_rows=True).fit(X).transform(NEW), theirs)


def test_components_past_the_last_positive_eigenvalue_are_zero():
    pca = MultipleKernelPCA(100, weights=(0, 1, 0), keep_rows=True).fit(X)
    positive = pca.eigenvalues_ > 0
    assert 6 <= positive.sum() < 80
    assert (pca.transform(NEW).any(axis=0) == positive).all()


def test_by_default_no_row_is_kept():
    pca = MultipleKernelPCA().fit(np.vstack([X, X, X]))
    assert not pca.holds_rows
    assert cdist(pca.basis_, X).min() > 0.1
    assert MultipleKernelPCA(keep_rows=True).holds_rows


def test_centres_give_nearly_the_components_of_the_rows():
    rows = scale(make_blobs(600, 8, centers=4, random_state=0)[0])
    ours, exact = (MultipleKernelPCA(3, keep_rows=k).fit_transform(rows) for k in (False, True))
    assert np.abs(np.corrcoef(ours.T, exact.T).diagonal(3)).min() > 0.99


@pytest.mark.parametrize("keep_rows", [False, True])
def test_max_rows_bounds_the_basis(keep_rows):
    assert len(MultipleKernelPCA(keep_rows=keep_rows, max_rows=20).fit(X).basis_) == 20


@pytest.mark.parametrize(
    ("parameters", "rows", "message"),
    [
        ({"weights": (1, 1)}, X, "three shares"),
        ({"weights": (0, 0, 0)}, X, "three shares"),
        ({"n_components": 0}, X, "n_components is 0"),
        ({}, X[:5], "6 or more distinct rows"),
    ],
)
def test_bad_input_is_refused(parameters, rows, message):
    with pytest.raises(CardiokitError, match=message):
        MultipleKernelPCA(**parameters).fit(rows)
