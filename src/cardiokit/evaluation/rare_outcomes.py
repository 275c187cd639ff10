"""Saying when the default threshold finds few of the cases, and which one would find them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cardiokit.core.arrays import Ints
from cardiokit.core.findings import Finding
from cardiokit.evaluation.metrics import class_metrics
from cardiokit.evaluation.predictions import Predictions
from cardiokit.recipes.calibration import balanced_preference

#: A threshold finds few cases if it finds under this share of them.
LOW_SENSITIVITY = 0.5
#: An outcome is uncommon under the first prevalence. Under the second, 50% risks are rare in any
#: model, which can be said without measuring it.
_UNCOMMON, _RARE = 0.35, 0.1
_REMEDY = "use --set decision=balanced, or --set sensitivity=0.8 for a chosen share of the cases"


def useful_threshold(
    scored: Predictions, training_truth: Ints, positive: int | None, settings: Mapping[str, Any]
) -> dict[str, float] | None:
    """Score the threshold of `decision=balanced`, if the default one misses most cases.

    Parameters
    ----------
    scored : the held-out predictions
    training_truth : the training labels. Their prevalence is the threshold, so it is not tuned.
    positive : the index of the positive class, if there is one
    settings : the recipe's settings

    Returns
    -------
    The `threshold`, with its `sensitivity`, `specificity` and `precision`; or None.
    """
    if positive is None or not _is_default(settings) or not (scored.truth == positive).any():
        return None
    found = class_metrics(scored.confusion())["sensitivity"][positive]
    if found >= LOW_SENSITIVITY or np.mean(training_truth == positive) >= _UNCOMMON:
        return None
    preference = balanced_preference(training_truth, 2)
    balanced = replace(scored, predicted=(scored.probabilities * preference).argmax(axis=1))
    metrics = class_metrics(balanced.confusion())
    shown = {k: float(metrics[k][positive]) for k in ("sensitivity", "specificity", "precision")}
    return {"threshold": float(preference[1 - positive] / preference.sum()), **shown}


def low_sensitivity(recipe: str, sensitivity: float, useful: Mapping[str, float]) -> Finding:
    """Say that `recipe` has this low `sensitivity`, and what the `useful` threshold gives."""
    return Finding(
        "low_sensitivity",
        f"The outcome is rare, and at the default threshold of 0.5 {recipe} finds few cases: "
        f"sensitivity is {sensitivity:.2f}. A threshold of {useful['threshold']:.2g}, the "
        f"prevalence, gives sensitivity {useful['sensitivity']:.2f} and specificity "
        f"{useful['specificity']:.2f}. For that, {_REMEDY}.",
    )


def unmeasured_rarity(prevalence: float, settings: Mapping[str, Any]) -> list[Finding]:
    """The warning for a model with these `settings` that was not evaluated, by its `prevalence`."""
    if prevalence >= _RARE or not _is_default(settings):
        return []
    message = (
        f"The outcome is rare ({prevalence:.1%}), so the default threshold of 0.5 may find few "
        f"cases. For a threshold at the prevalence, {_REMEDY}."
    )
    return [Finding("low_sensitivity", message)]


def _is_default(settings: Mapping[str, Any]) -> bool:
    return settings["decision"] == "likeliest" and not settings["sensitivity"]
