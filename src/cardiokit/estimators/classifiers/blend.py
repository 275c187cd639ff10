"""A weighted mean of classifiers, with weights learnt out of fold."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.parallel import map_tasks
from cardiokit.estimators.base import AcceptsMissing, Classifier
from cardiokit.estimators.folds import Part, split_parts


def probabilities_over(classes: ArrayLike, classifier: Any, X: Floats) -> Floats:
    """`predict_proba` with a column for each of `classes`; zero for those it never met."""
    return spread_over(classes, classifier.classes_, classifier.predict_proba(X))


def spread_over(classes: ArrayLike, known: ArrayLike, probabilities: Floats) -> Floats:
    """Move the columns for the `known` classes to their places among all sorted `classes`."""
    spread = np.zeros((len(probabilities), len(np.asarray(classes))))
    spread[:, np.searchsorted(classes, known)] = probabilities
    return spread


class BlendClassifier(AcceptsMissing, Classifier):
    """Stacking with convex weights that minimise out-of-fold log loss (van der Laan et al., 2007).

    The weights start equal, and `prior_rows` says how many rows of evidence that start is worth.
    A member whose weight ends under 2% is left out. Missing cells are passed on to the members.
    """

    stored = ("members_", "weights_")

    def __init__(
        self,
        members: Sequence[Any],
        prior_rows: float = 10.0,
        cv: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.members = members
        self.prior_rows = prior_rows
        self.cv = cv
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        parts: Sequence[Part] | None = None,
    ) -> Self:
        X, codes = self._labelled_rows(X, y)
        labels, candidates = self.classes_[codes], self._candidates(*X.shape)
        if parts is None:
            parts = split_parts(X, labels, groups, self.cv, self.random_state)
            parts = [part for part in parts if len(np.unique(part.y_train)) > 1]

        def validate(pair: tuple[Part, Any]) -> Floats:
            part, member = pair
            fitted = clone(member).fit(part.X_train, part.y_train)
            return probabilities_over(self.classes_, fitted, part.X_valid)

        n = len(candidates)
        scored = map_tasks(validate, list(product(parts, candidates)), local=True)
        out_of_fold = [np.array(scored[k : k + n]) for k in range(0, len(scored), n)]
        weights = np.full(n, 1 / n)
        if parts:
            truth = np.searchsorted(self.classes_, np.concatenate([p.y_valid for p in parts]))
            weights = self._weights(np.concatenate(out_of_fold, axis=1), truth)
        kept = np.flatnonzero(weights >= 0.02)
        self.weights_ = weights[kept] / weights[kept].sum()
        self.out_of_fold_ = [np.tensordot(self.weights_, each[kept], 1) for each in out_of_fold]
        self.members_ = map_tasks(
            lambda k: clone(candidates[k]).fit(X, labels), kept.tolist(), local=True
        )
        return self

    def _candidates(self, n_rows: int, n_columns: int) -> Sequence[Any]:
        return self.members

    def _weights(self, probabilities: Floats, truth: Ints) -> Floats:
        """Expectation-maximisation for the mixture, under a Dirichlet prior."""
        likelihood = probabilities[:, np.arange(len(truth)), truth] + 1e-4
        weights = np.full(len(likelihood), 1 / len(likelihood))
        for _ in range(300):
            credit = weights * (likelihood @ (1 / (weights @ likelihood)))
            weights = (credit + self.prior_rows / len(weights)) / (len(truth) + self.prior_rows)
        return weights

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        each = [member.predict_proba(X) for member in self.members_]
        return np.tensordot(self.weights_, each, 1)
