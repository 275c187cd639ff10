"""What a point of the unit cube stands for: a subset, k positions, parameters or a box's point."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.errors import CardiokitError


class Space(ABC):
    """The candidates of a search."""

    def __init__(self, n_dims: int) -> None:
        if n_dims < 1:
            raise CardiokitError("The search space is empty; give it something to vary.")
        self.n_dims = n_dims

    @abstractmethod
    def snap(self, points: Floats) -> NDArray[Any]:
        """A row for each point. Points that mean the same candidate get equal rows."""

    def candidates(self, rows: NDArray[Any]) -> Any:
        """The snapped rows as the objective takes them."""
        return rows


class Subset(Space):
    """Boolean masks, never empty: the coordinates above their bar, or else the nearest to it.

    The bars give a random point the `chances` of holding each member.
    """

    def __init__(self, n_dims: int, chances: ArrayLike = 0.5) -> None:
        super().__init__(n_dims)
        self._bars = np.broadcast_to(np.subtract(1, chances), n_dims)

    def snap(self, points: Floats) -> Bools:
        masks = points > self._bars
        masks[np.arange(len(points)), (points - self._bars).argmax(axis=1)] = True
        return masks

    def mirrored(self, values: Floats, dims: Ints) -> Floats:
        """The `values` of those coordinates, moved as far to the other side of their bars."""
        bar = self._bars[dims]
        return np.where(values > bar, (1 - values) * bar / (1 - bar), 1 - values * (1 - bar) / bar)


class TopK(Space):
    """The ascending positions of the `k` largest coordinates."""

    def __init__(self, n_dims: int, k: int) -> None:
        super().__init__(n_dims)
        if not 1 <= k <= n_dims:
            raise CardiokitError(f"Cannot keep {k} of {n_dims} positions; keep 1 to {n_dims}.")
        self.k = k

    def snap(self, points: Floats) -> Ints:
        return np.sort(np.argsort(-points, axis=1, kind="stable")[:, : self.k], axis=1)


class Box(Space):
    """Real vectors between `low` and `high`, at least one of which is a vector."""

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self.low, self.high = np.broadcast_arrays(np.ravel(low), np.ravel(high))
        super().__init__(len(self.low))
        if not (np.isfinite([self.low, self.high]).all() and (self.low <= self.high).all()):
            raise CardiokitError("A box needs finite bounds, each low one at most the high one.")

    def snap(self, points: Floats) -> Floats:
        return (1 - points) * self.low + points * self.high


class Hyperparameters(Space):
    """Dicts of parameters.

    Each value of `ranges` is a list of choices, `(low, high)` or `(low, high, "log")`. A range
    includes both ends, and holds whole numbers if both ends are integers.
    """

    def __init__(self, ranges: Mapping[str, Any]) -> None:
        if not isinstance(ranges, Mapping):
            raise CardiokitError(f"The space is {ranges!r}; give a dict of ranges by parameter.")
        super().__init__(len(ranges))
        self._axes = {name: _Axis.of(name, given) for name, given in ranges.items()}

    def snap(self, points: Floats) -> Floats:
        axes = zip(self._axes.values(), points.T, strict=True)
        return np.column_stack([axis.snap(shares) for axis, shares in axes])

    def candidates(self, rows: Floats) -> list[dict[str, Any]]:
        axes = self._axes.items()
        return [
            {name: axis.value(number) for (name, axis), number in zip(axes, row, strict=True)}
            for row in rows
        ]


class _Axis(NamedTuple):
    low: float
    high: float
    whole: bool
    log: bool = False
    choices: list[Any] | None = None

    @classmethod
    def of(cls, name: str, given: Any) -> "_Axis":
        match given:
            case list() if given:
                return cls(0, len(given) - 1, whole=True, choices=given)
            case tuple((low, high, *scale)) if (
                scale in ([], ["log"])
                and all(isinstance(end, Real) for end in (low, high))
                and (0 if scale else -np.inf) < low <= high < np.inf
            ):
                whole = all(isinstance(end, Integral) for end in (low, high))
                return cls(low, high, whole, log=bool(scale))
        raise CardiokitError(
            f"The range of {name} is {given!r}. Give a list of choices, a tuple (low, high), "
            "or (low, high, 'log') with low above zero."
        )

    def snap(self, shares: Floats) -> Floats:
        low, high = self.low, self.high + self.whole  # so that the top number gets its full share
        if self.log:
            numbers = low ** (1 - shares) * high**shares
        else:
            numbers = low * (1 - shares) + high * shares
        return np.clip(np.floor(numbers) if self.whole else numbers, self.low, self.high)

    def value(self, number: float) -> Any:
        if self.choices:
            return self.choices[int(number)]
        return int(number) if self.whole else float(number)
