"""Feature selection that has to prove itself on patients it has not seen."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.parallel import map_tasks
from cardiokit.estimators.folds import Part, patient_folds
from cardiokit.estimators.losses import clearly_lower
from cardiokit.estimators.sampling import stratified_sample
from cardiokit.estimators.search.filter_base import Filter
from cardiokit.estimators.search.trials import CALIBRATED_LOG_LOSS, Judge, check_classifier

_FEWEST_PATIENTS = 6  # to split twice


class ConfirmedSelector(Filter):
    """Select only if that clearly helps the final classifier; otherwise keep every column.

    In each fold of patients the selectors choose from the training half alone. The classifier is
    then scored on the other half, with their columns and with all. A search's own best cost cannot
    tell this, since the search has seen the rows behind it.

    Parameters
    ----------
    selectors : list of feature selectors
        Each chooses among the columns that the one before kept.
    estimator : classifier with probabilities, or None
        With None, the selection is used unchecked.
    cv : int
        Folds of patients.
    max_rows : int
        A larger table is cut to a stratified sample of this many rows.
    random_state : int or None
        Seeds the folds and the sample.

    Attributes
    ----------
    support_ : ndarray of bool
        The columns kept.
    proposed_ : ndarray of bool
        Those that the selectors chose from all the rows.
    history_ : ndarray
        The last selector's, if it has one.
    """

    def __init__(
        self,
        selectors: Sequence[Any],
        estimator: Any = None,
        cv: int = 3,
        max_rows: int = 10_000,
        random_state: int | None = 0,
    ) -> None:
        self.selectors = selectors
        self.estimator = estimator
        self.cv = cv
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the columns. Rows with the same value of `groups` are one patient's."""
        X, codes = self._labelled_rows(X, y)
        patients = np.arange(len(X)) if groups is None else np.asarray(groups)
        kept = stratified_sample(codes, self.max_rows, np.random.default_rng(self.random_state))
        rows = X[kept], codes[kept], patients[kept]
        columns, last = self._select(*rows)
        for name in ("history_", "n_failed_"):
            if hasattr(last, name):
                setattr(self, name, getattr(last, name))
        self.proposed_ = np.isin(np.arange(X.shape[1]), columns)
        trusted = self.estimator is None or self.proposed_.all() or self._helps(*rows)
        self.support_ = self.proposed_ | (not trusted)
        return self

    def _select(self, X: Floats, y: Ints, patients: NDArray[Any]) -> tuple[Ints, Any]:
        columns, selector = np.arange(X.shape[1]), None
        for selector in map(clone, self.selectors):
            grouped = {"groups": patients} if has_fit_parameter(selector, "groups") else {}
            columns = columns[selector.fit(X[:, columns], y, **grouped).get_support()]
        return columns, selector

    def _helps(self, X: Floats, y: Ints, patients: NDArray[Any]) -> bool:
        check_classifier(self.estimator)
        if len(np.unique(patients)) < _FEWEST_PATIENTS:
            return False

        def compare(fold: tuple[Ints, Ints]) -> list[Floats]:
            train, valid = fold
            part = Part(X[train], y[train], X[valid], y[valid])
            judge = Judge([part], np.unique(y), CALIBRATED_LOG_LOSS)
            columns, _ = self._select(part.X_train, part.y_train, patients[train])
            trials = (judge.trial(self.estimator, each) for each in (columns, None))
            return [judge.row_losses(trial.probabilities or ()) for trial in trials]

        folds = patient_folds(y, patients, self.cv, self.random_state)
        folds = [(train, valid) for train, valid in folds if np.ptp(y[train]) > 0]
        return bool(folds) and clearly_lower(*np.hstack(map_tasks(compare, folds, local=True)))
