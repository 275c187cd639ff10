"""What a network tells the training loop, and what it gets back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from cardiokit.core.arrays import Floats
from cardiokit.estimators.networks.layers import Array, Pass, Settings, Shapes, Weights

Forward = Callable[[Pass, Weights, Array, Settings], Array]


class Batch(NamedTuple):
    """Rows to learn from. `share` is each row's weight in the loss, and 0 for padding."""

    X: Array
    y: Array
    share: Array


class Losses(NamedTuple):
    """The number to minimise, and for the curves each row's loss and whether it was right."""

    cost: Array
    row_losses: Array
    row_hits: Array = 0.0


@dataclass(frozen=True)
class Readout:
    """The logits of a `hidden` layer, through the weights `output` and `output_bias`."""

    hidden: Forward

    def __call__(self, run: Pass, weights: Weights, X: Array, settings: Settings) -> Array:
        hidden = self.hidden(run, weights, X, settings)
        return run.dense(hidden, weights["output"]) + weights["output_bias"]


@dataclass(frozen=True)
class CrossEntropy:
    """The loss of a forward function that returns logits. Equal ones share compiled code."""

    forward: Forward

    def __call__(self, run: Pass, weights: Weights, batch: Batch, settings: Settings) -> Losses:
        xp = run.xp
        logits = self.forward(run, weights, batch.X, settings)
        classes = xp.arange(logits.shape[1])
        logits = xp.where(classes < settings["n_classes"], logits, -1e30)
        logits -= run.constant(logits.max(axis=1, keepdims=True))
        own = xp.where(classes == batch.y[:, None], logits, 0).sum(axis=1)
        losses = xp.log(xp.exp(logits).sum(axis=1)) - own
        return Losses((losses * batch.share).sum(), losses, own == 0)


class Objective(NamedTuple):
    """A loss and how to descend it: by Adam, or with `momentum` by plain gradient descent.

    If `averaged`, the result is a running average of the weights, which leans to the later steps.
    """

    loss: Callable[[Pass, Weights, Batch, Settings], Losses]
    momentum: float | None = None
    max_gradient_norm: float | None = None
    averaged: bool = False
    epsilon: float = 1e-8  # Adam's: smaller gradients make smaller steps


class Network(NamedTuple):
    """A network to train, and the larger shapes it is compiled at.

    The weights are zero-padded to `padded_shapes` and the rows to `padded_columns`. The loss must
    leave that padding without effect.
    """

    objective: Objective
    weights: Weights
    settings: Settings
    padded_shapes: Shapes
    padded_columns: int


class Trained(NamedTuple):
    """Unpadded weights, and each epoch's means over its batches as they were learned from."""

    weights: Weights
    loss_curve: Floats
    accuracy_curve: Floats
