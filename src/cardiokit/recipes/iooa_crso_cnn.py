"""Sasirega and Krishnapriya (2024): cleaning, owl selection and a CNN tuned by rats."""

from typing import Any

from cardiokit import estimators
from cardiokit.recipes.learners import guarded, swarm_selection, tuned
from cardiokit.recipes.recipe import ByBudget, Leak, PaperProtocol, Plan, Recipe, Setting, Steps
from cardiokit.recipes.settings import CONFIRM, PATIENCE, search_settings

_RATE_AND_DROPOUT: dict[str, Any] = {"learning_rate": (1e-4, 1e-2, "log"), "dropout": (0.0, 0.5)}
_ARCHITECTURE = {
    "activation": ["relu", "tanh", "sigmoid"],
    "pooling": ["average", "max", "stochastic", "sum"],
    "filters": (8, 64),
    "dense_width": (32, 278),
}


def _steps(plan: Plan) -> Steps:
    seed = plan.seed
    steps: Steps = [
        ("outliers", estimators.IHDBSCAN(max_share=0.02, random_state=seed)),
        ("impute", estimators.ACMMVI("class-wise-filling" in plan.leaks, random_state=seed)),
        ("scale", estimators.Standardiser()),
        ("balance", estimators.CureAdasyn(random_state=seed, copy_categories=False)),
    ]
    network = estimators.CNNClassifier(
        learning_rate=plan["learning_rate"],
        activation=plan["activation"],
        pooling="average",
        epochs=plan["epochs"],
        batch_size=64,
        vote=plan["vote"],
        embed=True,
        linear_start=True,
        **guarded(plan),
    )
    steps += swarm_selection(plan, network, estimators.InformationGainSelector())
    space = _RATE_AND_DROPOUT | ({} if plan.budget == "quick" else _ARCHITECTURE)
    return [*steps, ("classify", tuned(network, space, plan))]


RECIPE = Recipe(
    name="iooa-crso-cnn",
    source="Sasirega and Krishnapriya (2024)",
    summary="Cleaned and balanced rows, owl feature selection, and a CNN tuned by a rat swarm.",
    flow=(
        "IHDBSCAN outlier removal",
        "ACMMVI imputation",
        "CURE-ADASYN balancing",
        "information gain filter",
        "improved owl selection",
        "CNN tuned by the chaotic rat swarm",
    ),
    steps=_steps,
    settings={
        **search_settings(
            "selector",
            "selects features; none also skips the filter",
            "improved-owl",
            ByBudget(10, 20, 20),
            ByBudget(10, 30, 100),
        ),
        **search_settings(
            "tuner", "tunes the CNN", "chaotic-rat-swarm", ByBudget(3, 5, 10), ByBudget(2, 3, 4)
        ),
        "epochs": Setting(ByBudget(30, 150, 200), "The most passes over the training rows."),
        "learning_rate": Setting(2e-4, "Of the untuned CNN.", low=1e-6, high=1),
        "activation": Setting("tanh", "Of the untuned CNN.", ("relu", "tanh", "sigmoid")),
        "vote": Setting(ByBudget(False, False, True), "End with a 5-NN vote in the last layer."),
        **PATIENCE,
        **CONFIRM,
    },
    paper=PaperProtocol(
        leaks=(
            Leak("rows", "rows are split without regard to patients"),
            Leak(
                "class-wise-filling",
                "missing cells are filled from the row's class",
                "impute",
                rewrites=True,
            ),
            Leak(
                "oversampling", "synthetic rows are made before the split", "balance", rewrites=True
            ),
            Leak("selection", "features are selected on all rows", "select"),
        ),
        test_share=0.2,
    ),
)
