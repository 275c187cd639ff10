"""Wavelet and amplitude features of a stretch of signal, one stretch in each row.

The families are those of Kusuma and Jothi (2022), who do not list their members. Entropies are in
nats. Shares, shapes and entropies of a flat stretch are NaN.
"""

import numpy as np
import pywt
from scipy.special import entr

from cardiokit.core.arrays import Floats

_WAVELET, _LEVELS = "db4", 5
_BANDS = ("a5", "d5", "d4", "d3", "d2", "d1")
_HISTOGRAM_BINS = 64

WAVELET_COLUMNS = tuple(
    f"{band}_{name}" for band in _BANDS for name in ("energy_share", "sd", "entropy")
)
SIGNAL_COLUMNS = ("energy", "skewness", "kurtosis", "histogram_entropy")


def wavelet_features(rows: Floats) -> Floats:
    """`WAVELET_COLUMNS` of five db4 levels; NaN for rows too short to have them.

    A band's entropy is that of the shares of its energy which its coefficients hold.
    """
    if pywt.dwt_max_level(rows.shape[1], _WAVELET) < _LEVELS:
        return np.full((len(rows), len(WAVELET_COLUMNS)), np.nan)
    bands = pywt.wavedec(_centred(rows), _WAVELET, level=_LEVELS)
    energies = [np.vecdot(band, band) for band in bands]
    columns = []
    with np.errstate(invalid="ignore"):
        for band, energy in zip(bands, energies, strict=True):
            entropy = entr(band * band / energy[:, None]).sum(axis=1)
            columns += [energy / sum(energies), band.std(axis=1), entropy]
    return np.column_stack(columns)


def signal_features(rows: Floats) -> Floats:
    """`SIGNAL_COLUMNS`: energy per sample about the mean, and the shape of the distribution.

    Kurtosis is excess. The histogram has 64 bins across the row's range.
    """
    centred = _centred(rows)
    squares = centred * centred
    energy = squares.mean(axis=1)
    spread = np.where(energy > 0, energy, np.nan)
    skewness = (squares * centred).mean(axis=1) / spread**1.5
    kurtosis = (squares * squares).mean(axis=1) / spread**2 - 3
    counts = np.array([np.histogram(row, _HISTOGRAM_BINS)[0] for row in centred])
    entropy = np.where(energy > 0, entr(counts / rows.shape[1]).sum(axis=1), np.nan)
    return np.column_stack([energy, skewness, kurtosis, entropy])


def _centred(rows: Floats) -> Floats:
    shifted = rows - rows[:, :1]  # so that a flat row becomes exactly zero
    return shifted - shifted.mean(axis=1, keepdims=True)
