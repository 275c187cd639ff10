"""The shipped wave network: the five boundaries of one beat, from one lead or several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.convolution import Array, Layers
from cardiokit.core.perceptron import softmax
from cardiokit.core.waves import BOUNDARIES
from cardiokit.core.weights import Arrays, Weights

WEIGHTS = Weights("wave_network", inputs="monitor beat 1")
CENTRE, LENGTH = 52, 128  # samples of the monitor band before the R peak, and in all
COMPLEX = slice(CENTRE - 10, CENTRE + 12)
FOLD = 4  # samples for each step of the network
N_HEADS = len(BOUNDARIES) + 1  # the last tells whether a P wave leads to the complex

_BASELINE = slice(CENTRE - 12, CENTRE - 6)
_SMALL_WAVE, _SMALL_SLOPE = 0.1, 0.015  # of the complex's height: compression starts here
_STEP = np.arange(LENGTH // FOLD) - CENTRE / FOLD
_PLACE = np.column_stack([np.tanh(_STEP / 3), _STEP / 10]).astype(np.float32)


class Marks(NamedTuple):
    """The network's answers for each beat, in samples from the start of its window."""

    positions: Floats  # (n, 5)
    spreads: Floats  # (n, 5): the standard deviation of each
    p_log_odds: Floats


def inputs(beats: Floats) -> Floats:
    """(..., steps, channels) for the network from (..., LENGTH) beats in any unit."""
    beats = beats - beats[..., _BASELINE].mean(axis=-1, keepdims=True)
    beats /= np.ptp(beats[..., COMPLEX], axis=-1, keepdims=True) + 1e-30
    place = np.broadcast_to(_PLACE, (*beats.shape[:-1], *_PLACE.shape))
    return np.concatenate([compressed(beats), place], axis=-1)


def compressed(x: Floats) -> Floats:
    """The level and slope of a signal whose complexes are near 1 in height, by steps of `FOLD`."""
    slope, steps = np.diff(x, axis=-1, prepend=x[..., :1]), (*x.shape[:-1], -1, FOLD)
    channels = np.arcsinh(x / _SMALL_WAVE), np.arcsinh(slope / _SMALL_SLOPE) / 2
    return np.concatenate([each.reshape(steps) for each in channels], axis=-1, dtype=np.float32)


def forward(layers: Layers, x: Array, present: Array) -> Array:
    """(beats, N_HEADS, LENGTH) logits from the (leads, beats, steps, channels) of `inputs`."""
    x = layers.widen("lead", layers.reduce("wave", x, 1), 1, 2)
    x = layers.widen("context", layers.pool("join", x, present), 1, 3, 8, 2)
    return layers.linear("out", x).reshape(len(x), LENGTH, N_HEADS).swapaxes(1, 2)


def mark_beats(beats: Floats, present: Bools, members: Sequence[Arrays] = ()) -> Marks:
    """The boundaries of (leads, beats, LENGTH), by the shipped networks or by other `members`.

    Each complex is turned upright, so polarity plays no part.
    """
    complexes = beats[..., COMPLEX] - beats[..., _BASELINE].mean(axis=-1, keepdims=True)
    upright = complexes.max(axis=-1) > -complexes.min(axis=-1)
    x = inputs(np.where(upright[..., None], beats, -beats))
    shown = present[..., None, None].astype(np.float32)
    logits = np.array([forward(Layers(m), x, shown) for m in members or WEIGHTS.parts().values()])
    chances, at = softmax(logits[:, :, :-1]).mean(axis=0), np.arange(LENGTH, dtype=np.float32)
    positions = chances @ at
    spreads = np.sqrt(np.maximum(chances @ at**2 - positions**2, 0))
    return Marks(positions, spreads, logits[:, :, -1].mean(axis=(0, 2)))
