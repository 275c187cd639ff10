"""Small convolutional networks over several leads, as plain arrays.

Series are (..., steps, channels). `xp` is NumPy or, in training, PyTorch, so that one forward pass
serves both.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

Array = Any


class Layers:
    """Layer `name` is the matrix `name.w`, with a row for each tap and input, and `name.b`."""

    def __init__(self, arrays: Mapping[str, Array], xp: Any = np) -> None:
        self.arrays, self.xp = arrays, xp

    def linear(self, name: str, x: Array) -> Array:
        weights = self.arrays[f"{name}.w"]
        y = x.reshape(-1, x.shape[-1]) @ weights
        y += self.arrays[f"{name}.b"]
        return y.reshape(*x.shape[:-1], weights.shape[1])

    def dense(self, name: str, x: Array) -> Array:
        return self.linear(name, x).clip(min=0)

    def reduce(self, name: str, x: Array, stride: int) -> Array:
        """A convolution over three strides' worth of steps; their count must divide by `stride`."""
        folded = x.reshape(*x.shape[:-2], -1, stride * x.shape[-1])
        return self.dense(name, self._with_neighbours(folded, 1))

    def widen(self, name: str, x: Array, *dilations: int) -> Array:
        """A residual convolution of three taps for each dilation."""
        for dilation in dilations:
            x = x + self.dense(f"{name}{dilation}", self._with_neighbours(x, dilation))
        return x

    def pool(self, name: str, leads: Array, present: Array) -> Array:
        """Join (leads, ...) by a learnt trust in each, and by the largest value of each channel.

        `present` is 1 where a lead counts and 0 elsewhere, with one channel.
        """
        xp = self.xp
        trust = xp.exp(self.linear(f"{name}_trust", leads).clip(min=-12, max=12)) * present
        mean = (trust * leads).sum(0) / (trust.sum(0) + 1e-9)
        return self.dense(name, xp.concatenate([mean, xp.amax(leads * present, 0)], -1))

    def _with_neighbours(self, x: Array, distance: int) -> Array:
        xp, edge = self.xp, self.xp.zeros_like(x[..., :distance, :])
        before = xp.concatenate([edge, x[..., :-distance, :]], -2)
        return xp.concatenate([before, x, xp.concatenate([x[..., distance:, :], edge], -2)], -1)
