"""The plain steps that recipes share."""

from collections import Counter
from functools import partial
from typing import Any

from cardiokit import estimators
from cardiokit.recipes.recipe import ByBudget, Plan, Steps
from cardiokit.recipes.settings import search_options

CNN_EPOCHS = ByBudget(20, 50, 200)

LEARNERS = {
    "logistic": "logistic regression with an L2 penalty, C = 1",
    "forest": "a random forest of 200 trees",
    "boosting": "LightGBM with its default settings",
    "svm": "an RBF support vector machine",
    "knn": "a vote of the 5 nearest rows",
    "mlp": "a network with 100 hidden units",
    "cnn": "an untuned one-dimensional convolutional network",
    "tree": "one entropy tree, standing in for J48",
    "pruned-tree": "one pruned tree, standing in for REPTree",
    "bagging": "50 bagged trees",
    "stacking": "a stack of the pruned tree, the SVM and the network",
}


def standardised() -> Steps:
    """Median filling, then z-scores."""
    return [("impute", estimators.MedianImputer()), ("scale", estimators.Standardiser())]


def learner(name: str, plan: Plan) -> Any:
    """One of `LEARNERS`, unfitted, for standardised rows."""
    seeded: dict[str, Any] = {"random_state": plan.seed}
    one_tree: dict[str, Any] = {"n_trees": 1, "max_features": None, "bootstrap": False, **seeded}
    build = {
        "logistic": lambda: estimators.LogisticClassifier(),
        "forest": lambda: estimators.ForestClassifier(**seeded),
        "boosting": lambda: estimators.BoostingClassifier(**seeded),
        "svm": lambda: estimators.SVMClassifier(**seeded),
        "knn": lambda: estimators.NeighborsClassifier(**seeded),
        "mlp": lambda: estimators.MLPClassifier(
            epochs=50 if plan.budget == "quick" else 200, **seeded
        ),
        "cnn": lambda: estimators.CNNClassifier(epochs=getattr(CNN_EPOCHS, plan.budget), **seeded),
        "tree": lambda: estimators.ForestClassifier(criterion="entropy", **one_tree),
        "pruned-tree": lambda: estimators.ForestClassifier(ccp_alpha=0.005, **one_tree),
        "bagging": lambda: estimators.ForestClassifier(n_trees=50, max_features=None, **seeded),
        "stacking": lambda: estimators.BlendClassifier(
            [learner(member, plan) for member in ("pruned-tree", "svm", "mlp")], **seeded
        ),
    }
    return build[name]()


def class_cap(most: int, plan: Plan) -> Steps:
    """Keep at most so many training beats of each class; 0, or other data, keeps all."""
    if plan.kind != "beats" or not most:
        return []
    from imblearn.under_sampling import RandomUnderSampler

    counts = partial(_capped_counts, most)
    return [("cap", RandomUnderSampler(sampling_strategy=counts, random_state=plan.seed))]


def _capped_counts(most: int, y: Any) -> dict[int, int]:
    return {label: min(count, most) for label, count in Counter(y.tolist()).items()}


def guarded(plan: Plan) -> dict[str, Any]:
    """The parameters that keep a paper's network from overfitting."""
    return {"patience": plan["patience"], "averaged": True, "random_state": plan.seed}


def swarm_selection(plan: Plan, classifier: Any, *filters: Any) -> Steps:
    """The `filters` and the search that the `selector` settings describe, if any.

    Unless the `confirm` setting is off, all columns stay if `classifier` gains nothing by them.
    """
    if plan["selector"] == "none":
        return []
    search = estimators.SwarmFeatureSelector(
        fitness="ridge", max_rows=None, **search_options(plan, "selector")
    )
    judge = classifier if plan["confirm"] else None
    selector = estimators.ConfirmedSelector([*filters, search], judge, random_state=plan.seed)
    return [("select", selector)]


def tuned(network: Any, space: dict[str, Any], plan: Plan) -> Any:
    """The network under the search that the `tuner` settings describe, if any.

    Candidates are scored on the first inner fold, and the winner is confirmed on the others.
    """
    if plan["tuner"] == "none":
        return network
    return estimators.SwarmSearchCV(
        network,
        space,
        scoring="calibrated_log_loss",
        max_parts=1,
        confirm=plan["confirm"],
        **search_options(plan, "tuner"),
    )
