"""The firefly and harmony search classifiers of Palanisamy and Rajaguru (2023)."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier
from cardiokit.estimators.ppg_paper.one_against_rest import balanced_shares, memberships, normalised
from cardiokit.swarm.driver import Result, minimize
from cardiokit.swarm.firefly import steady_firefly
from cardiokit.swarm.run import Optimizer
from cardiokit.swarm.spaces import Box

LOW_TARGET, HIGH_TARGET = 0.1, 0.85
_LARGEST_WEIGHT = 3.0


class BaseSwarmClassifier(Classifier):
    """A sigmoid unit per class on whitened principal components, fitted by an optimiser.

    The paper gives the targets, 0.85 for the class and 0.1 for the rest, and no model. The cost is
    the class-balanced squared error, and `history_` is its mean over the classes.
    """

    stored = ("coef_", "intercept_")
    optimizer: ClassVar[str]

    def __init__(
        self,
        n_components: int = 10,
        population: int = 20,
        evaluations: int = 1_000,
        random_state: int | None = 0,
        published_rules: bool = False,
    ) -> None:
        self.n_components = n_components
        self.population = population
        self.evaluations = evaluations
        self.random_state = random_state
        self.published_rules = published_rules

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        centred = X - X.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(X))
        kept = np.flatnonzero(variances > 1e-10 * abs(variances[-1]))[::-1][: self.n_components]
        whitening = axes[:, kept] / np.sqrt(variances[kept])
        inputs = np.vstack([(centred @ whitening).T, np.ones(len(X))], dtype=np.float32)
        members = memberships(codes, len(self.classes_))
        targets = np.where(members, HIGH_TARGET, LOW_TARGET)
        results = [
            self._fit_unit(inputs, *unit)
            for unit in zip(targets, balanced_shares(members), strict=True)
        ]
        weights = np.array([result.best for result in results])
        self.coef_ = weights[:, :-1] @ whitening.T
        self.intercept_ = weights[:, -1] - self.coef_ @ X.mean(axis=0)
        self.history_ = np.mean([result.history for result in results], axis=0)
        self.n_failed_ = sum(result.n_failed for result in results)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        outputs = expit(self._new_rows(X) @ self.coef_.T + self.intercept_)
        return normalised(np.clip((outputs - LOW_TARGET) / (HIGH_TARGET - LOW_TARGET), 0, 1))

    def _optimizer(self) -> str | Optimizer:
        return self.optimizer

    def _fit_unit(self, inputs: Floats, targets: Floats, shares: Floats) -> Result:
        # sigmoid(u) = (1 + tanh(u / 2)) / 2, and NumPy's tanh is several times the faster.
        wanted, weights = (2 * targets - 1).astype(np.float32), (shares / 4).astype(np.float32)

        def errors(units: Floats) -> Floats:
            misses = np.tanh((units / 2).astype(np.float32) @ inputs)
            misses -= wanted
            return (np.square(misses, out=misses) @ weights).astype(np.float64)

        return minimize(
            errors,
            Box(-_LARGEST_WEIGHT, np.full(len(inputs), _LARGEST_WEIGHT)),
            optimizer=self._optimizer(),
            population=self.population,
            iterations=self.evaluations // self.population,
            seed=self.random_state,
            published_rules=self.published_rules,
            memoise=False,
            description=f"Fitting by {self.optimizer} search",
        )


class FireflyClassifier(BaseSwarmClassifier):
    """Sigmoid units fitted by the firefly algorithm (Yang, 2009).

    With `published_rules`, the attraction is the paper's 0.65 and the noise a steady 0.1 of each
    weight's bound. Otherwise they are those of `swarm.firefly`, whose noise dies down.
    """

    optimizer = "firefly"

    def _optimizer(self) -> str | Optimizer:
        return steady_firefly if self.published_rules else self.optimizer


class HarmonyClassifier(BaseSwarmClassifier):
    """Sigmoid units fitted by harmony search (Geem and others, 2001).

    Departure: the step falls from 0.1 to the paper's 0.004.
    """

    optimizer = "harmony"
