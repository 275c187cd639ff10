"""What the swarm selector and the swarm parameter search share."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from cardiokit.estimators.base import NeedsLabels, Step
from cardiokit.swarm.driver import Objective, minimize
from cardiokit.swarm.spaces import Space


class BaseSwarm(NeedsLabels, Step):
    """A step whose `fit` runs an optimiser over candidates for `estimator`."""

    estimator: Any
    optimizer: str
    population: int
    iterations: int
    published_rules: bool
    random_state: int | None

    def _search(self, objective: Objective, space: Space, description: str) -> Any:
        """Return the best candidate; set `best_cost_`, `history_` and `n_failed_`."""
        result = minimize(
            objective,
            space,
            optimizer=self.optimizer,
            population=self.population,
            iterations=self.iterations,
            published_rules=self.published_rules,
            seed=self.random_state,
            description=description,
        )
        self.best_cost_, self.history_ = result.cost, result.history
        self.n_failed_ = result.n_failed
        return result.best

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if isinstance(self.estimator, BaseEstimator):
            tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags
