"""The 32 features of a beat in Sinnoor and Janardhan (2023): eight figures of four components."""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.signal.decomposition.empirical import eemd
from cardiokit.signal.mlpt import mlpt_denoise

COMPONENT_COLUMNS = (
    *("sd", "crossing_rate", "curve_length"),
    *("activity", "mobility", "complexity"),
    *("teager_energy", "log_energy_entropy"),
)
_COMPONENTS = ("imf1", "imf2", "imf3", "rest")
MODE_COLUMNS = tuple(f"{part}_{name}" for part in _COMPONENTS for name in COMPONENT_COLUMNS)


def mode_features(beats: Floats, n_trials: int = 20) -> Floats:
    """`MODE_COLUMNS` of each row: MLPT denoising, EEMD, then `component_features`.

    Every beat meets the same noise, scaled to its SD, so its features depend on it alone.
    """
    centred = beats - beats.mean(axis=1, keepdims=True)
    components = eemd(mlpt_denoise(centred), len(_COMPONENTS) - 1, n_trials)
    return component_features(components).reshape(len(beats), len(MODE_COLUMNS))


def component_features(x: Floats, level: Floats | None = None) -> Floats:
    """`COMPONENT_COLUMNS` along the last axis; the ratios are NaN for a constant.

    Activity, mobility and complexity are Hjorth's (1970), and the energy operator is Teager's
    (Kaiser, 1990). Crossings are per sample, of `level` or else of the mean.
    """
    slope = np.diff(x)
    activity, slope_activity = x.var(axis=-1), slope.var(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mobility = np.sqrt(slope_activity / activity)
        complexity = np.sqrt(np.diff(slope).var(axis=-1) / slope_activity) / mobility
    squares = x * x
    figures = [
        np.sqrt(activity),
        np.diff(x > (x.mean(axis=-1, keepdims=True) if level is None else level)).mean(axis=-1),
        np.abs(slope).mean(axis=-1),
        activity,
        mobility,
        complexity,
        (squares[..., 1:-1] - x[..., :-2] * x[..., 2:]).mean(axis=-1),
        np.log(squares + 1e-12).sum(axis=-1),
    ]
    return np.stack(figures, axis=-1)
