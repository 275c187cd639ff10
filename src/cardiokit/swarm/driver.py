"""The one loop that runs every optimiser: it owns the budget, the memo, failures and history."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cardiokit.core import progress
from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.core.parallel import map_tasks
from cardiokit.swarm.probing import probing
from cardiokit.swarm.registry import OPTIMIZERS
from cardiokit.swarm.run import Optimizer, Run
from cardiokit.swarm.spaces import Space, Subset

Scored = TypeVar("Scored")

#: Takes a batch of candidates; gives the cost of each, or the exception that it failed with.
Objective = Callable[[Any], Iterable[float | Exception]]

_FAILED = 1e300  # loses to any real cost, yet keeps the optimisers' arithmetic finite


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome of a search."""

    best: Any  # the first candidate to reach the least cost
    cost: float
    history: Floats  # the least cost after each evaluation; infinite until a candidate succeeds
    n_scored: int  # candidates that reached the objective; the memo answered the rest
    n_failed: int  # of those, how many raised or had no finite cost


def minimize(
    objective: Objective,
    space: Space,
    *,
    optimizer: str | Optimizer = "pso",
    population: int = 20,
    iterations: int = 30,
    published_rules: bool = False,
    seed: int | None = 0,
    memoise: bool = True,
    description: str = "Searching",
) -> Result:
    """Search `space` with exactly `population * iterations` evaluations, whatever the optimiser.

    A repeated candidate counts as an evaluation, but with `memoise` it is scored only once. A
    candidate that fails loses; if all do, the first cause is raised.
    """
    if not callable(optimizer) and optimizer not in OPTIMIZERS:
        raise unknown("optimizer", optimizer, OPTIMIZERS)
    check_count("population", population, least=2)
    check_count("iterations", iterations, least=1)
    run = Run(space.n_dims, population, np.random.default_rng(seed), published_rules)
    moves = (optimizer if callable(optimizer) else OPTIMIZERS[optimizer])(run)
    scores = _Scores(objective, space, memoise)
    if isinstance(space, Subset) and not published_rules:
        moves = probing(moves, run, space)
    costs = np.empty(population * iterations)
    used, least, most = 0, np.inf, -np.inf
    points = next(moves)
    with progress.task(description, len(costs)) as advance:
        while True:
            points = np.clip(points, 0, 1, out=points)[: len(costs) - used]
            batch = costs[used : used + len(points)] = scores.of(points)
            if batch.min() < least:
                run.best, least = points[batch.argmin()].copy(), batch.min()
            if batch.max() > most:
                run.worst, most = points[batch.argmax()].copy(), batch.max()
            used += len(points)
            advance(len(points))
            if used == len(costs):
                break
            run.spent = used / len(costs)
            points = moves.send(batch)
    if scores.first_cause is not None and scores.n_failed == scores.n_scored:
        raise scores.first_cause
    return Result(
        best=space.candidates(space.snap(run.best[None]))[0],
        cost=float(least),
        history=np.minimum.accumulate(np.where(costs < _FAILED, costs, np.inf)),
        n_scored=scores.n_scored,
        n_failed=scores.n_failed,
    )


def each(score: Callable[[Any], Scored]) -> Callable[[Any], list[Scored | Exception]]:
    """The objective that scores a batch one by one on this machine's threads, catching failures."""

    def attempt(candidate: Any) -> Scored | Exception:
        try:
            return score(candidate)
        except Exception as error:
            return error

    return lambda candidates: map_tasks(attempt, candidates, local=True)


def check_count(name: str, value: Any, least: int) -> None:
    """Refuse a setting that is not a whole number of at least `least`."""
    if not isinstance(value, Integral) or value < least:
        raise CardiokitError(f"{name} is {value!r}; give a whole number from {least} up.")


class _Scores:
    """The objective behind its memo."""

    def __init__(self, objective: Objective, space: Space, memoise: bool) -> None:
        self._objective, self._space = objective, space
        self._memo: dict[bytes, float] | None = {} if memoise else None
        self.n_scored = self.n_failed = 0
        self.first_cause: Exception | None = None

    def of(self, points: Floats) -> Floats:
        rows = self._space.snap(points)
        if self._memo is None:
            return np.array(self._score(rows))
        keys = [row.tobytes() for row in rows]
        if new := {key: index for index, key in enumerate(keys) if key not in self._memo}:
            self._memo.update(zip(new, self._score(rows[list(new.values())]), strict=True))
        return np.array([self._memo[key] for key in keys])

    def _score(self, rows: NDArray[Any]) -> list[float]:
        costs = [self._cost(outcome) for outcome in self._objective(self._space.candidates(rows))]
        if len(costs) != len(rows):
            raise CardiokitError(
                f"The objective gave {len(costs)} costs for {len(rows)} candidates. "
                "It must score a batch; wrap a function of one candidate in `each`."
            )
        self.n_scored += len(rows)
        return costs

    def _cost(self, outcome: float | Exception) -> float:
        if not isinstance(outcome, Exception):
            if abs(outcome) < _FAILED:
                return float(outcome)
            outcome = CardiokitError(
                f"Every candidate failed, the first with a cost of {outcome}. "
                "Check that the score is defined on these rows and classes."
            )
        self.n_failed += 1
        self.first_cause = self.first_cause or outcome
        return _FAILED
