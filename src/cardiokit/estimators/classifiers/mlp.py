"""A network with one hidden layer."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import neural_network
from sklearn.exceptions import ConvergenceWarning

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier
from cardiokit.estimators.classifiers.linear import class_probabilities


class MLPClassifier(Classifier):
    """scikit-learn's perceptron with one layer of ReLU units, trained for at most `epochs`."""

    stored = ("weights_", "biases_")

    def __init__(
        self, hidden_units: int = 100, epochs: int = 200, random_state: int | None = 0
    ) -> None:
        self.hidden_units = hidden_units
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        network = neural_network.MLPClassifier(
            (self.hidden_units,), max_iter=self.epochs, random_state=self.random_state
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.fit(*self._labelled_rows(X, y))
            except UserWarning as warning:
                if "interrupted" not in str(warning):
                    raise
                # scikit-learn would keep the half-trained network after Ctrl-C
                raise KeyboardInterrupt from None
        self.weights_, self.biases_ = network.coefs_, network.intercepts_
        self.loss_curve_ = np.array(network.loss_curve_)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        hidden = np.maximum(self._new_rows(X) @ self.weights_[0] + self.biases_[0], 0)
        return class_probabilities(hidden @ self.weights_[1] + self.biases_[1])
