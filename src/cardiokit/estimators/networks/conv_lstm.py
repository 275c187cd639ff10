"""A convolutional LSTM that reads a row whole, or through a window that slides along it."""

from typing import Any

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
    convolve,
    first,
    sigmoid,
    starting_weights,
)
from cardiokit.estimators.networks.objective import CrossEntropy, Network, Objective, Readout
from cardiokit.estimators.networks.stopping import StoppingNetwork

_WINDOW = 4
_FILTERS = 16
_PASSES = 2  # over a whole row; with one, the recurrence would go unused
_GATES = ("input", "forget", "candidate", "output")


def cell_weights(xp: Any, weights: Weights, window: Array) -> Weights:
    """Write the convolutions as banded matrices on flat (position, filter) maps.

    Over so few positions that costs hardly more arithmetic, and no slicing at each step.
    Positions past `window` are padding: they get no candidate, so their state stays zero.
    """
    n_positions = weights["peephole"].shape[1]
    band = np.array([np.eye(n_positions, k=1 - tap) for tap in range(3)], np.float32)
    band = first(xp, band, window, axis=2)
    flat = {}
    for name in ("from_input", "from_hidden"):
        matrix = xp.einsum("tpq,tcgf->pcgqf", band, weights[name])
        flat[name] = matrix.reshape(-1, len(_GATES) * n_positions * _FILTERS)
    bias = first(xp, xp.repeat(weights["bias"][:, None], n_positions, axis=1), window, axis=1)
    return flat | {"bias": bias.ravel(), "peephole": tuple(weights["peephole"].reshape(3, -1))}


def cell(run: Pass, weights: Weights, state: tuple[Array, Array], x: Array) -> tuple[Array, Array]:
    """One step of the peephole LSTM: the next (hidden, memory) maps."""
    hidden, memory = state
    drive = run.dense(x, weights["from_input"]) + run.dense(hidden, weights["from_hidden"])
    return _gated(run.xp, drive + weights["bias"], weights["peephole"], memory)


def _gated(xp: Any, drive: Array, peephole: Array, memory: Array) -> tuple[Array, Array]:
    let_in, forget, candidate, let_out = xp.split(drive, len(_GATES), axis=-1)
    peep_in, peep_forget, peep_out = peephole
    kept = sigmoid(xp, forget + peep_forget * memory) * memory
    memory = kept + sigmoid(xp, let_in + peep_in * memory) * xp.tanh(candidate)
    return sigmoid(xp, let_out + peep_out * memory) * xp.tanh(memory), memory


def _after_whole_row(run: Pass, weights: Weights, X: Array, settings: Settings) -> Array:
    from_input, from_hidden = (
        weights[name].reshape(3, -1, len(_GATES) * _FILTERS)
        for name in ("from_input", "from_hidden")
    )
    drive = steady = convolve(run, X[:, :, None], from_input) + weights["bias"].ravel()
    memory = 0.0
    for done in range(1, _PASSES + 1):
        hidden, memory = _gated(run.xp, drive, weights["peephole"], memory)
        hidden = first(run.xp, hidden, settings["n_columns"], axis=1)
        if done < _PASSES:
            drive = steady + convolve(run, hidden, from_hidden)
    return hidden


def _after_sliding(run: Pass, weights: Weights, X: Array, settings: Settings) -> Array:
    xp, n_positions = run.xp, weights["peephole"].shape[1]
    window = xp.minimum(settings["n_columns"], _WINDOW)
    longest = X.shape[1] - n_positions + 1
    inputs = xp.stack([X.T[start : start + longest] for start in range(n_positions)], axis=2)
    blank = xp.zeros((len(X), n_positions * _FILTERS), X.dtype)
    n_steps = settings["n_columns"] - window + 1
    hidden, _ = run.recur(cell, cell_weights(xp, weights, window), (blank, blank), inputs, n_steps)
    return hidden


def _shapes(window: int, n_classes: int) -> Shapes:
    return {
        "from_input": (3, 1, len(_GATES), _FILTERS),
        "from_hidden": (3, _FILTERS, len(_GATES), _FILTERS),
        "bias": (len(_GATES), _FILTERS),
        "peephole": (3, window, _FILTERS),
        "output": (window, _FILTERS, n_classes),
        "output_bias": (n_classes,),
    }


class ConvLSTMClassifier(StoppingNetwork):
    """A peephole LSTM whose products are convolutions (16 filters, 3 wide), and a softmax.

    Parameters
    ----------
    learning_rate : float
        Adam's step size.
    batch_size, epochs : int
    class_weight : None, "balanced" or dict by class
    random_state : int or None
    patience, averaged, linear_start
        See `StoppingNetwork`.
    whole_row : bool
        Read the whole row as one map, twice. This learns far better from few rows, since each
        column has its own weights in the softmax.

    Attributes
    ----------
    loss_curve_, accuracy_curve_ : ndarray of shape (epochs,)
        Means over each epoch's batches, weighted by `class_weight`.

    Notes
    -----
    Source: Halawani et al. (2024), after Shi et al. (2015). Departure: a row has no time axis.
    Unless `whole_row`, the steps are the places of a window of 4 columns sliding along it. Rows
    never see each other.
    """

    def __init__(
        self,
        learning_rate: float = 1e-3,
        batch_size: int = 32,
        epochs: int = 50,
        class_weight: ClassWeight = None,
        random_state: int | None = 0,
        patience: int = 0,
        averaged: bool = False,
        linear_start: bool = False,
        whole_row: bool = False,
    ) -> None:
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.epochs = epochs
        self.class_weight = class_weight
        self.random_state = random_state
        self.patience = patience
        self.averaged = averaged
        self.linear_start = linear_start
        self.whole_row = whole_row

    def _forward(self) -> Readout:
        return Readout(_after_whole_row if self.whole_row else _after_sliding)

    def _network(self, X: Floats, rng: np.random.Generator) -> Network:
        window, positions, columns = min(X.shape[1], _WINDOW), _WINDOW, bucket(X.shape[1], 16)
        if self.whole_row:
            window, positions = X.shape[1], (columns := bucket(max(X.shape[1], 8), 4))
        shapes = _shapes(window, len(self.classes_))
        weights = starting_weights(rng, shapes, convolutions=("from_input", "from_hidden"))
        weights["peephole"][:] = 0
        weights["bias"][_GATES.index("forget")] = 1
        objective = Objective(CrossEntropy(self._forward()))
        padded = _shapes(positions, self._padded_classes())
        return Network(objective, weights, self._settings(), padded, columns)
