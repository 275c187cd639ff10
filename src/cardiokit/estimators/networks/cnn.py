"""A one-dimensional convolutional network over the columns of a row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.errors import unknown
from cardiokit.estimators.classifiers.neighbors import NeighborsClassifier
from cardiokit.estimators.folds import Part
from cardiokit.estimators.networks.base import ClassWeight, checked_dropout
from cardiokit.estimators.networks.layers import (
    Array,
    Pass,
    Settings,
    Shapes,
    Weights,
    bucket,
    convolve,
    first,
    starting_weights,
)
from cardiokit.estimators.networks.objective import CrossEntropy, Network, Objective, Readout
from cardiokit.estimators.networks.stopping import Rehearsal, StoppingNetwork
from cardiokit.estimators.search.trials import Judge

ACTIVATIONS = ("relu", "tanh", "sigmoid")
POOLINGS = ("average", "max", "stochastic", "sum")

_FIRST_FILTERS = 16
_EMBEDDING_SD = 0.2
_VOTERS = 5


def activate(run: Pass, x: Array, kind: Array) -> Array:
    """Apply `ACTIVATIONS[kind]`. The sigmoid is a scaled tanh, so training computes one tanh."""
    xp = run.xp
    gain = xp.where(kind == ACTIVATIONS.index("sigmoid"), 0.5, 1.0)
    return run.choose(
        xp.minimum(kind, 1),
        lambda: xp.where(x <= 0, 0, x),
        lambda: gain * xp.tanh(gain * x) + (1 - gain),
    )


def pool(run: Pass, left: Array, right: Array, kind: Array) -> Array:
    """Merge neighbouring positions by `POOLINGS[kind]`."""
    xp = run.xp

    def stochastic() -> Array:
        a, b = (xp.maximum(run.constant(side), 0) + 1e-12 for side in (left, right))
        return right + run.chance(a / (a + b)) * (left - right)

    return run.choose(
        kind,
        lambda: 0.5 * (left + right),
        lambda: xp.where(left >= right, left, right),
        stochastic,
        lambda: left + right,
    )


def _last_hidden(run: Pass, weights: Weights, X: Array, settings: Settings) -> Array:
    xp, n_columns, activation = run.xp, settings["n_columns"], settings["activation"]
    x = xp.pad(X, ((0, 0), (0, X.shape[1] % 2)))[:, :, None]
    for layer in ("conv1", "conv2"):
        x = convolve(run, x, weights[layer]) if layer in weights else x * weights["embedding"]
        x = first(xp, activate(run, x + weights[f"{layer}_bias"], activation), n_columns, axis=1)
    pairs = x.reshape(len(x), -1, 2, x.shape[2])
    left, right = pairs[:, :, 0], pairs[:, :, 1]
    paired = xp.arange(left.shape[1])[:, None] < n_columns // 2
    x = xp.where(paired, pool(run, left, right, settings["pooling"]), left)
    x = first(xp, x, settings["filters"], axis=2)
    for layer in ("dense1", "dense2"):
        x = activate(run, run.dense(x, weights[layer]) + weights[f"{layer}_bias"], activation)
        x = run.dropout(first(xp, x, settings["dense_width"], axis=1), settings["dropout"])
    return x


_logits = Readout(_last_hidden)


def _shapes(n_columns: int, filters: int, width: int, n_classes: int, embed: bool) -> Shapes:
    kernels: Shapes = {
        "conv1": (3, 1, _FIRST_FILTERS),
        "conv2": (3, _FIRST_FILTERS, filters),
        "dense1": (-(-n_columns // 2), filters, width),
        "dense2": (width, width),
        "output": (width, n_classes),
    }
    shapes = kernels | {f"{name}_bias": shape[-1:] for name, shape in kernels.items()}
    if embed:
        shapes["embedding"] = (n_columns + n_columns % 2, shapes.pop("conv1")[-1])
    return shapes


class CNNClassifier(StoppingNetwork):
    """Two convolutions, pooling of pairs, two dense layers and a softmax.

    Parameters
    ----------
    learning_rate : float
        Adam's step size.
    dropout : float
        Share of each dense layer's units dropped in training.
    activation : {"relu", "tanh", "sigmoid"}
    pooling : {"average", "max", "stochastic", "sum"}
        "stochastic" (Zeiler and Fergus, 2013) draws one of the pair in proportion to its positive
        part, and predicts with the expected value.
    filters : int
        Filters of the second convolution; the first has 16. Both kernels are 3 wide.
    dense_width : int
        Units in each dense layer.
    epochs, batch_size : int
    vote : bool
        Predict by the vote of the 5 training rows nearest in the last hidden layer. The model
        then holds every training row's activations.
    class_weight : None, "balanced" or dict by class
    random_state : int or None
    patience, averaged, linear_start
        See `StoppingNetwork`.
    embed : bool
        Give each column its own 16 weights in place of the first convolution. Pooling can then
        keep apart two unrelated neighbours.

    Attributes
    ----------
    loss_curve_, accuracy_curve_ : ndarray of shape (epochs,)
        Means over each epoch's batches, weighted by `class_weight`.

    Notes
    -----
    Source: Sasirega and Krishnapriya (2024). Departures: the paper's image-shaped input fits no
    table, so the layers are one-dimensional, and its undefined first layer, "EL", is a convolution
    or an embedding. A last position without a partner skips the pooling.
    """

    stored = (*StoppingNetwork.stored, "voters_")
    counts = (*StoppingNetwork.counts, "filters", "dense_width")
    _logits = _logits

    def __init__(
        self,
        learning_rate: float = 1e-3,
        dropout: float = 0.0,
        activation: str = "relu",
        pooling: str = "max",
        filters: int = 64,
        dense_width: int = 278,
        epochs: int = 50,
        batch_size: int = 32,
        vote: bool = False,
        class_weight: ClassWeight = None,
        random_state: int | None = 0,
        patience: int = 0,
        averaged: bool = False,
        linear_start: bool = False,
        embed: bool = False,
    ) -> None:
        self.learning_rate = learning_rate
        self.dropout = dropout
        self.activation = activation
        self.pooling = pooling
        self.filters = filters
        self.dense_width = dense_width
        self.epochs = epochs
        self.batch_size = batch_size
        self.vote = vote
        self.class_weight = class_weight
        self.random_state = random_state
        self.patience = patience
        self.averaged = averaged
        self.linear_start = linear_start
        self.embed = embed

    @property
    def holds_rows(self) -> bool:  # type: ignore[override]
        return bool(self.vote)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each row's probability of each class, or with `vote` its share of the votes."""
        if not self.vote:
            return super().predict_proba(X)
        hidden = self._apply(_last_hidden, self._new_rows(X))
        return self.voters_.predict_proba(hidden)

    def _fit(self, X: Floats, codes: Ints, epochs: int | None = None) -> None:
        super()._fit(X, codes, epochs)
        self.voters_: Any = None
        if self.vote:
            self.voters_ = NeighborsClassifier(_VOTERS).fit(self._apply(_last_hidden, X), codes)

    def _out_of_fold(self, rehearsal: Rehearsal, parts: Sequence[Part]) -> list[Floats]:
        if not self.vote:
            return rehearsal.probabilities
        stopped = clone(self).set_params(patience=0, epochs=rehearsal.epochs)
        return Judge(parts, self.classes_, None).trial(stopped).probabilities or []

    def _settings(self) -> dict[str, Any]:
        if self.activation not in ACTIVATIONS:
            raise unknown("activation", self.activation, ACTIVATIONS)
        if self.pooling not in POOLINGS:
            raise unknown("pooling", self.pooling, POOLINGS)
        return super()._settings() | {
            "dropout": checked_dropout(self.dropout),
            "activation": ACTIVATIONS.index(self.activation),
            "pooling": POOLINGS.index(self.pooling),
            "filters": self.filters,
            "dense_width": self.dense_width,
        }

    def _network(self, X: Floats, rng: np.random.Generator) -> Network:
        shapes = _shapes(X.shape[1], self.filters, self.dense_width, len(self.classes_), self.embed)
        weights = starting_weights(rng, shapes, convolutions=("conv1", "conv2"))
        if self.embed:
            weights["embedding"] = _EMBEDDING_SD * rng.normal(size=shapes["embedding"])
        columns = bucket(max(X.shape[1], 8), 4)
        filters, width = bucket(self.filters, 32), bucket(self.dense_width, 144)
        padded = _shapes(columns, filters, width, self._padded_classes(), self.embed)
        return Network(Objective(CrossEntropy(_logits)), weights, self._settings(), padded, columns)
