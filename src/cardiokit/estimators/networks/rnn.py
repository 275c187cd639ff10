"""A plain recurrent network that reads a row a few columns at a time."""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.estimators.networks.base import ClassWeight
from cardiokit.estimators.networks.layers import (
    Array,
    Pass,
    Settings,
    Shapes,
    Weights,
    bucket,
    starting_weights,
)
from cardiokit.estimators.networks.objective import CrossEntropy, Network, Objective, Readout
from cardiokit.estimators.networks.stopping import StoppingNetwork


def _cell(run: Pass, weights: Weights, hidden: Array, x: Array) -> Array:
    drive = x @ weights["from_input"] + hidden @ weights["from_hidden"] + weights["bias"]
    return run.xp.tanh(drive)


def _last_state(run: Pass, weights: Weights, X: Array, settings: Settings) -> Array:
    xp, (step_width, n_units) = run.xp, weights["from_input"].shape
    X = xp.pad(X, ((0, 0), (0, -X.shape[1] % step_width)))
    inputs = X.reshape(len(X), -1, step_width).transpose(1, 0, 2)
    recurrent = {name: weights[name] for name in ("from_input", "from_hidden", "bias")}
    n_steps = -(-settings["n_columns"] // step_width)
    return run.recur(_cell, recurrent, xp.zeros((len(X), n_units), X.dtype), inputs, n_steps)


_logits = Readout(_last_state)


def _shapes(step_width: int, n_units: int, n_classes: int) -> Shapes:
    return {
        "from_input": (step_width, n_units),
        "from_hidden": (n_units, n_units),
        "bias": (n_units,),
        "output": (n_units, n_classes),
        "output_bias": (n_classes,),
    }


class RNNClassifier(StoppingNetwork):
    """A tanh recurrence with a softmax on its last state. Gradients are clipped to a norm of 1.

    Parameters
    ----------
    hidden_units : int
    step_width : int
        Columns read at each step; zeros fill the last one.
    learning_rate : float
        Adam's step size.
    epochs, batch_size : int
    class_weight : None, "balanced" or dict by class
    random_state : int or None
    patience, averaged, linear_start
        See `StoppingNetwork`.

    Attributes
    ----------
    loss_curve_, accuracy_curve_ : ndarray of shape (epochs,)
        Means over each epoch's batches, weighted by `class_weight`.

    Notes
    -----
    Source: Kusuma and Jothi (2022). Departure: the weights start at random, since from the
    paper's zeros they cannot learn.
    """

    counts = (*StoppingNetwork.counts, "hidden_units", "step_width")
    _logits = _logits

    def __init__(
        self,
        hidden_units: int = 32,
        step_width: int = 8,
        learning_rate: float = 1e-3,
        epochs: int = 100,
        batch_size: int = 32,
        class_weight: ClassWeight = None,
        random_state: int | None = 0,
        patience: int = 0,
        averaged: bool = False,
        linear_start: bool = False,
    ) -> None:
        self.hidden_units = hidden_units
        self.step_width = step_width
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.class_weight = class_weight
        self.random_state = random_state
        self.patience = patience
        self.averaged = averaged
        self.linear_start = linear_start

    def _network(self, X: Floats, rng: np.random.Generator) -> Network:
        shapes = _shapes(self.step_width, self.hidden_units, len(self.classes_))
        # A padded unit has no weights in or out, so it stays at zero and needs no mask.
        padded = _shapes(self.step_width, bucket(self.hidden_units, 32), self._padded_classes())
        objective = Objective(CrossEntropy(_logits), max_gradient_norm=1.0)
        columns = bucket(X.shape[1], 8 * self.step_width)
        return Network(objective, starting_weights(rng, shapes), self._settings(), padded, columns)
