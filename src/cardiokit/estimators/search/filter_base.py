"""What the selectors that choose by the labels share."""

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from cardiokit.core.arrays import Bools, Floats
from cardiokit.estimators.base import NeedsLabels, Step


class Filter(NeedsLabels, SelectorMixin, Step):
    """A step that keeps the columns in `support_`, which `fit` chooses by the labels."""

    stored = ("support_",)

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def _keep_best(self, scores: Floats, n_kept: int) -> None:
        self.support_ = np.zeros(len(scores), dtype=bool)
        self.support_[np.argsort(-scores, kind="stable")[:n_kept]] = True
