"""Denoising one channel by independent component analysis (ICA) of its delayed copies."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cardiokit.core.arrays import Floats
from cardiokit.core.jit import kernel

N_COPIES = 10
_FITTED_SAMPLES = 1_000
_MOST_ITERATIONS = 50
_TOLERANCE = 1e-4
_FAINTEST = 1e-4  # variance, as a share of the first principal axis's
_LAGS = np.subtract.outer(np.arange(N_COPIES), np.arange(N_COPIES))


def ica_denoise(x: Floats, rate_hz: float, band_hz: tuple[float, float]) -> Floats:
    """Drop the independent components that have under half their power in `band_hz`.

    Source: Palanisamy and Rajaguru (2023), who do not say how one channel is unmixed. Here ten
    delayed copies of the finite signal are unmixed, remixed without the dropped components (the
    best is always kept), realigned and averaged. The unmixing is fitted on 1,000 random instants.
    """
    if len(x) < 2 * N_COPIES or np.ptp(x) == 0:
        return x
    rng, centred = np.random.default_rng(0), x - x.mean()
    copies = sliding_window_view(centred, N_COPIES)
    instants = rng.choice(len(copies), min(len(copies), _FITTED_SAMPLES), replace=False)
    unmixing, mixing = fast_ica(copies[instants])
    share = _band_shares(centred, unmixing, rate_hz, band_hz)
    dropped = share < min(0.5, share.max(initial=0))
    # Remixing, realigning and averaging the copies add up to one filter.
    removed = mixing[:, dropped] @ unmixing[dropped]
    taps = np.bincount(_LAGS.ravel() + N_COPIES - 1, removed.ravel()) / N_COPIES
    padded = np.pad(centred, N_COPIES - 1, mode="reflect", reflect_type="odd")
    return x - np.convolve(padded, taps, mode="valid")


def fast_ica(X: Floats) -> tuple[Floats, Floats]:
    """The unmixing and mixing matrices of (sample, channel) data.

    Source: Hyvärinen (1999), deflation with the log-cosh contrast, started at the principal axes.
    Faint axes are left out: whitened, their rounding noise would mix into every component. The
    rotation is orthogonal whether or not it converged, so remixing is always exact.
    """
    centred = X - X.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(X))
    order = np.flatnonzero(variances > _FAINTEST * abs(variances[-1]))[::-1]
    spread, axes = np.sqrt(variances[order]), axes[:, order]
    whitening, rotation = (axes / spread).T, np.empty((len(order), len(order)))
    _deflate(np.ascontiguousarray(whitening @ centred.T, dtype=np.float32), rotation)
    return rotation @ whitening, (axes * spread) @ rotation.T


def _band_shares(
    x: Floats, unmixing: Floats, rate_hz: float, band_hz: tuple[float, float]
) -> Floats:
    """Each component is a filtered `x`, so its power follows from the autocorrelation of `x`."""
    power = np.abs(np.fft.rfft(x * np.hanning(len(x)))) ** 2
    frequency_hz = np.fft.rfftfreq(len(x), 1 / rate_hz)
    inside = (frequency_hz >= band_hz[0]) & (frequency_hz <= band_hz[1])
    covariances = np.fft.irfft([power * inside, power], len(x))[:, np.abs(_LAGS)]
    in_band, total = ((unmixing @ covariances) * unmixing).sum(axis=2)
    return np.divide(in_band, total, out=np.zeros_like(total), where=total > 0)


@kernel(fastmath=True)
def _deflate(white: Floats, rotation: Floats) -> None:
    n_channels, n_samples = white.shape
    source, updated = np.empty(n_samples, np.float32), np.empty(n_channels)
    for k in range(n_channels):
        for axis in range(k, k + n_channels):  # an earlier component may lie along this axis
            rotation[k] = 0
            rotation[k, axis % n_channels] = 1
            if _orthonormalise(rotation[k], rotation, k):
                break
        for _ in range(_MOST_ITERATIONS):
            source[:] = 0
            for c in range(n_channels):
                weight = np.float32(rotation[k, c])
                for i in range(n_samples):
                    source[i] += weight * white[c, i]
            slopes = n_samples - _apply_tanh(source)
            for c in range(n_channels):
                total = np.float32(0)
                for i in range(n_samples):
                    total += white[c, i] * source[i]
                updated[c] = total - slopes * rotation[k, c]
            if not _orthonormalise(updated, rotation, k):
                break
            overlap = 0.0
            for c in range(n_channels):
                overlap += updated[c] * rotation[k, c]
                rotation[k, c] = updated[c]
            if 1 - abs(overlap) < _TOLERANCE:
                break


@kernel(fastmath=True)
def _apply_tanh(x: Floats) -> float:
    """Lambert's fraction, within 1e-4 of tanh and vectorised; returns the sum of squares."""
    squares = np.float32(0)
    for i in range(len(x)):
        u = min(max(x[i], np.float32(-4.97)), np.float32(4.97))
        s = u * u
        top = u * (np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s)))
        x[i] = top / (
            np.float32(135135)
            + s * (np.float32(62370) + s * (np.float32(3150) + s * np.float32(28)))
        )
        squares += x[i] * x[i]
    return float(squares)


@kernel
def _orthonormalise(vector: Floats, basis: Floats, n_rows: int) -> bool:
    """Against the first rows of `basis`; false if nothing is left of the vector."""
    for row in range(n_rows):
        overlap = 0.0
        for c in range(len(vector)):
            overlap += vector[c] * basis[row, c]
        for c in range(len(vector)):
            vector[c] -= overlap * basis[row, c]
    squares = 0.0
    for value in vector:
        squares += value * value
    for c in range(len(vector)):
        vector[c] /= np.sqrt(squares)
    return squares > 1e-12
