"""A small convolutional network over a train of pulses."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.errors import CardiokitError
from cardiokit.estimators.base import AcceptsMissing, KeepsSinglePrecision
from cardiokit.estimators.columns import observed, scales
from cardiokit.estimators.networks.base import BaseNetworkClassifier, ClassWeight
from cardiokit.estimators.networks.layers import (
    Array,
    Pass,
    Settings,
    Shapes,
    Weights,
    bucket,
    convolve,
    starting_weights,
)
from cardiokit.estimators.networks.objective import Batch, CrossEntropy, Losses, Network, Objective

_FILTERS, _WIDTH = 32, 64
_CONVOLUTIONS = ("conv1", "conv2")
_STAGES = ((0.55, 1.0), (0.3, 0.3), (0.15, 0.06))  # shares of the epochs and of the learning rate
_JITTER_SD = 0.2
_WEIGHT_PENALTY = 5e-4
_DROPOUT = 0.1
_SCALING_PULSES = 20_000


def _jitter(run: Pass, shape: tuple[int, ...]) -> Array:
    """Plus or minus one in training, else zero."""
    return 2 * run.chance(run.xp.full(shape, 0.5, np.float32)) - 1


def _logits(run: Pass, weights: Weights, X: Array, settings: Settings) -> Array:
    xp, n_inputs = run.xp, len(weights["embed"])
    pulses = X.reshape(len(X), -1, n_inputs)
    present, index = pulses[:, :, -1:], xp.arange(n_inputs)
    noise = _jitter(run, pulses.shape) + _jitter(run, (len(X), 1, n_inputs))
    jittered = (index >= settings["n_exact"]) & (index < settings["n_measures"])
    pulses = pulses + noise * jittered * _JITTER_SD

    def unit(x: Array, layer: str) -> Array:
        x = x + weights[f"{layer}_bias"]
        return xp.where(x > 0, x, 0)

    x = run.dense(pulses.reshape(-1, n_inputs), weights["embed"]).reshape(len(X), -1, _FILTERS)
    x = unit(x, "embed") * present
    for layer in _CONVOLUTIONS:
        x = (x + unit(convolve(run, x, weights[layer]), layer)) * present
    mean = x.sum(axis=1) / xp.maximum(present.sum(axis=1), 1)
    pooled = run.dropout(xp.concatenate([mean, x.max(axis=1)], axis=1), _DROPOUT)
    hidden = unit(run.dense(pooled, weights["dense"]), "dense")
    return run.dense(hidden, weights["output"]) + weights["output_bias"]


def _loss(run: Pass, weights: Weights, batch: Batch, settings: Settings) -> Losses:
    outcome = CrossEntropy(_logits)(run, weights, batch, settings)
    squares = sum((values * values).sum() for values in weights.values())
    return outcome._replace(cost=outcome.cost + _WEIGHT_PENALTY * squares)


def _shapes(n_inputs: int, n_classes: int) -> Shapes:
    kernels: Shapes = {
        "embed": (n_inputs, _FILTERS),
        **dict.fromkeys(_CONVOLUTIONS, (3, _FILTERS, _FILTERS)),
        "dense": (2 * _FILTERS, _WIDTH),
        "output": (_WIDTH, n_classes),
    }
    return kernels | {f"{name}_bias": shape[-1:] for name, shape in kernels.items()}


class PulseTrainClassifier(AcceptsMissing, KeepsSinglePrecision, BaseNetworkClassifier):
    """Two residual convolutions along the pulses, their mean and maximum, and a dense layer.

    The maximum sees a single ectopic beat wherever it falls, and the mean sees a lasting rhythm.

    Parameters
    ----------
    n_measures : int, optional
        A row is a series of pulses with this many columns each; by default it is one pulse. The
        columns need no scaling. A pulse of NaN alone is absent.
    n_exact : int
        The measures after this many are jittered in training, per pulse and per row, so that the
        network cannot lean on one patient's pulse shape.
    learning_rate : float
        Adam's first step size; it is lowered twice.
    epochs, batch_size : int
    class_weight : None, "balanced" or dict by class
    random_state : int or None
    """

    stored = (*BaseNetworkClassifier.stored, "centres_", "scales_")

    def __init__(
        self,
        n_measures: int | None = None,
        n_exact: int = 0,
        learning_rate: float = 5e-3,
        epochs: int = 20,
        batch_size: int = 64,
        class_weight: ClassWeight = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_measures = n_measures
        self.n_exact = n_exact
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.class_weight = class_weight
        self.random_state = random_state

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each row's probability of each class."""
        return softmax(self._apply(_logits, self._inputs(self._new_rows(X))), axis=1)

    def _fit(self, X: Floats, codes: Ints, epochs: int | None = None) -> None:
        from cardiokit.estimators.networks.training import train

        self._check_parameters()
        rng = np.random.default_rng(self.random_state)
        self._learn_scaling(X, rng)
        rows = Batch(self._inputs(X), codes, self._class_shares(codes)[codes])
        network, stages = self._network(rows.X, rng), []
        for share, slowing in _STAGES:
            trained = train(
                network,
                rows,
                learning_rate=self.learning_rate * slowing,
                epochs=max(round(share * (epochs or self.epochs)), 1),
                batch_size=int(self.batch_size),
                rng=rng,
            )
            network = network._replace(weights=trained.weights)
            stages.append(trained)
        self.weights_ = network.weights
        self.loss_curve_ = np.concatenate([stage.loss_curve for stage in stages])
        self.accuracy_curve_ = np.concatenate([stage.accuracy_curve for stage in stages])

    def _learn_scaling(self, X: Floats, rng: np.random.Generator) -> None:
        n_measures = self.n_measures or X.shape[1]
        if X.shape[1] % n_measures:
            raise CardiokitError(
                f"{X.shape[1]} columns are no whole number of pulses of {n_measures} measures."
            )
        pulses = X.reshape(-1, n_measures)
        pulses = pulses[rng.permutation(len(pulses))[:_SCALING_PULSES]].astype(np.float64)
        self.centres_, self.scales_ = observed(np.nanmedian, pulses), scales(pulses)

    def _inputs(self, X: Floats) -> Floats:
        """Scores softly limited to three deviations, and a last measure: whether it is present."""
        pulses = X.reshape(len(X), -1, len(self.centres_))
        inputs = np.zeros((*pulses.shape[:2], self._n_inputs()), np.float32)
        scores = inputs[:, :, : pulses.shape[2]]
        np.subtract(pulses, self.centres_, out=scores)
        scores /= (3 * self.scales_).astype(np.float32)
        np.tanh(scores, out=scores)
        scores *= 3
        missing = np.isnan(scores)
        scores[missing], inputs[:, :, -1] = 0, ~missing.all(axis=2)
        return inputs.reshape(len(X), -1)

    def _n_inputs(self) -> int:
        return bucket(len(self.centres_) + 1, 20)

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"n_measures": len(self.centres_), "n_exact": self.n_exact}

    def _network(self, X: Floats, rng: np.random.Generator) -> Network:
        n_inputs = self._n_inputs()
        weights = starting_weights(rng, _shapes(n_inputs, len(self.classes_)), _CONVOLUTIONS)
        padded = _shapes(n_inputs, self._padded_classes())
        objective = Objective(_loss)
        return Network(objective, weights, self._settings(), padded, X.shape[1])
