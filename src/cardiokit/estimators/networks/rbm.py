"""The Gaussian restricted Boltzmann machine, as a transformer and as a classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier
from cardiokit.estimators.classifiers.linear import LogisticClassifier
from cardiokit.estimators.networks.base import BaseNetwork, unlabelled
from cardiokit.estimators.networks.layers import (
    Array,
    Pass,
    Settings,
    Shapes,
    Weights,
    bucket,
    sigmoid,
    starting_weights,
)
from cardiokit.estimators.networks.objective import Batch, Losses, Network, Objective

_MOMENTUM = 0.5
_DECAY = 1e-4


def _hidden_drive(weights: Weights, visible: Array) -> Array:
    return visible @ weights["coupling"] + weights["hidden_bias"]


def _free_energy(xp: Any, weights: Weights, visible: Array) -> Array:
    spread = 0.5 * ((visible - weights["visible_bias"]) ** 2).sum(axis=1)
    return spread - xp.logaddexp(0, _hidden_drive(weights, visible)).sum(axis=1)


def _contrast(run: Pass, weights: Weights, batch: Batch, settings: Settings) -> Losses:
    """A cost whose gradient is contrastive divergence's: the data's free energy less its echo's."""
    hidden = run.chance(sigmoid(run.xp, _hidden_drive(weights, batch.X)))
    echo = run.constant(hidden @ weights["coupling"].T + weights["visible_bias"])
    gaps = _free_energy(run.xp, weights, batch.X) - _free_energy(run.xp, weights, echo)
    penalty = 0.5 * settings["penalty"] * (weights["coupling"] ** 2).sum()
    return Losses((gaps * batch.share).sum() + penalty, ((echo - batch.X) ** 2).sum(axis=1))


def _shapes(n_columns: int, n_units: int) -> Shapes:
    return {
        "coupling": (n_columns, n_units),
        "hidden_bias": (n_units,),
        "visible_bias": (n_columns,),
    }


class GaussianRBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseNetwork):
    """Binary hidden units over Gaussian visible units of variance 1. Standardise the columns.

    Parameters
    ----------
    n_components : int
        Hidden units.
    learning_rate : float
        Step size of one-step contrastive divergence, with momentum 0.5 and weight decay 1e-4.
    epochs, batch_size : int
    random_state : int or None

    Attributes
    ----------
    loss_curve_ : ndarray of shape (epochs,)
        Squared reconstruction error per row.

    Notes
    -----
    Source: Kusuma and Jothi (2022). Departure: the Gibbs step samples the hidden units but takes
    the visible units' means. With their noise added, uncorrelated columns such as principal
    components already fit the model with no weights at all, and it learns nothing.
    """

    stored = ("weights_", "loss_curve_")
    counts = (*BaseNetwork.counts, "n_components")

    def __init__(
        self,
        n_components: int = 64,
        learning_rate: float = 0.005,
        epochs: int = 50,
        batch_size: int = 32,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the distribution of the rows; labels are not used."""
        X = self._training_rows(X)
        self._check_parameters()
        rng, columns = np.random.default_rng(self.random_state), bucket(X.shape[1], 32)
        weights = starting_weights(rng, _shapes(X.shape[1], self.n_components))
        weights["visible_bias"] = X.mean(axis=0)
        weights["hidden_bias"] = -weights["visible_bias"] @ weights["coupling"]
        settings = {"penalty": _DECAY / float(self.learning_rate)}  # the rate scales no decay
        padded = _shapes(columns, self.n_components)
        network = Network(Objective(_contrast, _MOMENTUM), weights, settings, padded, columns)
        self.weights_, self.loss_curve_, _ = self._train(network, unlabelled(X), rng)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The probability that each hidden unit is on."""
        X = self._new_rows(X)
        return sigmoid(np, _hidden_drive(self.weights_, X))

    def free_energy(self, X: ArrayLike) -> Floats:
        """Each row's negative log density, up to one constant."""
        X = self._new_rows(X)
        return _free_energy(np, self.weights_, X)

    @property
    def _n_features_out(self) -> int:
        return len(self.weights_["hidden_bias"])


class RBMClassifier(Classifier):
    """One `GaussianRBM` per class, and logistic regression on their free energies.

    Parameters
    ----------
    n_components, learning_rate, epochs, batch_size, random_state
        As for `GaussianRBM`.
    class_weight : {None, "balanced"}
        Weights of the logistic regression.

    Attributes
    ----------
    loss_curve_ : ndarray of shape (epochs,)
        Squared reconstruction error per row, each by its own class's machine.

    Notes
    -----
    Source: Kusuma and Jothi (2022), who compare the machines' log probabilities. Departure: those
    need normalisers that cannot be computed, so the regression learns them.
    """

    stored = ("machines_", "regression_", "loss_curve_")

    def __init__(
        self,
        n_components: int = 64,
        learning_rate: float = 0.005,
        epochs: int = 50,
        batch_size: int = 32,
        class_weight: str | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on standardised rows."""
        X, codes = self._labelled_rows(X, y)
        shared = {name: getattr(self, name) for name in GaussianRBM().get_params()}
        self.machines_ = [GaussianRBM(**shared).fit(X[codes == code]) for code in np.unique(codes)]
        curves = [machine.loss_curve_ for machine in self.machines_]
        self.loss_curve_ = np.average(curves, axis=0, weights=np.bincount(codes))
        regression = LogisticClassifier(class_weight=self.class_weight)
        self.regression_ = regression.fit(self._energies(X), codes)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each row's probability of each class."""
        energies = self._energies(self._new_rows(X))
        return self.regression_.predict_proba(energies)

    def _energies(self, X: Floats) -> Floats:
        """Less each row's mean, which is large and says nothing of its class."""
        energies = np.column_stack([machine.free_energy(X) for machine in self.machines_])
        return energies - energies.mean(axis=1, keepdims=True)
