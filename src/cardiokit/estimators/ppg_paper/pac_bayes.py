"""The PAC-Bayes and KNN-PAC classifiers of Palanisamy and Rajaguru (2023)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize
from scipy.special import ndtr, rel_entr

from cardiokit.core.arrays import Bools, Floats
from cardiokit.estimators.base import Classifier
from cardiokit.estimators.classifiers.blend import probabilities_over
from cardiokit.estimators.classifiers.neighbors import NeighborsClassifier
from cardiokit.estimators.folds import Part, split_parts
from cardiokit.estimators.ppg_paper.one_against_rest import balanced_shares, memberships, normalised

BOUND_DELTA = 0.05
_OPTIONS = {"maxiter": 1_000, "ftol": 1e-4}


class PACBayesClassifier(Classifier):
    """Linear voters with prior N(0, I) and posterior N(w, I) (Germain and others, 2009).

    L-BFGS minimises Σ Φ(-y w·x / ‖x‖) + `gamma` ‖w‖² / 2, and a class's vote is Φ(w·x / ‖x‖).
    Departure: a class and the rest weigh the same, or a rare class would never get a vote.

    Attributes
    ----------
    risk_bound_ : ndarray of shape (n_voters,)
        With probability 0.95, the Gibbs risk on new rows is under this, if rows are independent.
        Segments of one patient are not.
    """

    stored = ("coef_", "risk_bound_")

    def __init__(self, gamma: float = 0.13) -> None:
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        members = memberships(codes, len(self.classes_))
        self.coef_ = _posterior_means(X, members, self.gamma)
        risks = ndtr(np.where(members, -1, 1) * _margins(X, self.coef_).T).mean(axis=1)
        complexity = (self.coef_**2).sum(axis=1) / 2 + np.log(2 * np.sqrt(len(X)) / BOUND_DELTA)
        self.risk_bound_ = np.array(list(map(_largest_risk, risks, complexity / len(X))))
        return self

    def margins(self, X: ArrayLike) -> Floats:
        """w·x / ‖x‖ for each row and voter. Two classes have one voter."""
        return _margins(self._new_rows(X), self.coef_)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return normalised(ndtr(self.margins(X)))


class KNNPACClassifier(Classifier):
    """A vote of the training rows whose out-of-fold PAC-Bayes margins are nearest."""

    stored = ("coef_", "neighbors_")
    holds_rows = True

    def __init__(
        self, n_neighbors: int = 15, gamma: float = 0.13, cv: int = 3, random_state: int | None = 0
    ) -> None:
        self.n_neighbors = n_neighbors
        self.gamma = gamma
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
        labels = self.classes_[codes]
        parts = parts or split_parts(X, labels, groups, self.cv, self.random_state)

        def voters(rows: Floats, labels: ArrayLike) -> Floats:
            members = memberships(np.searchsorted(self.classes_, labels), len(self.classes_))
            return _posterior_means(rows, members, self.gamma)

        margins = [_margins(part.X_valid, voters(part.X_train, part.y_train)) for part in parts]
        truth = np.searchsorted(self.classes_, np.concatenate([part.y_valid for part in parts]))
        self.neighbors_ = NeighborsClassifier(self.n_neighbors, random_state=self.random_state)
        self.neighbors_.fit(np.vstack(margins), truth)
        self.coef_ = voters(X, labels)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        margins = _margins(self._new_rows(X), self.coef_)
        return probabilities_over(np.arange(len(self.classes_)), self.neighbors_, margins)


def _directions(X: Floats) -> Floats:
    rows = np.column_stack([X, np.ones(len(X))])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _margins(X: Floats, means: Floats) -> Floats:
    return _directions(X) @ means.T


def _posterior_means(X: Floats, members: Bools, gamma: float) -> Floats:
    """All voters at once, in coordinates where the cost is about as steep in every direction."""
    directions = _directions(X)
    curvatures, axes = np.linalg.eigh(directions.T @ directions)
    basis = axes / np.sqrt(0.1 * np.abs(curvatures) + gamma)
    rows, penalty = directions @ basis, gamma * (basis**2).sum(axis=0)
    signs, weights = np.where(members, -1.0, 1.0), len(X) * balanced_shares(members)
    pulls = signs * weights / np.sqrt(2 * np.pi)

    def cost(flat: Floats) -> tuple[float, Floats]:
        point = flat.reshape(len(members), -1)
        margins = point @ rows.T
        value = np.vdot(weights, ndtr(signs * margins)) + (penalty * point**2).sum() / 2
        return value, ((pulls * np.exp(-0.5 * margins**2)) @ rows + penalty * point).ravel()

    start = np.zeros(len(members) * len(basis))
    best = minimize(cost, start, jac=True, method="L-BFGS-B", options=_OPTIONS).x
    return best.reshape(len(members), -1) @ basis.T


def _largest_risk(empirical: float, budget: float) -> float:
    """The largest risk R with kl(empirical ‖ R) within the budget (Maurer, 2004)."""

    def excess(risk: float) -> float:
        return rel_entr(empirical, risk) + rel_entr(1 - empirical, 1 - risk) - budget

    return 1.0 if excess(1 - 1e-12) <= 0 else brentq(excess, empirical, 1 - 1e-12)
