"""A step that lets each member of a blend read its own columns."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import AcceptsMissing, KeepsSinglePrecision, Step


class ColumnRange(AcceptsMissing, KeepsSinglePrecision, TransformerMixin, Step):
    """Keep the columns from `start` up to `stop`."""

    def __init__(self, start: int = 0, stop: int | None = None) -> None:
        self.start = start
        self.stop = stop

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._training_rows(X)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return self._new_rows(X)[:, self.start : self.stop].copy()
