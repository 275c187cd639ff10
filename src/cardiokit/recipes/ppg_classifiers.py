"""Palanisamy and Rajaguru (2023): five reducers by twelve classifiers on segments of PPG."""

from typing import Any

from cardiokit import estimators
from cardiokit.recipes.learners import standardised
from cardiokit.recipes.recipe import ByBudget, Leak, PaperProtocol, Plan, Recipe, Setting, Steps

#: The reducers that learn nothing. Chosen alone, one runs in the front end and not in each fold.
LABEL_FREE = ("hilbert", "regression")
_SWARMS = {"abc-pso": "ABCPSOReducer", "cuckoo": "CuckooReducer", "dragonfly": "DragonflyReducer"}
_N_STATISTICS = 3  # of each position in an epoch's segments
REDUCERS = (*LABEL_FREE, *_SWARMS)
CLASSIFIERS = {
    "pca": "PCAClassifier",
    "em": "EMClassifier",
    "logistic": "LogisticClassifier",
    "gmm": "GMMClassifier",
    "bayesian-lda": "BayesianLDAClassifier",
    "firefly": "FireflyClassifier",
    "harmony": "HarmonyClassifier",
    "dfa": "DFAClassifier",
    "pac-bayes": "PACBayesClassifier",
    "knn-pac": "KNNPACClassifier",
    "sdc": "SoftmaxDiscriminantClassifier",
    "detrend-sdc": "DetrendSDCClassifier",
}


def views(plan: Plan) -> tuple[str | None, ...]:
    """The reducers whose columns an epoch needs; None stands for the segments as they are."""
    name = plan["reducer"]
    return (*LABEL_FREE, None) if name == "all" else (name if name in LABEL_FREE else None,)


def reducer(name: str, plan: Plan) -> Any:
    """One of `REDUCERS`, unfitted; None if the front end has done its work."""
    if name in _SWARMS:
        size = plan["reducer_population"], plan["reducer_iterations"]
        blocks = _N_STATISTICS if _by_epoch(plan) else 1
        return getattr(estimators, _SWARMS[name])(*size, random_state=plan.seed, n_blocks=blocks)
    if plan.kind == "ppg" and (_by_epoch(plan) or plan["reducer"] == name):
        return None
    if name == "hilbert":
        return estimators.HilbertReducer()
    return estimators.RegressionReducer(plan["segment_s"])


def _by_epoch(plan: Plan) -> bool:
    return plan.kind == "ppg" and plan["epoch_s"] > 0


def _own_columns(name: str, plan: Plan) -> list[Any]:
    """The step that takes a reducer's columns from an epoch's row, if that holds the others'."""
    if not (_by_epoch(plan) and plan["reducer"] == "all"):
        return []
    from cardiokit.features.papers.pulse_segments import SEGMENT_RATE_HZ
    from cardiokit.features.papers.reductions import halved

    width = _N_STATISTICS * halved(round(plan["segment_s"] * SEGMENT_RATE_HZ))
    if name in _SWARMS:
        return [estimators.ColumnRange(len(LABEL_FREE) * width)]
    return [estimators.ColumnRange(start := LABEL_FREE.index(name) * width, start + width)]


def _classifier(name: str, plan: Plan) -> Any:
    classifier = getattr(estimators, CLASSIFIERS[name])()
    wanted = {
        "random_state": plan.seed,
        "evaluations": plan["evaluations"],
        "published_rules": plan.budget == "paper",
    }
    return classifier.set_params(**{k: wanted[k] for k in wanted.keys() & classifier.get_params()})


def _steps(plan: Plan) -> Steps:
    name = plan["reducer"]
    steps = [] if plan.kind == "ppg" else standardised()
    reducers = {
        each: [*_own_columns(each, plan), *filter(None, [reducer(each, plan)])]
        for each in REDUCERS
        if name in (each, "all")
    }
    if "reduction" in plan.leaks and name in _SWARMS:
        steps = [*(steps or standardised()[:1]), ("reduce", reducers[name].pop())]
    classifiers = {
        each: _classifier(each, plan) for each in CLASSIFIERS if plan["classifier"] in (each, "all")
    }
    grid = estimators.PairGridClassifier(
        reducers, classifiers, plan["max_rows"], random_state=plan.seed
    )
    return [*steps, ("classify", grid)]


RECIPE = Recipe(
    name="ppg-classifiers",
    source="Palanisamy and Rajaguru (2023)",
    summary="One-second PPG segments, one of five reducers and one of twelve classifiers.",
    flow=(
        "ICA denoising",
        "segments of 200 samples",
        "reduction to 100 values, by default the Hilbert envelope",
        "their mean and variation over each epoch",
        "a classifier, by default fitted by harmony search",
    ),
    steps=_steps,
    settings={
        "reducer": Setting("hilbert", "What halves a segment.", (*REDUCERS, "all")),
        "classifier": Setting("harmony", "What classifies an epoch.", (*CLASSIFIERS, "all")),
        "reducer_population": Setting(ByBudget(10, 20, 30), "Members of a reducer's swarm.", low=2),
        "reducer_iterations": Setting(ByBudget(10, 30, 100), "Iterations of a reducer's swarm."),
        "max_rows": Setting(ByBudget(4_000, 12_000, 30_000), "Rows that a fit sees.", low=100),
        "segment_s": Setting(1.0, "Length of a segment.", low=0.25, high=60),
        "epoch_s": Setting(30.0, "Length of an epoch; 0 classifies each segment alone.", low=0),
        "evaluations": Setting(
            ByBudget(1_000, 4_000, 20_000), "Of the firefly or harmony classifier.", low=20
        ),
        "aligned": Setting(True, "Time the segments by the pulses."),
        "ica": Setting(True, "Denoise by independent component analysis."),
    },
    front_ends={"ppg": lambda plan: "pulse_epochs" if _by_epoch(plan) else "pulse_segments"},
    paper=PaperProtocol(
        leaks=(
            Leak("rows", "one patient's epochs fall on both sides of the split"),
            Leak("reduction", "a swarm reducer chooses its positions on all epochs", "reduce"),
        ),
        folds=10,
    ),
)
