"""Halawani et al. (2024): barnacle selection and a ConvLSTM tuned by prairie dogs."""

from typing import Any

from cardiokit import estimators
from cardiokit.recipes.learners import (
    LEARNERS,
    guarded,
    learner,
    standardised,
    swarm_selection,
    tuned,
)
from cardiokit.recipes.recipe import ByBudget, Leak, PaperProtocol, Plan, Recipe, Setting, Steps
from cardiokit.recipes.settings import CONFIRM, PATIENCE, search_settings

_EPOCHS = ByBudget((10, 40), (20, 150), (40, 200))


def _steps(plan: Plan) -> Steps:
    if plan["classifier"] != "conv-lstm":
        classifier = learner(plan["classifier"], plan)
        return [*standardised(), *swarm_selection(plan, classifier), ("classify", classifier)]
    space: dict[str, Any] = {"learning_rate": (1e-4, 1e-1, "log"), "batch_size": [16, 32, 64, 128]}
    if not plan["epochs"]:
        space["epochs"] = getattr(_EPOCHS, plan.budget)
    network = estimators.ConvLSTMClassifier(
        learning_rate=0.01,
        batch_size=64,
        epochs=plan["epochs"] or space["epochs"][1],
        whole_row=True,
        linear_start=True,
        **guarded(plan),
    )
    classify = ("classify", tuned(network, space, plan))
    return [*standardised(), *swarm_selection(plan, network), classify]


RECIPE = Recipe(
    name="bmo-clstm-pdo",
    source="Halawani et al. (2024)",
    summary="Barnacles mating feature selection, and a ConvLSTM tuned by prairie dogs.",
    flow=(
        "median filling and z-scores",
        "barnacles mating selection",
        "ConvLSTM tuned by prairie dog optimisation",
    ),
    steps=_steps,
    settings={
        **search_settings(
            "selector", "selects features", "barnacles", ByBudget(10, 20, 30), ByBudget(10, 30, 100)
        ),
        **search_settings(
            "tuner", "tunes the ConvLSTM", "prairie-dog", ByBudget(3, 5, 10), ByBudget(2, 3, 3)
        ),
        "classifier": Setting("conv-lstm", "The last step.", ("conv-lstm", *LEARNERS)),
        "epochs": Setting(0, "The most passes over the rows; 0 lets the tuner choose.", low=0),
        **PATIENCE,
        **CONFIRM,
    },
    paper=PaperProtocol(
        leaks=(
            Leak("rows", "duplicate rows fall on both sides of the split"),
            Leak("selection", "features are scaled and selected on all rows", "select"),
            Leak("tuning", "the length and rate of training are chosen by the score on all rows"),
            Leak("all-rows", "training rows are scored too"),
        ),
        test_share=0.3,
    ),
)
