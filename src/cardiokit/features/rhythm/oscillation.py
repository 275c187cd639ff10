"""Whether a few seconds of ECG are one continuous oscillation, rather than separate beats.

Nothing here depends on gain or polarity.
"""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.features.ragged import row_quantiles
from cardiokit.signal.cleaning import MONITOR_HZ
from cardiokit.signal.filters import highpass, moving_mean

WINDOW, HOP = 400, 200  # samples at `MONITOR_HZ`
_PADDED = 512  # leaves room for lags up to 1.1 s
_BAND_EDGES_HZ = (1.5, 2.5, 4, 6, 9, 13, 20, 30)
_SHORTEST_LAG, _LONGEST_LAG = 10, 110
_PARTS = 8

_AMPLITUDE = ("kurtosis", "skew", "median", "quiet_share", "weakest_part", "part_spread")
COLUMNS = (
    *(f"{series}_{column}" for series in ("level", "slope") for column in _AMPLITUDE),
    *("slope_kurtosis_parts", "crossing_hz", "turning_hz", "mobility", "complexity"),
    *(f"power_below_{edge}_hz" for edge in _BAND_EDGES_HZ),
    *("peak_hz", "peak_share", "harmonic_share", "centre_hz", "width_hz", "entropy"),
    *("repeat", "repeat_s", "opposite", "opposite_s", "slope_repeat", "slope_repeat_s"),
)


def levelled(ecg: Floats) -> Floats:
    """The signal above 2 Hz at constant loudness, so that one artefact cannot drown a window."""
    fast = highpass(ecg, MONITOR_HZ, 2.0)
    power = moving_mean(fast * fast, round(MONITOR_HZ))
    return fast / np.sqrt(np.where(power > 0, power, np.inf))


def half_overlapping(ecg: Floats) -> Floats:
    """A view of the signal's windows, which start `HOP` samples apart."""
    if len(ecg) < WINDOW:
        return np.empty((0, WINDOW))
    return np.lib.stride_tricks.sliding_window_view(ecg, WINDOW)[::HOP]


def slope_occupancy(windows: Floats) -> Floats:
    """Mean over root mean square slope in the middle half of each window; 0 if that is flat.

    It is 0.9 for a sine, and about 0.5 for separate sharp beats.
    """
    slope = np.diff(windows[:, HOP // 2 : HOP // 2 + HOP + 1])
    norm = np.sqrt(np.vecdot(slope, slope) * HOP)
    return np.abs(slope, out=slope).sum(axis=1) / np.where(norm > 0, norm, np.inf)


def oscillation(windows: Floats) -> Floats:
    """One row of `COLUMNS` for each row of `WINDOW` samples in the monitor band."""
    with np.errstate(invalid="ignore", divide="ignore"):
        level = _standardised(windows).astype(np.float32)
        steps = np.gradient(level, axis=1)
        slope = _standardised(steps)
        parts = (slope * slope).reshape(-1, _PARTS // 2, 2 * WINDOW // _PARTS)
        columns = [
            *_amplitude(level),
            *_amplitude(slope),
            np.sort(np.vecdot(parts, parts) / parts.sum(axis=2) ** 2)[:, 1] * parts.shape[2],
            _crossing_hz(level),
            _crossing_hz(slope),
            steps.std(axis=1),
            np.diff(slope).std(axis=1) / steps.std(axis=1),
            *_spectrum(level),
            *_repetition(level),
            *_repetition(np.abs(slope) - np.abs(slope).mean(axis=1, keepdims=True))[:2],
        ]
    return np.column_stack(columns)


def _standardised(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / np.sqrt(np.vecdot(centred, centred) / rows.shape[1])[:, None]


def _amplitude(rows: Floats) -> list[Floats]:
    squares, size = rows * rows, np.abs(rows)
    parts = np.sqrt(squares.reshape(-1, _PARTS, WINDOW // _PARTS).mean(axis=2))
    median, large = row_quantiles(size, 0.5, 0.95)
    return [
        np.vecdot(squares, squares) / WINDOW,
        np.abs(np.vecdot(squares, rows)) / WINDOW,
        median / large,
        np.count_nonzero(size < 0.15 * large[:, None], axis=1) / WINDOW,
        parts.min(axis=1),
        parts.std(axis=1),
    ]


def _crossing_hz(rows: Floats) -> Floats:
    return np.count_nonzero(np.diff(rows > 0), axis=1) * MONITOR_HZ / WINDOW / 2


def _power(rows: Floats) -> Floats:
    spectrum = np.fft.rfft(rows, _PADDED)
    power = spectrum.real**2 + spectrum.imag**2
    return power / power.sum(axis=1, keepdims=True)


def _spectrum(level: Floats) -> list[Floats]:
    power = _power(level * np.sqrt(np.hanning(WINDOW), dtype=np.float32))
    hz = np.fft.rfftfreq(_PADDED, 1 / MONITOR_HZ).astype(np.float32)
    below, row = power.cumsum(axis=1), np.arange(len(power))
    peak = power.argmax(axis=1)

    def share_around(centre: Ints) -> Floats:
        low, high = (np.clip(centre + side, 0, len(hz) - 1) for side in (-4, 3))
        return below[row, high] - below[row, low]

    centre_hz = power @ hz
    return [
        *below[:, np.searchsorted(hz, _BAND_EDGES_HZ)].T,
        hz[peak],
        share_around(peak),
        share_around(2 * peak) + share_around(3 * peak),
        centre_hz,
        np.sqrt(power @ hz**2 - centre_hz**2),
        -np.vecdot(power, np.log(power + 1e-12)),
    ]


def _repetition(rows: Floats) -> list[Floats]:
    """The highest autocorrelation after it first turns negative, and the lowest, with lags."""
    correlation = np.fft.irfft(_power(rows))[:, :_LONGEST_LAG]
    correlation /= correlation[:, :1].copy()
    fallen = np.logical_or.accumulate(correlation < 0, axis=1)
    later = np.where(fallen, correlation, -1)[:, _SHORTEST_LAG:]
    return [
        later.max(axis=1),
        (later.argmax(axis=1) + _SHORTEST_LAG) / MONITOR_HZ,
        correlation.min(axis=1),
        correlation.argmin(axis=1) / MONITOR_HZ,
    ]
