"""What the selectors that score each column by itself share."""

from typing import Any

from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from cardiokit.core.arrays import Bools
from cardiokit.estimators.base import Step


class Filter(SelectorMixin, Step):
    """A step that keeps the columns in `support_`, which `fit` chooses by the labels."""

    stored = ("support_",)

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
