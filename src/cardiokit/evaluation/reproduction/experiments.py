"""How a paper's experiments are described."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cardiokit.core.cohort import Cohort
from cardiokit.core.options import DataOptions

#: A finished run: `Result.to_dict()`, plus its seconds and its bootstrap draws of accuracy.
Run = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """A catalogue dataset, or one `file` of it, and how it is read."""

    name: str
    dataset: str
    file: str = ""
    options: DataOptions = field(default_factory=DataOptions)


@dataclass(frozen=True, eq=False)
class Experiment:
    """One row of a paper's table. `published` is a fraction, where the paper gives a figure."""

    table: str
    label: str
    case: Case
    settings: Mapping[str, object] = field(default_factory=dict)
    published: float | None = None
    metric: str = "accuracy"


class ExperimentRuns(NamedTuple):
    """An experiment under the paper's protocol and on new patients, and a baseline on those."""

    experiment: Experiment
    paper: Run
    patients: Run
    baseline: Run

    def figures(self) -> list[float | None]:
        """The published figure, then the three runs'."""
        runs = (self.paper, self.patients, self.baseline)
        return [self.experiment.published, *(value(run, self.experiment.metric) for run in runs)]


class Listing(NamedTuple):
    """A further table or, if `is_plot`, curves as rows of (name, x, y)."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    is_plot: bool = False


@dataclass(frozen=True)
class Paper:
    """`headline` experiments also get their leaks switched on in turn, and full reports.

    `quoted` holds accuracies that the paper takes from other publications, which are not rerun.
    `extras` makes further tables from all the outcomes and the first headline's cohort.
    """

    headline: Sequence[Experiment]
    others: Sequence[Experiment]
    notes: Sequence[str]
    quoted: Mapping[str, float] = field(default_factory=dict)
    extras: Callable[[Sequence[ExperimentRuns], Cohort], Sequence[Listing]] = (
        lambda outcomes, cohort: ()
    )


def value(run: Run, metric: str) -> float | None:
    """One of a run's metrics."""
    return run["metrics"][metric]["value"]
