"""The settings that every recipe has, and turning `--set` into plans."""

from collections.abc import Mapping, Sequence
from typing import Any

from cardiokit.core.cohort import CohortKind
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.recipes.recipe import BUDGETS, Budget, ByBudget, Plan, Recipe, Setting
from cardiokit.swarm.registry import OPTIMIZERS

SHARED = {
    "folds": Setting(0, "Outer folds; 0 is 5, or the paper's split under its protocol.", low=0),
    "test_share": Setting(0.0, "Hold out this share once instead of folds.", low=0, high=0.9),
    "repeats": Setting(0, "Repeats of the split; 0 takes more for small cohorts.", low=0),
    "inner_folds": Setting(3, "Folds of the training patients, to search and calibrate.", low=2),
    "decision": Setting(
        "likeliest",
        "Predict the likeliest class, or the one most raised above its prevalence.",
        ("likeliest", "balanced"),
    ),
    "sensitivity": Setting(
        0.0, "Set the threshold for this sensitivity, in the training folds.", low=0, high=1
    ),
}
PATIENCE = {
    "patience": Setting(
        ByBudget(2, 2, 3), "Checks without gain that stop training; 0 runs every epoch.", low=0
    )
}
CONFIRM = {"confirm": Setting(True, "Use a search's result only if it clearly wins on others.")}


def search_settings(
    key: str, job: str, optimizer: str, population: ByBudget, iterations: ByBudget
) -> dict[str, Setting]:
    """Settings for one search: `key` names its optimiser, or none."""
    return {
        key: Setting(optimizer, f"The optimiser that {job}.", (*OPTIMIZERS, "none")),
        f"{key}_population": Setting(population, f"Members of the {key}'s swarm.", low=2),
        f"{key}_iterations": Setting(iterations, f"Iterations of the {key}."),
    }


def search_options(plan: Plan, key: str) -> dict[str, Any]:
    """The estimator parameters for a search made by `search_settings`."""
    return {
        "optimizer": plan[key],
        "population": plan[f"{key}_population"],
        "iterations": plan[f"{key}_iterations"],
        "published_rules": plan.budget == "paper",
        "random_state": plan.seed,
    }


def all_settings(recipe: Recipe) -> dict[str, Setting]:
    """The recipe's own settings, then the shared ones."""
    return {**recipe.settings, **SHARED, **recipe.settings}


def resolve(
    recipes: Sequence[Recipe], given: Mapping[str, object], budget: Budget
) -> list[dict[str, Any]]:
    """Each recipe's checked settings. A key goes to all that have it; `recipe.key` to one."""
    if budget not in BUDGETS:
        raise unknown("budget", budget, BUDGETS)
    given = {key.strip().casefold().replace("-", "_"): value for key, value in given.items()}
    unused, resolved = set(given), []
    for recipe in recipes:
        values = {}
        for key, setting in all_settings(recipe).items():
            own = f"{recipe.name.replace('-', '_')}.{key}"
            values[key] = setting.value(key, budget, given.get(own, given.get(key)))
            unused -= {key, own}
        if values["folds"] == 1:
            raise CardiokitError("folds is 1; give 2 or more, or use --set test_share=0.2.")
        resolved.append(values)
    if unused:
        raise unknown("setting", min(unused), [key for values in resolved for key in values])
    return resolved


def make_plan(settings: Mapping[str, Any], kind: CohortKind, budget: Budget, seed: int) -> Plan:
    """A plan from resolved settings."""
    if not 0 <= seed < 2**31 - 1_000:
        raise CardiokitError(f"--seed is {seed}; give a whole number from 0 to 2,000,000,000.")
    return Plan(settings, kind, budget, seed)
