"""The default classifier: a blend of linear, additive and tree models."""

from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from cardiokit.estimators.classifiers.additive import AdditiveBasis
from cardiokit.estimators.classifiers.blend import BlendClassifier
from cardiokit.estimators.classifiers.boosting import BoostingClassifier
from cardiokit.estimators.classifiers.forest import ForestClassifier
from cardiokit.estimators.classifiers.linear import LogisticClassifier
from cardiokit.estimators.search.screening import ColumnScreen

_WIDE_COLUMNS, _FOREST_ROWS, _ADDITIVE_CELLS = 30, 3_000, 2_000_000
#: Past this many columns, and more columns than rows, all but the ridge see only the best few.
_VERY_WIDE_COLUMNS, _SCREENED_COLUMNS = 400, 30


class AutoClassifier(BlendClassifier):
    """A blend whose members are sized to the table. It takes raw columns with missing cells.

    The members are ridge logistic regression, an additive logistic model, boosted trees, boosted
    trees with random splits and, for a small wide table, a random forest. Small tables mostly
    reward the first two; the out-of-fold weights decide. With hundreds of columns and fewer rows,
    the ridge sees them all, and the others only those that a screen of the training rows keeps.
    """

    prior_rows = 4.0

    def __init__(self, cv: int = 3, random_state: int | None = 0) -> None:
        self.cv = cv
        self.random_state = random_state

    def _candidates(self, n_rows: int, n_columns: int) -> list[Any]:
        if n_columns > max(_VERY_WIDE_COLUMNS, n_rows):
            n_kept = max(_SCREENED_COLUMNS, n_rows // 10)
            few = make_pipeline(ColumnScreen(n_kept // 3), _ridge(n_kept // 3))
            screened = self._candidates(n_rows, n_kept)
            return [
                _ridge(n_columns),
                few,
                *(make_pipeline(ColumnScreen(n_kept), m) for m in screened),
            ]
        growth = float(np.clip(n_rows / 1_000, 1, 100)) ** 0.2  # more rows support larger trees
        wide = n_columns > _WIDE_COLUMNS

        def boosting(n_rounds: int, rate: float, n_leaves: int, **options: Any) -> Any:
            return BoostingClassifier(
                round(n_rounds * growth**0.7),
                rate,
                n_leaves,
                max(3, min(n_rows // 200, 100)),
                options={"max_bin": 63, **options},
                random_state=self.random_state,
            )

        # In a wide table few columns may matter, so one of the two must get to see them.
        bagged = {
            "bagging_fraction": 0.85 if wide else 0.7,
            "bagging_freq": 1,
            "feature_fraction": min(1.0, 400 / n_columns),
            "feature_fraction_bynode": 0.7 if wide else 0.35,
        }
        random = {"feature_fraction": min(1.0, 60 / n_columns), "feature_fraction_bynode": 0.6}
        members = [
            _ridge(n_columns),
            boosting(100, 0.06, round(10 * growth), lambda_l2=3, **bagged),
            boosting(80, 0.08, 24, lambda_l2=1, extra_trees=True, **random),
        ]
        if n_rows * n_columns <= _ADDITIVE_CELLS:
            strength = min(0.1, 0.6 / n_columns)
            members.append(make_pipeline(AdditiveBasis(6, 2.0), LogisticClassifier(strength)))
        if wide and n_rows <= _FOREST_ROWS:
            members.append(ForestClassifier(150, random_state=self.random_state))
        return members


def _ridge(n_columns: int) -> Any:
    return make_pipeline(AdditiveBasis(0), LogisticClassifier(min(1.0, 4 / n_columns)))
