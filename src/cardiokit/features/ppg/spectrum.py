"""Features of a window of PPG that need no single pulse: moments, periodicity and spectrum."""

from itertools import pairwise

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.signal.ppg.wave import WAVE_RATE_HZ

_BANDS_HZ = (0, 0.5, 0.8, 1.2, 1.7, 2.3, 3, 4, 6, 9)
_HARMONICS = (0, 0.4, 0.6, 0.88, 1.12, 1.4, 1.6, 1.85, 2.15, 2.8, 3.2)  # in pulse rates
_CYCLES = np.arange(1, 5)
_SHORTEST_LAG = WAVE_RATE_HZ // 4
_N_FFT = 1024  # twice the longest window, so that the autocorrelation does not wrap

SPECTRUM_COLUMNS = (
    *(f"{of}_{moment}" for moment in ("skewness", "kurtosis") for of in ("wave", "slope", "bend")),
    *("slope_spread", "bend_spread"),
    *(f"aperiodicity_{cycles}" for cycles in _CYCLES),
    *("autocorrelation_max", "autocorrelation_min", "period", "period_ratio"),
    *(f"power_{low}_{high}hz" for low, high in pairwise(_BANDS_HZ)),
    *(f"harmonic_{low}_{high}" for low, high in pairwise(_HARMONICS)),
    *("spectral_entropy", "dominant_frequency"),
)


def spectrum_features(wave: Floats, slope: Floats, interval: float) -> Floats:
    """`SPECTRUM_COLUMNS` for 1 to 10 s of wave whose pulses are `interval` samples apart.

    Columns that are positive by nature are given as logarithms.
    """
    series = np.array([wave, slope, np.gradient(slope)])
    series -= series.mean(axis=1, keepdims=True)
    spread = np.sqrt((series * series).mean(axis=1))
    series /= spread[:, None]
    squares = series * series
    moments = [*(squares * series).mean(axis=1), *np.log((squares * squares).mean(axis=1))]
    series[0] *= np.hanning(len(wave))
    power, slope_power = np.abs(np.fft.rfft(series[:2], _N_FFT)) ** 2
    return np.concatenate(
        [
            moments,
            np.log(spread[1:] / spread[0]),
            _periodicity(slope_power, len(wave), interval),
            _shares(power / power.sum(), interval),
        ]
    )


def _periodicity(power: Floats, n_samples: int, interval: float) -> list[float]:
    lags = np.arange(n_samples // 2)
    correlation = np.fft.irfft(power)[lags] / (n_samples - lags)
    correlation /= correlation[0]
    near = np.abs(lags - interval * _CYCLES[:, None]) < interval / 4
    repeats = np.fmax.reduce(np.where(near, correlation, np.nan), axis=1)
    period = _SHORTEST_LAG + correlation[_SHORTEST_LAG : WAVE_RATE_HZ * 5 // 2].argmax()
    return [
        *np.log(1.05 - np.minimum(repeats, 1.04)),
        *(correlation[_SHORTEST_LAG:].max(), correlation.min()),
        *np.log([period / WAVE_RATE_HZ, period / interval]),
    ]


def _shares(power: Floats, interval: float) -> list[float]:
    frequency_hz, below = np.fft.rfftfreq(_N_FFT, 1 / WAVE_RATE_HZ), np.cumsum(power)
    bands, harmonics = (
        np.log(np.diff(np.interp(edges_hz, frequency_hz, below)) + 1e-6)
        for edges_hz in (_BANDS_HZ, np.multiply(_HARMONICS, WAVE_RATE_HZ / interval))
    )
    entropy = -power @ np.log(power + 1e-12)
    return [*bands, *harmonics, entropy, np.log(frequency_hz[power.argmax()] + 0.1)]
