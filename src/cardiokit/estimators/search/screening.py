"""A quick filter for tables with far more columns than rows."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.estimators.base import AcceptsMissing
from cardiokit.estimators.columns import class_shares_of_variance, observed
from cardiokit.estimators.search.filter_base import Filter

_MOST_SDS = 3.0


class ColumnScreen(AcceptsMissing, Filter):
    """Keep the columns whose means differ most between the classes, with outliers pulled in.

    Parameters
    ----------
    n_columns : how many to keep. A missing cell counts as its column's mean.
    """

    def __init__(self, n_columns: int = 100) -> None:
        self.n_columns = n_columns

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        centred = np.nan_to_num(X - observed(np.nanmean, X))
        reach = _MOST_SDS * centred.std(axis=0)
        scores = class_shares_of_variance(np.clip(centred, -reach, reach), codes)
        self._keep_best(scores, self.n_columns)
        return self
