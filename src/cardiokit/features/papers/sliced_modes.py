"""The figures of Sinnoor and Janardhan (2023) from the EEMD of a whole signal, around each beat."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cardiokit.core.arrays import Floats
from cardiokit.features.papers.modes import COMPONENT_COLUMNS, component_features
from cardiokit.features.papers.stretches import RATE_HZ
from cardiokit.signal.decomposition.empirical import eemd
from cardiokit.signal.filters import moving_mean
from cardiokit.signal.mlpt import mlpt_denoise

BEAT_S = (-0.25, 0.45)
_SLICE_EDGES_MS = (-850, -550, -350, -220, -70, 0, 70, 220, 450, 700)
_COMPONENTS = ("imf1", "imf2", "imf3", "imf4", "rest")
_SLICED = ("sd", "curve_length", "mobility", "log_energy_entropy")
_LOGGED = ("sd", "curve_length", "activity", "mobility", "complexity")
_MODE_RATE_HZ = RATE_HZ / 2  # the denoised signal holds nothing faster
_BLOCK, _MARGIN = 1024, 64  # samples that are decomposed together, and on either side of them
_AVERAGE_S = 3.0
_TINY = 1e-6

_SLICES = list(pairwise(_SLICE_EDGES_MS))
_OF_BEAT = tuple(f"{part}_{name}" for part in _COMPONENTS for name in COMPONENT_COLUMNS)
SLICED_MODE_COLUMNS = _OF_BEAT + tuple(
    f"{part}_{name}_from_{start}_to_{stop}_ms"
    for start, stop in _SLICES
    for part in _COMPONENTS[1:]  # the first is mostly the added noise
    for name in _SLICED
)


def sliced_mode_features(ecg: Floats, beats_s: Floats, n_trials: int) -> Floats:
    """`SLICED_MODE_COLUMNS` for all the beats of an ECG at `RATE_HZ`.

    Sizes are logged. A slice's figures are less their median over the beats, so they tell how a
    beat differs from the patient's usual one. Crossings are of a three-second moving average.
    """
    modes = _decomposed(mlpt_denoise(ecg)[::2], n_trials)
    levels = np.array([moving_mean(mode, round(_AVERAGE_S * _MODE_RATE_HZ)) for mode in modes])
    modes, levels = modes.astype(np.float32), levels.astype(np.float32)
    beats = np.rint(beats_s * _MODE_RATE_HZ).astype(np.int64)[:, None]

    def figures(first: int, span_s: Floats, names: tuple[str, ...]) -> Floats:
        at = beats + np.arange(*np.rint(span_s * _MODE_RATE_HZ).astype(np.int64))
        found = component_features(*(x[first:].take(at, 1, mode="clip") for x in (modes, levels)))
        columns = [_scaled(name, found[..., COMPONENT_COLUMNS.index(name)]) for name in names]
        return np.transpose(columns).reshape(len(beats), -1)

    slices = np.hstack([figures(1, span_s, _SLICED) for span_s in np.divide(_SLICES, 1000)])
    usual = np.median(np.nan_to_num(slices), axis=0)
    return np.hstack([figures(0, np.array(BEAT_S), COMPONENT_COLUMNS), slices - usual])


def _decomposed(x: Floats, n_trials: int) -> Floats:
    """(components, samples). Overlapping blocks keep the added noise in step with the signal."""
    padded = np.pad(x, (_MARGIN, -len(x) % _BLOCK + _MARGIN), "edge")
    blocks = sliding_window_view(padded, _BLOCK + 2 * _MARGIN)[::_BLOCK]
    modes = eemd(blocks, len(_COMPONENTS) - 1, n_trials)[:, :, _MARGIN:-_MARGIN]
    return modes.transpose(1, 0, 2).reshape(len(_COMPONENTS), -1)[:, : len(x)]


def _scaled(name: str, values: Floats) -> Floats:
    if name == "teager_energy":  # it can be negative
        return np.arcsinh(values / _TINY)
    return np.log(values + _TINY) if name in _LOGGED else values
