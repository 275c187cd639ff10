"""What every estimator here shares: input checks, and a list of what a model file keeps."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cardiokit.core.arrays import Floats, Ints


class Step(BaseEstimator):
    """An estimator that a model file can hold.

    The file keeps the parameters, `n_features_in_`, `classes_` and the attributes named in
    `stored`, and a loaded step must predict from those alone. Each is a number, text, None, an
    array, another step, or a list, tuple or text-keyed dict of these.
    """

    stored: ClassVar[tuple[str, ...]] = ()
    #: Whether `stored` contains training rows, which are patient data.
    holds_rows: ClassVar[bool] = False
    #: Whether the pipeline fits it anew on each inner fold. It must then keep the columns.
    cleans: ClassVar[bool] = False

    def _training_rows(self, X: ArrayLike) -> Floats:
        """Check the rows given to a label-free `fit`."""
        return validate_data(self, X, **self._checks())

    def _labelled_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        """Check what `fit` was given; set `classes_` and return the labels as indices into it."""
        X, y = validate_data(self, X, y, **self._checks())
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"{type(self).__name__} got one class; it needs two or more.")
        return np.asarray(X), codes

    def _new_rows(self, X: ArrayLike) -> Floats:
        """Check the rows given to `transform` or `predict`."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **self._checks())

    def _checks(self) -> dict[str, Any]:
        allow_nan = self.__sklearn_tags__().input_tags.allow_nan
        return {"dtype": np.float64, "ensure_all_finite": "allow-nan" if allow_nan else True}


class AcceptsMissing:
    """Marks a step that takes NaN. List it before the scikit-learn bases."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags


class NeedsLabels:
    """Marks a step whose `fit` needs `y`. List it before the scikit-learn bases."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.target_tags.required = True
        return tags


class KeepsSinglePrecision:
    """Marks a step that takes float32 rows without a copy. List it before `Step`."""

    def _checks(self) -> dict[str, Any]:
        return super()._checks() | {"dtype": [np.float64, np.float32]}  # type: ignore[misc]


class Classifier(ClassifierMixin, Step):
    """A step with `predict_proba`, whose columns follow `classes_`."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
