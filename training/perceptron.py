"""Fitting the small networks that ship with cardiokit."""

import numpy as np
from sklearn.neural_network import MLPClassifier

from cardiokit.core.perceptron import Perceptron


def fit_perceptron(rows, labels, weights, hidden, *, epochs, decay=1e-3, dropout=0.0, seed=0):
    """Adam with a step that falls along a cosine. Scaling the columns is folded into layer one.

    `dropout` is the share of inputs set to their mean, drawn anew for each epoch.
    """
    centre, scale = rows.mean(axis=0, dtype=np.float64), rows.std(axis=0, dtype=np.float64) + 1e-3
    rows = (rows - centre.astype(np.float32)) / scale.astype(np.float32)
    weights = (weights / weights.mean()).astype(np.float32)
    rng, classes = np.random.default_rng(seed), np.unique(labels)
    network = MLPClassifier(
        hidden,
        alpha=decay,
        batch_size=512,
        learning_rate_init=4e-3,
        shuffle=False,
        random_state=seed,
    )
    for epoch in range(epochs):
        order = rng.permutation(len(rows))
        shuffled = rows[order]
        if dropout:
            shuffled *= rng.integers(256, size=rows.shape, dtype=np.uint8) >= 256 * dropout
            shuffled /= np.float32(1 - dropout)
        network.partial_fit(shuffled, labels[order], sample_weight=weights[order], classes=classes)
        step = 2e-3 * (1 + np.cos(np.pi * (epoch + 1) / epochs))
        network._optimizer.learning_rate_init = step  # scikit-learn has no schedule for Adam
    layers, biases = list(network.coefs_), list(network.intercepts_)
    layers[0] = layers[0] / scale[:, None]
    biases[0] = biases[0] - centre @ layers[0]
    # Weights that decayed to denormal numbers would slow every product down.
    layers = [np.where(np.abs(layer) > 1e-12, layer, 0) for layer in layers]
    return Perceptron(*([np.float32(a) for a in part] for part in (layers, biases)))
