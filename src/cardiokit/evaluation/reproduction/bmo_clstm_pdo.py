"""The experiments of Halawani et al. (2024)."""

from collections.abc import Iterator, Sequence
from functools import partial

from cardiokit.core.cohort import Cohort
from cardiokit.core.options import DataOptions
from cardiokit.evaluation.metrics import TITLES
from cardiokit.evaluation.reproduction.experiments import (
    Case,
    Experiment,
    ExperimentRuns,
    Listing,
    Paper,
    class_figures,
    published,
)
from cardiokit.recipes.recipe import Budget, ByBudget

_ALL = Case("heart-1190", "heart-1190")
_NO_SLOPE = Case("heart-1190 without ST slope", "heart-1190", "", DataOptions(drop=("ST slope",)))
_EPOCHS, _BEST_EPOCHS = range(500, 3_001, 500), 2_500
_EPOCH_DIVISOR = ByBudget(50, 20, 1)
_STAND_INS = {
    "stacking": "SC",
    "tree": "J48",
    "mlp": "ANN",
    "bagging": "bagging",
    "pruned-tree": "REPTree",
    "svm": "SVM",
}
_NEVER = 1_000  # a patience that outlasts any training
_WHOLE = "BMO, ConvLSTM and PDO"
_CURVES = "Figures 6 and 7"
_BY_CLASS = ("precision", "sensitivity", "f1", "g_measure")
_experiment = partial(Experiment, case=_ALL, metric="balanced_accuracy", by_class=True)


def _others(divisor: int) -> Iterator[Experiment]:
    yield _experiment("Table 4", _WHOLE, case=_NO_SLOPE)
    untuned = {"tuner": "none"}
    yield _experiment("Table 4", "ConvLSTM", settings=untuned | {"selector": "none"})
    yield _experiment("Table 4", "BMO and ConvLSTM", settings=untuned)
    for n in _EPOCHS:
        settings = untuned | {"epochs": n // divisor, "patience": 0}
        yield _experiment("Table 2", f"{n} epochs", settings=settings)
    watched = untuned | {"epochs": _BEST_EPOCHS // divisor, "patience": _NEVER, "repeats": 1}
    yield _experiment(_CURVES, f"the best of up to {_BEST_EPOCHS} epochs", settings=watched)
    for name, theirs in _STAND_INS.items():
        settings = {"selector": "none", "classifier": name}
        yield _experiment("Table 3", f"{name}, for {theirs}", settings=settings)


def _class_rows(outcome: ExperimentRuns) -> Iterator[list[object]]:
    label, run = outcome.experiment.label, outcome.paper
    sides = [class_figures(each) for each in (run, run["all_rows"], outcome.patients)]
    for k, name in enumerate(run["classes"]):
        name = "disease" if name == run["positive"] else "normal"
        theirs = published("bmo-clstm-pdo", _ALL, f"{label}, {name}")
        for metric in _BY_CLASS:
            ours = (float(side[metric][k]) for side in sides)
            yield [label, name, TITLES[metric], theirs[metric], *ours]


def _extras(outcomes: Sequence[ExperimentRuns], cohort: Cohort) -> Iterator[Listing]:
    by_epochs = [each for each in outcomes if each.experiment.table == "Table 2"]
    sides = ("Published", "Paper's protocol (leaky)", "All rows scored", "New patients")
    rows = [row for outcome in by_epochs for row in _class_rows(outcome)]
    yield Listing("Table 2, by class", ("Experiment", "Class", "Metric", *sides), rows)
    (watched,) = (each for each in outcomes if each.experiment.table == _CURVES)
    epochs, *validation = watched.paper["validation_curve"]
    new_epochs, *new_patients = watched.patients["validation_curve"]
    for k, (figure, name) in enumerate([(7, "loss"), (6, "accuracy")]):
        curves = {
            "training": (epochs, validation[k + 2]),
            "all rows, as in the paper": (epochs, validation[k]),
            "validation, new patients": (new_epochs, new_patients[k]),
        }
        points = [(side, *xy) for side, curve in curves.items() for xy in zip(*curve, strict=True)]
        header = ("Rows", "Epoch", name.capitalize())
        yield Listing(f"Figure {figure}: {name} by epoch", header, points, is_plot=True)


def paper(budget: Budget) -> Paper:
    divisor = getattr(_EPOCH_DIVISOR, budget)
    return Paper(
        headline=[_experiment("Table 4", _WHOLE)],
        others=list(_others(divisor)),
        memorising={"selector": "none", "tuner": "none", "patience": 0, "epochs": 500},
        extras=_extras,
        notes=(
            "The paper states no split; 70/30 is used for its protocol. Its class recalls equal "
            "557 of 561 and 627 of 629, so all rows were scored. Its headline is the best of six "
            "lengths of training by that score.",
            "272 of the 1,190 rows are duplicates, and where the source hospitals recorded no ST "
            "slope, the filled-in value follows the label.",
            *([f"At this budget, Table 2's epochs are divided by {divisor}."] * (divisor > 1)),
        ),
        quoted={"ACVD-HBOMDL": 0.9939},
    )
