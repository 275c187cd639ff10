"""The information gain filter."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import mutual_info_score

from cardiokit.core.arrays import Floats, Ints
from cardiokit.estimators.search.filter_base import Filter


class InformationGainSelector(Filter):
    """Keep the `share` of columns with the largest H(Y) - H(Y | X), in `n_bins` quantile bins.

    `scores_` holds the gains in bits.
    """

    def __init__(self, share: float = 0.75, n_bins: int = 5) -> None:
        self.share = share
        self.n_bins = n_bins

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        gains = [mutual_info_score(codes, self._bins(column)) for column in X.T]
        self.scores_ = np.array(gains) / np.log(2)
        self._keep_best(self.scores_, max(1, round(self.share * X.shape[1])))
        return self

    def _bins(self, column: Floats) -> Ints:
        levels, codes = np.unique(column, return_inverse=True)
        if len(levels) <= self.n_bins:
            return codes
        return np.searchsorted(np.quantile(column, np.arange(1, self.n_bins) / self.n_bins), column)
