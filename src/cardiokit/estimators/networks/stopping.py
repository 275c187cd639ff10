"""Networks that learn from other patients how long to train."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import clone

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.parallel import map_tasks
from cardiokit.estimators.classifiers.blend import spread_over
from cardiokit.estimators.folds import Part, split_parts
from cardiokit.estimators.losses import calibrated_losses
from cardiokit.estimators.networks.base import BaseNetworkClassifier
from cardiokit.estimators.networks.linear_start import linear_readout
from cardiokit.estimators.networks.objective import Batch, Network
from cardiokit.swarm.driver import check_count

_FOLDS = 3
_GROWTH = 1.4  # of the epochs from one check to the next
_FEWEST_STEPS = 25  # before giving up: a network may start on a plateau
_LEAST_GAIN = 0.002
_DAMPING = 0.01


class Rehearsal(NamedTuple):
    """The best number of epochs, and each part's validation probabilities after so many.

    `curve` is what `StoppingNetwork` keeps as `validation_curve_`.
    """

    epochs: int
    probabilities: list[Floats]
    curve: Floats


class StoppingNetwork(BaseNetworkClassifier):
    """A network with three aids against overfitting.

    Parameters
    ----------
    patience : int
        With 0, train for `epochs`. Otherwise first train on inner folds of patients, and check
        their validation rows each time the epochs have grown by 40%. Give up after so many checks
        without gain, then train on all rows for the best number of epochs.
    averaged : bool
        Predict with a running average of the weights, which is steadier than the last of them.
    linear_start : bool
        Start the last layer where the network agrees with a ridge logistic regression, and keep
        Adam from magnifying faint gradients. On a few hundred rows, a network that starts at random
        learns noise before it has learnt the linear trend.

    Attributes
    ----------
    out_of_fold_ : list of ndarray
        With `patience`, the probabilities of each inner fold's validation rows.
    validation_curve_ : ndarray of shape (5, checks)
        With `patience`: the epochs at each check, the log loss and accuracy of the validation rows,
        and those of the training rows in the last epoch.
    """

    patience: int
    averaged: bool
    linear_start: bool

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        parts: Sequence[Part] | None = None,
    ) -> Self:
        """Train on standardised rows. Stop by the prepared `parts`, or by folds of `groups`."""
        X, codes = self._labelled_rows(X, y)
        check_count("patience", self.patience, least=0)
        epochs = None
        if self.patience:
            parts = parts or split_parts(X, self.classes_[codes], groups, _FOLDS, self.random_state)
            rehearsal = self.rehearse(parts, self.classes_)
            epochs, self.validation_curve_ = rehearsal.epochs, rehearsal.curve
            self.out_of_fold_ = self._out_of_fold(rehearsal, parts)
        self._fit(X, codes, epochs)
        return self

    def rehearse(self, parts: Sequence[Part], classes: NDArray[np.generic]) -> Rehearsal:
        """Train a copy on each of `parts` in step, until that stops helping on their validation.

        The probabilities have a column for each of `classes`. This network stays unfitted.
        """
        self._check_parameters()
        checks = _checks(int(self.epochs))
        runs = [clone(self)._validated(part, classes, checks) for part in parts]
        truth = np.searchsorted(classes, np.concatenate([part.y_valid for part in parts]))
        steps_per_epoch = -(-len(parts[0].y_train) // self.batch_size)
        least, waited, curve = np.inf, 0, []
        for epochs in checks:
            probabilities, learnt = zip(*map_tasks(next, runs, local=True), strict=True)
            figures = _plain_figures(np.vstack(probabilities), truth)
            curve.append((epochs, *figures, *np.mean(learnt, axis=0)))
            loss = calibrated_losses(probabilities, truth).mean()
            waited = 0 if loss < (1 - _LEAST_GAIN) * least else waited + 1
            if loss < least:
                least, best = loss, (epochs, list(probabilities))
            if waited >= self.patience and epochs * steps_per_epoch >= _FEWEST_STEPS:
                break
        return Rehearsal(*best, np.transpose(curve))

    def _out_of_fold(self, rehearsal: Rehearsal, parts: Sequence[Part]) -> list[Floats]:
        return rehearsal.probabilities

    def _start(self, X: Floats, codes: Ints) -> tuple[Network, Batch, np.random.Generator]:
        network, rows, rng = super()._start(X, codes)
        objective = network.objective._replace(averaged=bool(self.averaged))
        if self.linear_start:
            self.weights_ = network.weights
            hidden = partial(self._apply, self._forward().hidden, dtype=np.float32)
            network.weights.update(linear_readout(network.weights, hidden, rows, rng))
            objective = objective._replace(epsilon=_DAMPING)
        return network._replace(objective=objective), rows, rng

    def _validated(
        self, part: Part, classes: NDArray[np.generic], checks: Sequence[int]
    ) -> Iterator[tuple[Floats, tuple[float, float]]]:
        """The validation rows' probabilities and the curves' ends, after each of `checks`."""
        while (part.y_train == part.y_train[0]).all():
            yield spread_over(classes, part.y_train[:1], np.ones((len(part.y_valid), 1))), (0, 1)
        X, codes = self._labelled_rows(part.X_train, part.y_train)
        valid = np.asarray(part.X_valid, np.float32)
        for trained in self._descend(*self._start(X, codes), checks):
            self.weights_ = trained.weights
            logits = self._apply(self._forward(), valid, np.float32).astype(np.float64)
            learnt = trained.loss_curve[-1], trained.accuracy_curve[-1]
            yield spread_over(classes, self.classes_, softmax(logits, axis=1)), learnt


def _checks(most_epochs: int) -> list[int]:
    checks = [1]
    while checks[-1] < most_epochs:
        checks.append(min(max(round(_GROWTH * checks[-1]), checks[-1] + 1), most_epochs))
    return checks


def _plain_figures(probabilities: Floats, truth: Ints) -> tuple[float, float]:
    own = probabilities[np.arange(len(truth)), truth]
    return -np.log(own.clip(1e-15)).mean(), (probabilities.argmax(axis=1) == truth).mean()
