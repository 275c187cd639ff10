"""Tuning each network, compile time included, against the same search in eager PyTorch.

Both sides fit the same candidates on the same three folds of 1,000 rows, two fits at a time. Ours
run on two threads and start with nothing compiled. PyTorch gets two warmed-up processes, since
threads would wait for the interpreter lock. Imports are not timed.
"""

import time

import jax
import numpy as np
import torch
from joblib import Parallel, delayed
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import cardiokit.estimators.networks.training  # noqa: F401
from benchmarks import torch_networks as eager
from benchmarks.timing import timed
from cardiokit.core.parallel import map_tasks, workers
from cardiokit.estimators.folds import split_parts
from cardiokit.estimators.networks.autoencoder import AutoencoderClassifier
from cardiokit.estimators.networks.cnn import ACTIVATIONS, POOLINGS, CNNClassifier
from cardiokit.estimators.networks.conv_lstm import ConvLSTMClassifier
from cardiokit.estimators.networks.rnn import RNNClassifier
from training.tables import print_table

N_CANDIDATES = 20
RATES, DROPOUTS = np.geomspace(1e-4, 1e-2, 20), np.linspace(0, 0.5, 11)
CNN_LAYERS = {
    "activation": ACTIVATIONS,
    "pooling": POOLINGS,
    "filters": range(8, 65),
    "dense_width": range(32, 279),
    "dropout": DROPOUTS,
}
SEARCHES = [  # ours, PyTorch's, columns, epochs, batch sizes, other choices
    (CNNClassifier, eager.cnn, 12, [50], [32], CNN_LAYERS),
    (ConvLSTMClassifier, eager.ConvLSTM, 9, range(10, 41), [16, 32, 64, 128], {}),
    (AutoencoderClassifier, eager.Autoencoder, 24, [30], [128], {"dropout": DROPOUTS}),
    (RNNClassifier, eager.RNN, 64, [30], [32], {}),
]


def trials(n_columns, choices):
    """Every pairing of a random candidate with a fold."""
    X, y = make_classification(1000, n_columns, n_informative=5, random_state=0)
    parts, rng = split_parts(scale(X), y, None, 3, 0), np.random.default_rng(0)
    candidates = [
        {name: rng.choice(options).item() for name, options in choices.items()}
        for _ in range(N_CANDIDATES)
    ]
    return [(candidate, part) for candidate in candidates for part in parts]


def our_accuracy(network, candidate, part):
    return network(**candidate).fit(part.X_train, part.y_train).score(part.X_valid, part.y_valid)


def eager_accuracy(build, candidate, part):
    """With the worker's CPU time, which the parent cannot see."""
    torch.set_num_threads(1)
    start = time.process_time()
    predicted = eager.fit_predict(build, part, **candidate)
    return (predicted == part.y_valid).mean(), time.process_time() - start


def compare(processes, network, build, n_columns, epochs, batch_sizes, layers):
    choices = {"learning_rate": RATES, "epochs": epochs, "batch_size": batch_sizes, **layers}
    work = trials(n_columns, choices)
    processes(delayed(eager_accuracy)(build, c | {"epochs": 1}, part) for c, part in work[:8])
    theirs = timed(lambda: processes(delayed(eager_accuracy)(build, *trial) for trial in work))
    with workers(jobs=2), threadpool_limits(1):
        ours = timed(lambda: map_tasks(lambda trial: our_accuracy(network, *trial), work))
    accuracies, cpu_s = np.transpose(theirs.result)
    best = [np.reshape(side, (-1, 3)).mean(axis=1).max() for side in (ours.result, accuracies)]
    ratios = theirs.wall_s / ours.wall_s, cpu_s.sum() / ours.cpu_s
    return [network.__name__, ours.wall_s, theirs.wall_s, *ratios, *best]


def main():
    jax.config.update("jax_enable_compilation_cache", False)
    with Parallel(n_jobs=2, batch_size=1) as processes:
        rows = [compare(processes, *search) for search in SEARCHES]
    header = ["Network", "Ours (s)", "PyTorch (s)", "Ratio", "CPU ratio"]
    print_table([*header, "Our best accuracy", "PyTorch's"], rows)


if __name__ == "__main__":
    main()
