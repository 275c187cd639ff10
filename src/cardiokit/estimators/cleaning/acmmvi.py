"""Class-centre imputation of missing values."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.metrics.pairwise import nan_euclidean_distances
from sklearn.utils import gen_batches

from cardiokit.core.arrays import Bools, Floats
from cardiokit.estimators.base import AcceptsMissing, Step
from cardiokit.estimators.classifiers.centres import small_clusters
from cardiokit.estimators.columns import category_columns, filled_scores, observed, scales

_N_NEIGHBORS, _MOST_DONORS = 5, 500


class ACMMVI(AcceptsMissing, OneToOneFeatureMixin, TransformerMixin, Step):
    """Adaptive class-centre missing value imputation (Sasirega and Krishnapriya, 2024).

    A column whose standard deviation is at most 1 is filled with the centre (the mean, or the mode
    of a category), or with the median if the row then lies further from the centre than rows do
    on average. Any other column takes the inverse-distance mean, or vote, of the five nearest
    donors that have it.

    Departures: all rows form one class, since a new patient's class is unknown; and the donors are
    centres of small clusters, so that a fitted imputer holds no patient's row.

    Parameters
    ----------
    by_class : bool
        Make `fit_transform` fill each class from its own rows, as published. That writes the
        label into the features: never score rows filled in this way.
    """

    stored = ("centre_", "medians_", "scales_", "radius_", "categories_", "donors_")
    cleans = True

    def __init__(self, by_class: bool = False, random_state: int | None = 0) -> None:
        self.by_class = by_class
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        X = self._training_rows(X)
        self.categories_ = category_columns(X)
        self.scales_, self.medians_ = scales(X), observed(np.nanmedian, X)
        everyone = np.zeros(len(X), dtype=int)
        self.centre_ = np.nan_to_num(_centres(X, everyone, self.categories_)[0])
        self.radius_ = float(np.nan_to_num(self._distances(X, self.centre_[None])).mean())
        cluster = small_clusters(
            filled_scores(X), min_size=3, max_centres=_MOST_DONORS, seed=self.random_state
        )
        self.donors_ = _centres(X, cluster, self.categories_)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        filled = self.fit(X).transform(X)
        if not self.by_class:
            return filled
        if y is None:
            raise ValueError("by_class needs the labels.")
        X, filled = self._new_rows(X), np.array(filled)
        for rows in (np.asarray(y) == label for label in np.unique(y)):
            own = np.asarray(clone(self).fit(X[rows]).transform(X[rows]))
            filled[rows] = np.where(np.isnan(X[rows]).all(axis=0), filled[rows], own)
        return filled

    def transform(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X).copy()
        gappy = np.flatnonzero(np.isnan(X).any(axis=1))
        for block in gen_batches(len(gappy), 2_000) if len(gappy) else ():
            X[gappy[block]] = self._fill(X[gappy[block]])
        return X

    def _fill(self, X: Floats) -> Floats:
        missing = np.isnan(X)
        far = self._distances(np.where(missing, self.centre_, X), self.centre_[None]) > self.radius_
        # The median of an even count of codes may lie between two of them.
        fill = np.where(far & ~self.categories_, self.medians_, self.centre_)
        distances = np.nan_to_num(self._distances(X, self.donors_), nan=1e9)
        for j in np.flatnonzero(missing.any(axis=0) & (self.scales_ > 1)):
            rows, donors = missing[:, j], np.flatnonzero(~np.isnan(self.donors_[:, j]))
            near = distances[np.ix_(rows, donors)]
            nearest = np.argsort(near, axis=1, kind="stable")[:, :_N_NEIGHBORS]
            weights = 1 / (np.take_along_axis(near, nearest, axis=1) + 1e-6)
            values = self.donors_[donors[nearest], j]
            if self.categories_[j]:
                votes = ((values[:, :, None] == values[:, None]) * weights[:, None]).sum(axis=2)
                fill[rows, j] = values[np.arange(len(values)), votes.argmax(axis=1)]
            else:
                fill[rows, j] = np.average(values, axis=1, weights=weights)
        return np.where(missing, fill, X)

    def _distances(self, X: Floats, others: Floats) -> Floats:
        """Over standardised columns that both rows have."""
        return nan_euclidean_distances(
            (X - self.centre_) / self.scales_, (others - self.centre_) / self.scales_
        )


def _centres(X: Floats, cluster: ArrayLike, categories: Bools) -> Floats:
    """Each cluster's mean or mode over observed cells; NaN where it has none."""
    cluster = np.asarray(cluster)
    centres = np.full((cluster.max() + 1, X.shape[1]), np.nan)
    for j, column in enumerate(X.T):
        seen = ~np.isnan(column)
        values, owner = column[seen], cluster[seen]
        counts = np.bincount(owner, minlength=len(centres))
        if categories[j] and seen.any():
            levels = np.unique(values)
            votes = [np.bincount(owner, values == level, len(centres)) for level in levels]
            typical = levels[np.argmax(votes, axis=0)]
        else:
            typical = np.bincount(owner, values, len(centres)) / np.maximum(counts, 1)
        centres[counts > 0, j] = typical[counts > 0]
    return centres
