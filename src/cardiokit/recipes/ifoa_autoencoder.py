"""Sinnoor and Janardhan (2023): EEMD features of a beat, Lévy fireflies and an autoencoder."""

from typing import Any

from cardiokit import estimators
from cardiokit.recipes.learners import (
    LEARNERS,
    class_cap,
    guarded,
    learner,
    standardised,
    swarm_selection,
)
from cardiokit.recipes.recipe import ByBudget, Leak, PaperProtocol, Plan, Recipe, Setting, Steps
from cardiokit.recipes.settings import CONFIRM, PATIENCE, search_settings


def _classifier(plan: Plan) -> Any:
    if plan["classifier"] != "autoencoder":
        return learner(plan["classifier"], plan)
    return estimators.AutoencoderClassifier(
        learning_rate=0.003,
        epochs=plan["epochs"],
        class_weight=None,
        pretraining_epochs=plan["pretraining_epochs"],
        linear_start=plan.kind == "table",
        **guarded(plan),
    )


def _steps(plan: Plan) -> Steps:
    classifier = _classifier(plan)
    return [
        *class_cap(plan["beats_per_class"], plan),
        *standardised(),
        *swarm_selection(plan, classifier),
        ("classify", classifier),
    ]


RECIPE = Recipe(
    name="ifoa-autoencoder",
    source="Sinnoor and Janardhan (2023)",
    summary="EEMD features of each beat, Lévy firefly selection and an autoencoder.",
    flow=(
        "multiscale local polynomial denoising",
        "ensemble empirical mode decomposition",
        "184 features",
        "Lévy firefly selection",
        "autoencoder with a softmax on its code",
    ),
    steps=_steps,
    settings={
        "trials": Setting(ByBudget(4, 16, 100), "Noisy copies of the signal in the EEMD."),
        "beats_per_class": Setting(
            ByBudget(5_000, 0, 0), "The most training beats of a class; 0 keeps all.", low=0
        ),
        **search_settings(
            "selector",
            "selects features",
            "levy-firefly",
            ByBudget(10, 10, 10),
            ByBudget(10, 30, 100),
        ),
        "classifier": Setting("autoencoder", "The last step.", ("autoencoder", *LEARNERS)),
        "pretraining_epochs": Setting(ByBudget(1, 1, 2), "Passes that learn to rebuild the rows."),
        "epochs": Setting(ByBudget(10, 30, 100), "The most passes that learn to classify."),
        **PATIENCE,
        **CONFIRM,
    },
    front_ends={"beats": "beat_modes"},
    tasks=("aami", "nine-beats"),
    paper=PaperProtocol(
        leaks=(
            Leak("rows", "one patient's beats fall on both sides of the split"),
            Leak("selection", "features are scaled and selected on all beats", "select"),
        ),
        folds=5,
    ),
)
