import numpy as np
from sklearn.decomposition import PCA

from cardiokit.estimators.reduction.pca import PrincipalComponents


def test_matches_scikit_learn_and_keeps_no_more_components_than_columns():
    X = np.random.default_rng(0).normal(3, [1, 2, 3, 4], (50, 4))
    np.testing.assert_allclose(PrincipalComponents(2).fit_transform(X), PCA(2).fit_transform(X))
    assert PrincipalComponents(25).fit_transform(X).shape == (50, 4)
