"""A tied-weight autoencoder whose code is then fine-tuned to classify."""

from typing import Any

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.estimators.networks.base import (
    ClassWeight,
    checked_dropout,
    unlabelled,
)
from cardiokit.estimators.networks.layers import (
    Array,
    Pass,
    Settings,
    Shapes,
    Weights,
    bucket,
    starting_weights,
)
from cardiokit.estimators.networks.objective import (
    Batch,
    CrossEntropy,
    Losses,
    Network,
    Objective,
    Readout,
)
from cardiokit.estimators.networks.stopping import StoppingNetwork

_WEIGHT_PENALTY = 1e-4


def _code(run: Pass, weights: Weights, X: Array, settings: Settings) -> Array:
    code = run.xp.tanh(run.dense(X, weights["encoder"]) + weights["encoder_bias"])
    return run.dropout(code, settings["dropout"])


def _reconstruction(run: Pass, weights: Weights, batch: Batch, settings: Settings) -> Losses:
    code = _code(run, weights, batch.X, settings)
    rebuilt = run.dense(code, weights["encoder"].T) + weights["decoder_bias"]
    errors = ((rebuilt - batch.X) ** 2).sum(axis=1)
    penalty = _WEIGHT_PENALTY * (weights["encoder"] ** 2).sum()
    return Losses((errors * batch.share).sum() + penalty, errors)


_logits = Readout(_code)


def _shapes(n_columns: int, n_units: int, n_classes: int) -> tuple[Shapes, Shapes, Shapes]:
    """Those of the encoder, the decoder and the softmax."""
    return (
        {"encoder": (n_columns, n_units), "encoder_bias": (n_units,)},
        {"decoder_bias": (n_columns,)},
        {"output": (n_units, n_classes), "output_bias": (n_classes,)},
    )


class AutoencoderClassifier(StoppingNetwork):
    """One tanh layer, trained first to rebuild its input and then under a softmax.

    Parameters
    ----------
    hidden_units : int
        Width of the code.
    dropout : float
        Share of the code dropped in both stages.
    learning_rate : float
        Adam's step size.
    epochs : int
        Epochs of each stage.
    batch_size : int
    class_weight : None, "balanced" or dict by class
        Weights of the second stage.
    random_state : int or None
    patience, averaged, linear_start
        See `StoppingNetwork`. They act on the second stage.
    pretraining_epochs : int or None
        Epochs of the first stage, if not `epochs`.

    Attributes
    ----------
    reconstruction_curve_ : ndarray of shape (epochs,)
        The first stage's squared error per row.
    loss_curve_, accuracy_curve_ : ndarray of shape (epochs,)
        The second stage's means over each epoch's batches, weighted by `class_weight`.

    Notes
    -----
    Source: Sinnoor and Janardhan (2023). Departure: the paper names two losses. Here penalised
    squared error trains the autoencoder, and cross-entropy the classifier.
    """

    stored = (*StoppingNetwork.stored, "reconstruction_curve_")
    counts = (*StoppingNetwork.counts, "hidden_units")
    _logits = _logits

    def __init__(
        self,
        hidden_units: int = 512,
        dropout: float = 0.14,
        learning_rate: float = 1e-3,
        epochs: int = 30,
        batch_size: int = 128,
        class_weight: ClassWeight = "balanced",
        random_state: int | None = 0,
        patience: int = 0,
        averaged: bool = False,
        linear_start: bool = False,
        pretraining_epochs: int | None = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.class_weight = class_weight
        self.random_state = random_state
        self.patience = patience
        self.averaged = averaged
        self.linear_start = linear_start
        self.pretraining_epochs = pretraining_epochs

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"dropout": checked_dropout(self.dropout)}

    def _network(self, X: Floats, rng: np.random.Generator) -> Network:
        settings, columns = self._settings(), bucket(X.shape[1], 32)
        encoder, decoder, softmax = _shapes(X.shape[1], self.hidden_units, len(self.classes_))
        # Padded units and columns have no weights, so they stay at zero and need no mask.
        padded_encoder, padded_decoder, padded_softmax = _shapes(
            columns, bucket(self.hidden_units, 256), self._padded_classes()
        )
        weights = starting_weights(rng, encoder | decoder)
        autoencoder = Network(
            Objective(_reconstruction), weights, settings, padded_encoder | padded_decoder, columns
        )
        first_stage = self._train(autoencoder, unlabelled(X), rng, self.pretraining_epochs)
        pretrained, self.reconstruction_curve_, _ = first_stage
        weights = {name: pretrained[name] for name in encoder} | starting_weights(rng, softmax)
        objective = Objective(CrossEntropy(_logits))
        return Network(objective, weights, settings, padded_encoder | padded_softmax, columns)
