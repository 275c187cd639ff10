"""What the networks share as estimators: parameter checks, training and prediction in blocks."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils.class_weight import compute_class_weight

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.estimators.base import Classifier, Step
from cardiokit.estimators.networks.layers import Pass, Settings, Weights, bucket
from cardiokit.estimators.networks.objective import Batch, Network, Trained

ClassWeight = str | dict[Any, float] | None

_PREDICTION_CELLS = 4096  # rows times columns; the widest layer is 64 times that


class BaseNetwork(Step):
    """A step that is trained by the shared loop."""

    #: The parameters that are whole numbers from 1 up.
    counts: ClassVar[tuple[str, ...]] = ("epochs", "batch_size")

    learning_rate: float
    epochs: int
    batch_size: int
    random_state: int | None

    def _check_parameters(self) -> None:
        for name in self.counts:
            if not (isinstance(count := getattr(self, name), Integral) and int(count) >= 1):
                raise CardiokitError(f"{name} is {count!r}; give a whole number from 1 up.")
        if not (isinstance(self.learning_rate, Real) and 0 < self.learning_rate < np.inf):
            raise CardiokitError(f"learning_rate is {self.learning_rate!r}; give a number above 0.")

    def _train(
        self, network: Network, rows: Batch, rng: np.random.Generator, epochs: int | None = None
    ) -> Trained:
        return next(self._descend(network, rows, rng, [epochs or int(self.epochs)]))

    def _descend(
        self, network: Network, rows: Batch, rng: np.random.Generator, pauses: Sequence[int]
    ) -> Iterator[Trained]:
        from cardiokit.estimators.networks.training import descend

        schedule: dict[str, Any] = {"learning_rate": self.learning_rate, "rng": rng}
        return descend(network, rows, pauses, batch_size=int(self.batch_size), **schedule)


class BaseNetworkClassifier(BaseNetwork, Classifier):
    """A network that ends in a softmax. Subclasses give `_network` and `_logits`."""

    stored: ClassVar[tuple[str, ...]] = ("weights_", "loss_curve_", "accuracy_curve_")

    _logits: ClassVar[Any]
    class_weight: ClassWeight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on standardised rows."""
        self._fit(*self._labelled_rows(X, y))
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each row's probability of each class."""
        return softmax(self._apply(self._forward(), self._new_rows(X)), axis=1)

    def _fit(self, X: Floats, codes: Ints, epochs: int | None = None) -> None:
        trained = self._train(*self._start(X, codes), epochs)
        self.weights_, self.loss_curve_, self.accuracy_curve_ = trained

    def _start(self, X: Floats, codes: Ints) -> tuple[Network, Batch, np.random.Generator]:
        self._check_parameters()
        shares = self._class_shares(codes)
        rng = np.random.default_rng(self.random_state)
        network = self._network(X, rng)
        # Adam moves a bias by about the rate per step, too slowly to reach lopsided class shares.
        log_totals = np.log(np.maximum(shares * np.bincount(codes), 1e-12))
        network.weights["output_bias"] = log_totals - log_totals.mean()
        return network, Batch(X, codes, shares[codes]), rng

    def _class_shares(self, codes: Ints) -> Floats:
        if not isinstance(self.class_weight, dict) and self.class_weight not in (None, "balanced"):
            raise unknown("class_weight", self.class_weight, [None, "balanced"])
        labels = self.classes_[codes]
        shares = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        if not ((shares >= 0).all() and 0 < shares.sum() < np.inf):
            raise CardiokitError(
                f"class_weight is {self.class_weight!r}; give weights from 0 up, not all of them 0."
            )
        return shares

    def _network(self, X: Floats, rng: np.random.Generator) -> Network:
        """The network as it stands before it has seen a label."""
        raise NotImplementedError

    def _forward(self) -> Any:
        return type(self)._logits

    def _settings(self) -> dict[str, Any]:
        return {"n_columns": self.n_features_in_, "n_classes": len(self.classes_)}

    def _padded_classes(self) -> int:
        return bucket(len(self.classes_), 8)

    def _apply(
        self,
        layers: Callable[[Pass, Weights, Floats, Settings], Any],
        X: Floats,
        dtype: Any = np.float64,
    ) -> Floats:
        """Run a forward function in NumPy, a block of rows at a time."""
        weights = {name: np.asarray(values, dtype) for name, values in self.weights_.items()}
        settings, size = self._settings(), max(64, _PREDICTION_CELLS // X.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):
            blocks = [X[start : start + size] for start in range(0, len(X), size)]
            outputs = np.vstack([layers(Pass(), weights, block, settings) for block in blocks])
        if not np.isfinite(outputs).all():
            raise CardiokitError(
                f"{type(self).__name__} overflowed. Standardise the columns as for training."
            )
        return outputs


def checked_dropout(rate: float) -> float:
    """The share of units to drop, as a float."""
    if not (isinstance(rate, Real) and 0 <= rate < 1):
        raise CardiokitError(f"dropout is {rate!r}; give a share from 0 to below 1.")
    return float(rate)


def unlabelled(X: Floats) -> Batch:
    """Rows of equal weight, for a loss that reads no label."""
    return Batch(X, np.zeros(len(X)), np.ones(len(X)))
