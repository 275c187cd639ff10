"""A basis in which a penalised linear model becomes an additive one."""

from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import AcceptsMissing, Step
from cardiokit.estimators.columns import observed, scales

_FENCE = 3.0


class AdditiveBasis(AcceptsMissing, TransformerMixin, Step):
    """Each column's z-score, `n_ramps` ramps between its quantiles, and whether it is missing.

    Values beyond Tukey's outer fences are pulled in to them, so that a typing error has little
    leverage. Ramps rise by `ramp_height`: under an L2 penalty, that sets how freely the curve
    bends, and lets the few values of a coded column each take their own effect.
    """

    stored = ("fences_", "means_", "scales_", "gappy_", "ramp_columns_", "ramp_ends_")

    def __init__(self, n_ramps: int = 6, ramp_height: float = 1.0) -> None:
        self.n_ramps = n_ramps
        self.ramp_height = ramp_height

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        X = self._training_rows(X)
        ascending, counts = np.sort(X, axis=0), np.sum(~np.isnan(X), axis=0)
        shares = np.array([0, 0.01, 0.25, 0.75, 0.99, 1])[:, None]
        places = np.round(shares * np.maximum(counts - 1, 0)).astype(int)
        least, rare, low, high, top, most = np.nan_to_num(np.take_along_axis(ascending, places, 0))
        reach = np.where(high > low, _FENCE * (high - low), np.inf)
        self.fences_ = np.array(
            [np.clip(low - reach, least, rare), np.clip(high + reach, top, most)]
        )
        ramps = []
        for j in range(X.shape[1] if self.n_ramps > 1 else 0):
            knots = np.unique(seen := ascending[: counts[j], j])
            if len(knots) > self.n_ramps + 1:
                knots = np.unique(_at(seen, np.linspace(0.01, 0.99, self.n_ramps + 1)))
            if len(knots) > 2:
                ramps += [(j, a, b) for a, b in pairwise(knots)]
        table = np.reshape(ramps, (-1, 3))
        self.ramp_columns_, self.ramp_ends_ = table[:, 0].astype(int), table[:, 1:].T
        fenced = np.clip(X, *self.fences_)
        self.means_, self.scales_ = observed(np.nanmean, fenced), scales(fenced)
        self.gappy_ = np.flatnonzero(np.isnan(X).any(axis=0))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        missing = np.isnan(X)
        X = np.where(missing, self.means_, np.clip(X, *self.fences_))
        start, end = self.ramp_ends_
        ramps = np.clip((X[:, self.ramp_columns_] - start) / (end - start), 0, 1) - 0.5
        scores = (X - self.means_) / self.scales_
        return np.hstack([scores, self.ramp_height * ramps, missing[:, self.gappy_]])


def _at(ascending: Floats, shares: Floats) -> Floats:
    return ascending[np.round(shares * (len(ascending) - 1)).astype(int)]
