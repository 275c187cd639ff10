import os
import pickle
import subprocess
import sys

import jax
import numpy as np
import pytest
from scipy.special import softmax

from cardiokit.core.errors import CardiokitError
from cardiokit.core.parallel import map_tasks, workers
from cardiokit.estimators.networks import training
from cardiokit.estimators.networks.cnn import CNNClassifier
from cardiokit.estimators.networks.objective import (
    Batch,
    CrossEntropy,
    Losses,
    Network,
    Objective,
)

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(100, 7)), RNG.integers(3, size=100)
SMALL = {"filters": 9, "dense_width": 33, "epochs": 2}


def linear(run, weights, X, settings):
    return X @ weights["kernel"]


def fit_linear(objective, rows, **schedule):
    start, padded = {"kernel": np.zeros((7, 3))}, {"kernel": (8, 4)}
    network = Network(objective, start, {"n_classes": 3}, padded, 8)
    return training.train(network, rows, rng=np.random.default_rng(0), **schedule)


def run_python(code, stdin):
    done = subprocess.run(
        [sys.executable, "-c", code], input=stdin, capture_output=True, check=True
    )
    assert done.stderr == b""
    return pickle.loads(done.stdout)


@pytest.mark.parametrize("max_norm", [None, 0.1])
def test_full_batches_follow_adam_by_hand(max_norm):
    share, W, mean, square, losses = 1.0 + Y, np.zeros((7, 3)), 0, 0, []
    for step in range(1, 101):  # more than one block
        p = softmax(X @ W, axis=1)
        losses.append(np.average(-np.log(p[np.arange(100), Y]), weights=share))
        gradient = X.T @ ((p - np.eye(3)[Y]) * share[:, None]) / 100
        gradient *= min(1, (max_norm or np.inf) / np.linalg.norm(gradient))
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        W -= 0.003 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    objective = Objective(CrossEntropy(linear), max_gradient_norm=max_norm)
    rows = Batch(X, Y, share)
    trained = fit_linear(objective, rows, learning_rate=0.003, epochs=100, batch_size=10**6)
    assert trained.weights["kernel"] == pytest.approx(W, abs=1e-4)
    assert trained.loss_curve == pytest.approx(losses, abs=1e-4)


@pytest.mark.parametrize("n_rows", [1, 33, 9000])
def test_every_epoch_sees_every_row_once(n_rows):
    values = np.random.default_rng(0).normal(size=(n_rows, 7))
    rows = Batch(values, np.zeros(n_rows), np.ones(n_rows))
    trained = fit_linear(Objective(first_column), rows, learning_rate=1, epochs=3, batch_size=32)
    assert trained.loss_curve == pytest.approx([values[:, 0].mean()] * 3, abs=1e-6)


def first_column(run, weights, batch, settings):
    return Losses(weights["kernel"].sum(), batch.X[:, 0])


def test_a_search_on_four_threads_compiles_once(monkeypatch):
    traces, advance = [], training._advance
    monkeypatch.setattr(training, "_compiled", {})
    monkeypatch.setattr(training, "_advance", lambda *given: traces.append(1) or advance(*given))
    changes = [
        {"learning_rate": 0.01, "dropout": 0.3, "epochs": 1},
        {"activation": "tanh", "pooling": "stochastic", "dropout": 0},
        {"filters": np.int64(32), "dense_width": 144},
        {"class_weight": "balanced", "random_state": 1},
    ]

    def fit(k):
        model = CNNClassifier(**SMALL | changes[k])
        return model.fit(X[: 20 + 25 * k, : 1 + 2 * k], Y[: 20 + 25 * k]).predict_proba(
            X[:, : 1 + 2 * k]
        )

    with workers(jobs=4):
        together = map_tasks(fit, range(4))
    assert len(traces) == 1
    assert np.array_equal(together, [fit(k) for k in range(4)])


def test_a_seed_gives_the_same_bits_in_another_process_on_one_core():
    model = CNNClassifier(dropout=0.2, pooling="stochastic", epochs=2)
    one_core = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    code = f"""
import os, pickle, sys
{one_core if hasattr(os, "sched_setaffinity") else ""}
import jax
jax.config.update("jax_enable_x64", True)
before = dict(jax.config.values)
model, X, y = pickle.load(sys.stdin.buffer)
weights = model.fit(X, y).weights_
assert before.items() <= jax.config.values.items()
pickle.dump(weights, sys.stdout.buffer)
"""
    elsewhere = run_python(code, pickle.dumps((model, X, Y)))
    here = model.fit(X, Y).weights_
    assert jax.tree.all(jax.tree.map(np.array_equal, here, elsewhere))
    other = model.set_params(random_state=1).fit(X, Y).weights_
    assert not np.array_equal(here["output"], other["output"])


def test_prediction_needs_no_jax():
    model = CNNClassifier(**SMALL).fit(X, Y)
    code = """
import pickle, sys
model, X = pickle.load(sys.stdin.buffer)
pickle.dump((model.predict_proba(X), "jax" in sys.modules), sys.stdout.buffer)
"""
    probabilities, imported = run_python(code, pickle.dumps((model, X)))
    assert np.array_equal(probabilities, model.predict_proba(X))
    assert not imported


@pytest.mark.parametrize(("learning_rate", "scale"), [(1e30, 1), (1e-3, 1e300)])
def test_a_diverged_fit_is_an_error(learning_rate, scale):
    with pytest.raises(CardiokitError, match="diverged"):
        CNNClassifier(learning_rate, **SMALL).fit(X * scale, Y)


def test_an_option_that_the_compiler_no_longer_knows_is_left_out(monkeypatch):
    expected = CNNClassifier(**SMALL).fit(X, Y).predict_proba(X)
    monkeypatch.setattr(training, "_compiled", {})
    monkeypatch.setattr(training, "_COMPILER_OPTIONS", {"xla_renamed_long_ago": True})
    found = CNNClassifier(**SMALL).fit(X, Y).predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-3)
