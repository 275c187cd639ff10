"""The most accurate PPG model we have: a blend of pulse-train networks, boosting and a line."""

from typing import Any

from cardiokit import estimators
from cardiokit.recipes.recipe import ByBudget, Plan, Steps

_NETWORKS = ByBudget(1, 3, 6)
_EPOCHS = ByBudget(10, 20, 20)
# Random thresholds on few columns keep the trees from fitting single patients.
_BOOSTING = {"feature_fraction": 0.12, "max_bin": 31, "extra_trees": True, "lambda_l2": 10}


def steps(plan: Plan) -> Steps:
    """The learners for the columns of the `pulse_trains` front end."""
    from sklearn.pipeline import make_pipeline

    from cardiokit.features.ppg.shape import PULSE_COLUMNS, TIMING_COLUMNS
    from cardiokit.features.ppg.windows import SUMMARY_COLUMNS

    def on_summary(*members: Any) -> Any:
        return make_pipeline(estimators.ColumnRange(stop=len(SUMMARY_COLUMNS)), *members)

    def network(number: int) -> Any:
        classifier = estimators.PulseTrainClassifier(
            len(PULSE_COLUMNS),
            n_exact=len(TIMING_COLUMNS),
            epochs=getattr(_EPOCHS, plan.budget),
            random_state=plan.seed + number,
        )
        return make_pipeline(estimators.ColumnRange(start=len(SUMMARY_COLUMNS)), classifier)

    boosting = estimators.BoostingClassifier(
        300, n_leaves=4, min_leaf_rows=30, options=_BOOSTING, random_state=plan.seed
    )
    line = (
        estimators.MedianImputer(),
        estimators.Standardiser(),
        estimators.LogisticClassifier(0.01),
    )
    members = [
        *map(network, range(getattr(_NETWORKS, plan.budget))),
        on_summary(boosting),
        on_summary(*line),
    ]
    return [("classify", estimators.BlendClassifier(members, random_state=plan.seed))]
