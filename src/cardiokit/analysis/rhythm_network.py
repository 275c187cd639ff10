"""The shipped rhythm network: ventricular tachycardia and fibrillation, from all leads' waveforms.

It needs no beats, so it also reads what a beat detector takes for noise.
"""

from collections.abc import Sequence

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.convolution import Array, Layers
from cardiokit.core.perceptron import softmax
from cardiokit.core.weights import Arrays, Weights
from cardiokit.signal.cleaning import MONITOR_HZ
from cardiokit.signal.filters import moving_mean

WEIGHTS = Weights("rhythm_network", inputs="levelled monitor band 1")
OTHER, TACHYCARDIA, FIBRILLATION, N_RHYTHMS = range(4)
STEP = 32  # samples of the monitor band for each answer
STEP_S = STEP / MONITOR_HZ

_BLOCK = 8  # samples that share one value of the loudness
_LOUDNESS_BLOCKS = 31
_IS_WAVE = np.array([1, 1, 1, 1, 0], np.float32)  # of the channels


def levelled(ecg: Floats) -> Floats:
    """(steps, channels) for the network: blocks of the signal at an even loudness, and its change.

    The length of `ecg`, in the monitor band, must divide by `STEP`.
    """
    blocks = ecg.reshape(-1, _BLOCK)
    size = np.abs(blocks) @ np.full(_BLOCK, 1 / _BLOCK)
    loudness = np.maximum(moving_mean(size, _LOUDNESS_BLOCKS), 1e-4 * size.mean() + 1e-30)
    change = np.diff(np.log(loudness), prepend=np.log(loudness[0])).clip(-0.5, 0.5)
    wave = np.arcsinh((blocks * (0.5 / loudness[:, None])).astype(np.float32))
    steps = np.empty((len(blocks), 2, len(_IS_WAVE)), np.float32)
    steps[..., :-1], steps[..., -1] = wave.reshape(len(blocks), 2, -1), 8 * change[:, None]
    return steps.reshape(-1, len(_IS_WAVE))


def forward(layers: Layers, x: Array, present: Array) -> Array:
    """Logits for each step from (leads, ..., steps, channels) of `levelled` signal."""
    x = layers.reduce("wave2", layers.reduce("wave1", x, 1), 2)
    x = layers.widen("lead", layers.reduce("wave4", layers.reduce("wave3", x, 2), 2), 1, 2)
    return layers.linear("out", layers.widen("context", layers.pool("join", x, present), 1, 2, 4))


def score_rhythm(ecgs: Floats, alive: Floats, members: Sequence[Arrays] = ()) -> Floats:
    """The chances of the rhythms for each step of (leads, samples), given which steps are alive.

    Each lead is turned so that its skew is positive, so polarity plays no part.
    """
    x = np.array([levelled(ecg) for ecg in ecgs])
    for lead in x:
        if ((lead * lead * lead) @ _IS_WAVE).sum() < 0:
            lead *= 1 - 2 * _IS_WAVE
    present = alive[..., None].astype(np.float32)
    logits = [forward(Layers(m), x, present) for m in members or WEIGHTS.parts().values()]
    chances = softmax(np.mean(logits, axis=0))
    return np.where(present.any(axis=0), chances, np.arange(N_RHYTHMS) == OTHER)
