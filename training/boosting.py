"""Boosted trees over folds of records."""

from dataclasses import dataclass

import lightgbm
import numpy as np

from cardiokit.core.trees import Trees
from cardiokit.estimators.folds import patient_folds

_REPEATABLE = {"seed": 0, "deterministic": True, "force_col_wise": True, "verbose": -1}


def fit_trees(X, y, settings, weight=None):
    """Fit LightGBM with its own `settings`; `sums` of the result gives the raw scores."""
    rows = lightgbm.Dataset(X, y, weight=weight)
    return Trees.from_lightgbm(lightgbm.train({**_REPEATABLE, **settings}, rows))


def record_folds(strata, records, n_folds=5):
    """The fold of each record by name, given a stratum (a class or a source) for each row."""
    records = np.asarray(records)
    folds = patient_folds(strata, records, n_folds, seed=0)
    return {str(name): k for k, (_, test) in enumerate(folds) for name in np.unique(records[test])}


@dataclass(frozen=True)
class CrossFitted:
    """One model per fold, and one fitted on every record."""

    fold_of: dict[str, int]
    held_out: list[Trees]
    final: Trees

    def unseen_by(self, record):
        """The model that was not trained on `record`."""
        return self.held_out[self.fold_of[record]] if record in self.fold_of else self.final


def cross_fit(X, y, records, fold_of, settings, weight=None):
    """Fit without each fold in turn, then on all rows. Records in no fold always train."""
    fold = _fold_of_rows(fold_of, records)
    weight = np.ones(len(y)) if weight is None else weight
    held_out = [
        fit_trees(X[fold != k], y[fold != k], settings, weight[fold != k])
        for k in range(max(fold_of.values()) + 1)
    ]
    return CrossFitted(fold_of, held_out, fit_trees(X, y, settings, weight))


def _fold_of_rows(fold_of, records):
    names, record = np.unique(records, return_inverse=True)
    return np.array([fold_of.get(name, -1) for name in names])[record]
