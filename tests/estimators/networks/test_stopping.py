import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from cardiokit.estimators import CNNClassifier, ConvLSTMClassifier, RNNClassifier
from cardiokit.estimators.folds import Part
from cardiokit.estimators.networks import training
from cardiokit.estimators.networks.objective import Batch, CrossEntropy, Network, Objective

SMALL_CNN = {"filters": 16, "dense_width": 64, "activation": "tanh", "pooling": "average"}


def noisy(n, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 7))
    return X, (X[:, 0] - X[:, 1] + rng.logistic(size=n) > 0).astype(int)


def linear(run, weights, X, settings):
    return X @ weights["kernel"]


def descent(pauses, **options):
    (X, y), objective = noisy(100, 0), Objective(CrossEntropy(linear), **options)
    network = Network(
        objective, {"kernel": np.zeros((7, 2))}, {"n_classes": 2}, {"kernel": (8, 4)}, 8
    )
    schedule = {"learning_rate": 0.05, "batch_size": 128, "rng": np.random.default_rng(0)}
    found = training.descend(network, Batch(X, y, np.ones(100)), pauses, **schedule)
    return np.array([trained.weights["kernel"] for trained in found])


def test_pausing_changes_nothing():
    np.testing.assert_array_equal(descent([1, 5, 64, 70])[-1], descent([70])[0])


def test_the_average_by_hand():
    steps = np.arange(1, 21)
    expected = np.average(descent(steps.tolist()), axis=0, weights=steps * (steps + 1))
    assert descent([20], averaged=True)[0] == pytest.approx(expected, abs=1e-5)


def test_a_larger_budget_is_no_worse():
    (X, y), (X_new, y_new) = noisy(200, 0), noisy(3000, 1)

    def loss(**options):
        network = RNNClassifier(learning_rate=0.01, **options).fit(X, y)
        return log_loss(y_new, network.predict_proba(X_new))

    assert loss(epochs=400, patience=2) == loss(epochs=60, patience=2) < loss(epochs=400) - 0.2


def test_stopping_goes_by_other_patients():
    rng = np.random.default_rng(0)
    patients = np.arange(600) // 10
    X, y = rng.normal(size=(60, 7))[patients], rng.integers(2, size=60)[patients]
    network = RNNClassifier(learning_rate=0.01, patience=2)
    by_rows = len(network.fit(X, y).loss_curve_)
    assert len(network.fit(X, y, groups=patients).loss_curve_) < by_rows / 3


def test_a_fold_may_lack_classes():
    X, y = noisy(90, 0)
    y[:3] = 2
    parts = [Part(X[3:], y[3:], X[:30], y[:30]), Part(X[:3], y[:3], X[30:], y[30:])]
    first, second = RNNClassifier(patience=1).fit(X, y, parts=parts).out_of_fold_
    assert (first[:, 2] == 0).all()
    assert (second[:, 2] == 1).all()


@pytest.mark.parametrize(
    "network", [CNNClassifier(embed=True, **SMALL_CNN), ConvLSTMClassifier(whole_row=True)]
)
def test_a_linear_start_agrees_with_the_regression(network):
    (X, y), (X_new, _) = noisy(300, 0), noisy(300, 1)
    network.set_params(linear_start=True, epochs=1, learning_rate=1e-9).fit(X, y)
    expected = LogisticRegression(C=0.6 / 7).fit(X, y).predict_proba(X_new)
    assert np.abs(network.predict_proba(X_new) - expected).mean() < 0.02


def test_a_linear_start_goes_on_to_what_is_not_linear():
    X = np.random.default_rng(0).normal(size=(900, 6))
    y = (X[:, 2] * X[:, 3] > 0).astype(int)
    options = {"whole_row": True, "linear_start": True, "averaged": True, "patience": 2}
    network = ConvLSTMClassifier(0.03, **options).fit(X[:600], y[:600])
    assert network.score(X[600:], y[600:]) > 0.9


def test_the_whole_row_lstm_by_hand():
    X, y = noisy(40, 0)
    network = ConvLSTMClassifier(0.05, epochs=3, whole_row=True).fit(X, y)
    w = network.weights_

    def convolved(maps, kernel):
        padded = np.pad(maps, ((0, 0), (1, 1), (0, 0)))
        return sum(np.einsum("npc,cgf->gnpf", padded[:, k : k + 7], kernel[k]) for k in range(3))

    def gate(x):
        return 1 / (1 + np.exp(-x))

    hidden = memory = np.zeros((40, 7, 16))
    for _ in range(2):
        drive = convolved(X[..., None], w["from_input"]) + convolved(hidden, w["from_hidden"])
        i, f, c, o = drive + w["bias"][:, None, None]
        peep_i, peep_f, peep_o = w["peephole"]
        memory = gate(f + peep_f * memory) * memory + gate(i + peep_i * memory) * np.tanh(c)
        hidden = gate(o + peep_o * memory) * np.tanh(memory)
    logits = np.einsum("npf,pfk->nk", hidden, w["output"]) + w["output_bias"]
    assert network.predict_proba(X) == pytest.approx(softmax(logits, axis=1), abs=1e-6)
