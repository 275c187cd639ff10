"""Small fully connected networks as plain arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats

_BLOCK_ROWS = 64  # BLAS keeps products this small on the calling thread


class Perceptron(NamedTuple):
    """Layers of float32 weights and biases, with rectifiers between them."""

    weights: list[Floats]
    biases: list[Floats]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Perceptron:
        """Read `weights0`, `biases0`, `weights1` and so on."""
        return cls(*([arrays[f"{p}{k}"] for k in range(len(arrays) // 2)] for p in cls._fields))

    def logits(self, rows: Floats) -> Floats:
        """The last layer's output, as (n_rows, n_outputs)."""
        n_whole = len(rows) - len(rows) % _BLOCK_ROWS
        blocks = rows[:n_whole].reshape(-1, _BLOCK_ROWS, rows.shape[1])
        outputs = [self._forward(blocks[k : k + 16]) for k in range(0, len(blocks), 16)]
        return np.concatenate([*outputs, self._forward(rows[n_whole:])])

    def _forward(self, rows: Floats) -> Floats:
        for k, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            if k:
                rows *= rows > 0
            rows = rows @ weights
            rows += biases
        return rows.reshape(-1, rows.shape[-1])


def softmax(logits: Floats) -> Floats:
    """Probabilities from rows of logits."""
    odds = np.exp(logits.T - np.ascontiguousarray(logits.T).max(axis=0), order="C")
    return (odds / odds.sum(axis=0)).T
