"""Whole commands, each in a new process: seconds and peak memory, at usual size and larger.

Usage: python -m benchmarks.commands [WORD...], to run only the rows that contain a word.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import timed_process
from training.tables import print_table

TABLES = {"1k.csv": 1_000, "10k.csv": 10_000, "1m.csv": 1_000_000}
COMMANDS = """\
--help
recipes
datasets
audit 1k.csv
audit 10k.csv
audit 1m.csv
evaluate 1k.csv --recipe iooa-crso-cnn --budget quick
evaluate 1k.csv --recipe iooa-crso-cnn
evaluate 1k.csv --recipe bmo-clstm-pdo --budget quick
evaluate 1k.csv --recipe bmo-clstm-pdo
evaluate 1k.csv
evaluate 10k.csv
evaluate 1m.csv --budget quick
evaluate cardio-train --recipe iooa-crso-cnn --budget quick
evaluate cardio-train --recipe bmo-clstm-pdo --budget quick
evaluate mitdb --recipe ifoa-autoencoder --budget quick
evaluate mitdb --recipe mkpca-rbm-rnn --budget quick
evaluate mitdb --budget quick
evaluate cinc2017 --budget quick
evaluate liu2022 --budget quick
evaluate liu2022 --recipe ppg-classifiers --budget quick --set reducer=all --set classifier=all
train 1k.csv --out model
predict model 1k.csv
predict model 1m.csv
predict model 1k.csv --explain
predict model 10k.csv --explain
demo"""


def table(n_rows, seed=0):
    """Thirteen columns of measurements and codes, some with gaps."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 13))
    y = X[:, ::3].sum(axis=1) + X[:, 1] ** 2 + rng.logistic(size=n_rows) > 1.5
    X[:, 6:] = np.digitize(X[:, 6:], [-0.5, 0.5])
    X[:, ::4] = np.where(rng.random((n_rows, 4)) < 0.05, np.nan, X[:, ::4])
    return pd.DataFrame(X.round(2)).add_prefix("x").assign(y=y * 1)


def main(words):
    commands = [c for c in COMMANDS.split("\n") if not words or any(w in c for w in words)]
    with tempfile.TemporaryDirectory() as folder:
        for name, n_rows in TABLES.items():
            if any(name in command for command in commands):
                table(n_rows).to_csv(Path(folder, name), index=False)

        def row(number, command):
            arguments = command.split()
            if arguments[1:2] and arguments[1] in TABLES:
                arguments += ["--target", "y"]
            # An empty cache, so features and networks are computed; numba's kernels are kept.
            environment = {**os.environ, "XDG_CACHE_HOME": f"{folder}/cache{number}"}
            program = [sys.executable, "-m", "cardiokit", *arguments]
            run = timed_process(program, cwd=folder, env=environment)
            return f"`{command}`", f"{run.wall_s:.1f}", f"{run.result:.0f}"

        print_table(["Command", "Seconds", "MiB"], map(row, range(len(commands)), commands))


if __name__ == "__main__":
    main(sys.argv[1:])
