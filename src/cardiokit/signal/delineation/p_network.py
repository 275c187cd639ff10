"""The shipped P-wave network: P waves anywhere in an ECG, and those that no complex follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.convolution import Array, Layers
from cardiokit.core.weights import Arrays, Weights
from cardiokit.signal.delineation.network import FOLD, compressed

WEIGHTS = Weights("p_network", inputs="monitor band 1")
ANY_P, LONE_P, N_HEADS = range(3)

_FAINTEST = 0.25  # the chance of a peak that counts as a P wave


class PWaves(NamedTuple):
    """The P waves of a series, in time order."""

    at: Floats  # their middles, in samples of the monitor band
    lone: Floats  # the chance that each is a P wave without a complex


def forward(layers: Layers, x: Array, present: Array) -> Array:
    """Logits for each step from the (leads, ..., steps, channels) of `compressed` signal."""
    x = layers.widen("lead", layers.reduce("wave", x, 1), 1, 3)
    return layers.linear(
        "out", layers.widen("context", layers.pool("join", x, present), 2, 5, 12, 1)
    )


def find_p_waves(series: Floats, present: Floats, members: Sequence[Arrays] = ()) -> PWaves:
    """Search (leads, samples) whose complexes are near 1 in height.

    `present` is 1 for each lead and step of `FOLD` samples that can be read.
    """
    x, shown = compressed(series), present[..., None].astype(np.float32)
    logits = np.mean([forward(Layers(m), x, shown) for m in members or WEIGHTS.parts().values()], 0)
    chances = np.pad(0.5 + 0.5 * np.tanh(logits / 2), [(1, 1), (0, 0)])
    before, here, after = (chances[k : len(logits) + k, ANY_P] for k in range(3))
    steps = np.flatnonzero((here > _FAINTEST) & (here >= before) & (here > after))
    shift = (after - before)[steps] / (before + here + after)[steps]
    lone = chances[steps[:, None] + np.arange(3), LONE_P].max(axis=1, initial=0)
    return PWaves(FOLD * (steps + shift) + (FOLD - 1) / 2, lone)
