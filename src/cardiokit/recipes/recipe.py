"""What a recipe is made of."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from cardiokit.core.cohort import CohortKind
from cardiokit.core.errors import CardiokitError, unknown

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

Budget = Literal["quick", "standard", "paper"]
BUDGETS: tuple[Budget, ...] = get_args(Budget)
Steps = list[tuple[str, "BaseEstimator"]]

_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class ByBudget(NamedTuple):
    """A default that depends on the budget."""

    quick: Any
    standard: Any
    paper: Any


@dataclass(frozen=True)
class Setting:
    """Something `--set KEY=VALUE` can change. Values take the type of the default."""

    default: Any
    help: str
    choices: tuple[str, ...] = ()
    low: float = 1
    high: float = float("inf")

    def value(self, key: str, budget: Budget, given: object = None) -> Any:
        """The checked value that the user gave, else the budget's default."""
        default = self.default
        if isinstance(default, ByBudget):
            default = getattr(default, budget)
        if given is None:
            return default
        text = str(given).strip().casefold()
        if isinstance(default, bool | str):
            options = _SWITCH if isinstance(default, bool) else {c: c for c in self.choices}
            if text not in options:
                raise unknown(f"{key} value", given, options)
            return options[text]
        try:
            if self.low <= (number := type(default)(text)) <= self.high:
                return number
        except ValueError:
            pass
        noun = "a whole number" if isinstance(default, int) else "a number"
        upper = f"to {self.high:g}" if self.high < float("inf") else "up"
        raise CardiokitError(f"{key} is '{given}'; give {noun} from {self.low:g} {upper}.")


@dataclass(frozen=True)
class Plan:
    """All that fixes one run of a recipe. Index it for a setting."""

    settings: Mapping[str, Any]
    kind: CohortKind
    budget: Budget = "standard"
    seed: int = 0
    leaks: frozenset[str] = frozenset()  # names of the paper's leaks that are switched on

    def __getitem__(self, key: str) -> Any:
        return self.settings[key]


@dataclass(frozen=True)
class Leak:
    """One way in which a paper lets test rows reach training.

    With `through`, the steps up to that one are fitted on all rows before the split; with
    `rewrites`, the rows that they remove, fill and add then replace the data. The names `rows`
    (the split ignores patients), `tuning` (all rows tell the settings and when to stop) and
    `all-rows` (training rows are scored too) are built in.
    """

    name: str
    description: str
    through: str | None = None
    rewrites: bool = False


#: No paper admits to this one. It shows what would reach a figure that their protocol does not.
SAME_ROWS = Leak("same-rows", "the model is fitted closely to all rows, and scored on the same")


@dataclass(frozen=True)
class PaperProtocol:
    """The leaks in the order they are switched on, and the split: `folds`, or one `test_share`."""

    leaks: tuple[Leak, ...] = (Leak("rows", "one patient's rows fall on both sides"),)
    folds: int = 5
    test_share: float | None = None


@dataclass(frozen=True)
class Recipe:
    """A front end plus learners.

    `steps` gets rows that may hold NaN, and ends with a classifier. It imports estimators when
    called, so that listing recipes stays quick. On a kind of data missing from `front_ends`, that
    kind's default front end is used.
    """

    name: str
    summary: str
    flow: tuple[str, ...]  # the steps in words
    steps: Callable[[Plan], Steps]
    settings: Mapping[str, Setting] = field(default_factory=dict)
    front_ends: Mapping[CohortKind, str | Callable[[Plan], str]] = field(default_factory=dict)
    tasks: tuple[str, ...] = ()  # its own labellings, the first that a dataset has being used
    paper: PaperProtocol = PaperProtocol()
    source: str = ""  # the paper, by author and year
