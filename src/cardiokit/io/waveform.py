"""Telling an ECG, a PPG and other signals apart by their shape, without looking for beats.

An ECG has short, steep complexes. A PPG is smooth, and rises faster than it falls. Noise has
neither property and does not repeat.
"""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.spans import NO_SPANS
from cardiokit.io.source import Reader, spread_windows

#: "smooth" is likely a PPG, and "unclear" likely an ECG: fibrillation looks so. "noise" is white
#: noise or hum, "irregular" any other noise or an EEG, and "slow" breathing, drift or a trend.
Look = Literal["ecg", "ppg", "smooth", "unclear", "flat", "noise", "irregular", "slow"]

_WINDOW_S, _SHORTEST_S = 8.0, 1.5
_MOST_PROBED, _ENOUGH_LIVE = 256, 9  # windows
_LOWEST_RATE_HZ, _LOWEST_ECG_RATE_HZ, _WORKING_RATE_HZ = 8.0, 40.0, 100.0
_LIVE_BY_CHANCE = 0.1  # windows, for each one of noise
_CHANCE_DEVIATIONS = 3.5
_FEWEST_CHANGES_HZ = 3.0  # a trend holds each value for longer
_LEAST_KNOWN = 0.5  # of a window's samples
_FADED = 0.04  # of a window, at each end
_ROUNDING = 1e-12  # of a signal's size

_HEART_HZ, _PULSE_HZ, _QRS_HZ, _FIBRILLATION_HZ = (0.6, 25.0), (0.6, 8.0), (8.0, 25.0), (2.0, 9.0)
_HIGHEST_HZ = (12.0, 25.0)
_CYCLE_S = (0.2, 2.0)

# Limits on the figures of `_Shape`, each line from low to high.
_LEAST_IN_BAND = 0.002
_ONLY_SLOW_SHARE, _SLOW_SHARE = 0.01, 0.35
_PURE_FAST, _PULSE_FAST, _SMOOTH_FAST, _QRS_FAST = 0.001, 0.003, 0.01, 0.03
_WHITE_HIGHEST = 0.17
_FIBRILLATING = 0.45
_SLOWEST_PULSE_HZ, _BREATH_HZ, _SLOW_HZ = 0.95, 1.25, 1.6
_PULSE_MEAN_HZ, _FASTEST_PULSE_HZ = 2.4, 3.2
_UPRIGHT, _LEANING, _STEEP = 0.3, 0.45, 0.8
_GAUSSIAN, _SPIKY = 4.5, 7.0
_REPEATING_BY_CHANCE, _REPEATING = 0.3, 0.55


class _Shape(NamedTuple):
    """What one window is like. No figure depends on the signal's size or sign."""

    in_band: float  # power in the heart's band, as a share of that and all above it
    not_slow: float  # the same, as a share of that and all below it
    fast: float  # the share of the heart's band at the frequencies of a QRS complex
    middle: float  # and at those of ventricular fibrillation
    highest: float  # and above those of the fastest fibrillation
    mean_hz: float  # root mean square frequency in the band of a pulse
    lean: float  # skewness of the slope: how much steeper one flank is than the other
    spikiness: float  # kurtosis at the frequencies of a QRS complex; 3 for noise
    repetition: float  # the slope's highest autocorrelation a heartbeat later


def look_of(reader: Reader, rate_hz: float, start: int, stop: int, gaps: Ints = NO_SPANS) -> Look:
    """Judge a signal by a few windows spread over it, passing over dead ones.

    Parameters
    ----------
    reader : callable
        Returns the samples from one position to another, with NaN in gaps.
    rate_hz : float
        The sampling rate.
    start, stop : int
        The samples to judge.
    gaps : array of shape (n, 2), optional
        Spans that are known to hold nothing.

    Returns
    -------
    Look
        "flat" or "noise" only if hardly any window holds anything else.
    """
    if rate_hz < _LOWEST_RATE_HZ:
        return "slow"
    dead: Counter[Look] = Counter()
    live: list[_Shape] = []
    for first, last in spread_windows(start, stop, gaps, round(_WINDOW_S * rate_hz), _MOST_PROBED):
        found = _window(np.asarray(reader(first, last), dtype=np.float64), rate_hz)
        if isinstance(found, _Shape):
            live.append(found)
        else:
            dead[found] += 1
        if len(live) == _ENOUGH_LIVE:
            break
    if len(live) <= _LIVE_BY_CHANCE * dead["noise"]:
        return max(dead, key=lambda look: (look != "flat", dead[look]), default="flat")
    look = _judged(_Shape(*np.median(live, axis=0)))
    if look == "irregular" and stop - start <= _WINDOW_S * rate_hz:  # too short to tell
        look = "unclear"
    return "smooth" if look in ("ecg", "unclear") and rate_hz < _LOWEST_ECG_RATE_HZ else look


def _window(x: Floats, rate_hz: float) -> _Shape | Look:
    """The shape of a window, or why it has none."""
    known = np.flatnonzero(np.isfinite(x))
    if not len(known) or not np.ptp(x[known]) > _ROUNDING * np.abs(x[known]).max():
        return "flat"
    x = np.interp(np.arange(known[0], known[-1] + 1), known, x[known] / np.abs(x[known]).max())
    if len(x) < _SHORTEST_S * rate_hz or len(known) < _LEAST_KNOWN * len(x):
        return "unclear"
    n_changes = np.count_nonzero(np.diff(x))
    x = _levelled(x)
    if n_changes < _FEWEST_CHANGES_HZ * len(x) / rate_hz or np.ptp(x) < _ROUNDING:
        return "slow"
    shape = _shape(x, rate_hz)
    if shape.not_slow < _ONLY_SLOW_SHARE and shape.repetition < _REPEATING_BY_CHANCE:
        return "slow"
    uncorrelated = abs(x[1:] @ x[:-1]) < _CHANCE_DEVIATIONS * (x @ x) / len(x) ** 0.5
    plain = _is_featureless(shape, _STEEP, _REPEATING) or (
        uncorrelated and shape.spikiness < _SPIKY
    )
    white = plain and shape.highest > _WHITE_HIGHEST
    return "noise" if white or shape.in_band < _LEAST_IN_BAND else shape


def _levelled(x: Floats) -> Floats:
    """Without its tilt, and faded in and out, so that its ends add nothing to its spectrum."""
    edge = max(round(_FADED * len(x)), 1)
    x = x - x[:edge].mean()
    x -= (np.arange(len(x)) - (edge - 1) / 2) * x[-edge:].mean() / (len(x) - edge)
    fade = np.hanning(2 * edge + 1)[:edge]
    x[:edge] *= fade
    x[-edge:] *= fade[::-1]
    return x


def _shape(x: Floats, rate_hz: float) -> _Shape:
    hz, spectrum = np.fft.rfftfreq(len(x), 1 / rate_hz), np.fft.rfft(x - x.mean())
    power = np.abs(spectrum) ** 2 + _ROUNDING**2
    n = round(len(x) / rate_hz * _WORKING_RATE_HZ)
    qrs_hz, highest_hz = ((min(low, rate_hz / 3), high) for low, high in (_QRS_HZ, _HIGHEST_HZ))

    def inside(band: tuple[float, float], weight: Floats | float = 1.0) -> float:
        return float((power * weight)[(band[0] <= hz) & (hz < band[1])].sum()) + _ROUNDING**2

    def filtered(band: tuple[float, float], order: int) -> Floats:
        """The band or its derivative, with a variance of 1."""
        gain = (1j * hz) ** order * hz**4 / (hz**4 + band[0] ** 4) / (1 + (hz / band[1]) ** 8)
        wave = np.fft.irfft(spectrum * gain, n)
        return np.divide(wave, wave.std() or 1.0)

    heart, slope = inside(_HEART_HZ), filtered(_PULSE_HZ, 1)
    squares = np.square(filtered(qrs_hz, 0))
    alike = np.fft.irfft(np.abs(np.fft.rfft(slope, 2 * n)) ** 2) / n
    soonest, latest = (round(lag_s * _WORKING_RATE_HZ) for lag_s in _CYCLE_S)
    return _Shape(
        in_band=heart / inside((_HEART_HZ[0], np.inf)),
        not_slow=heart / inside((0, _HEART_HZ[1])),
        fast=inside(qrs_hz) / heart,
        middle=inside(_FIBRILLATION_HZ) / heart,
        highest=inside(highest_hz) / heart,
        mean_hz=(inside(_PULSE_HZ, hz**2) / inside(_PULSE_HZ)) ** 0.5,
        lean=abs(float(np.mean(slope * slope * slope))),
        spikiness=float(np.mean(squares * squares)),
        repetition=float(alike[soonest : min(latest, n)].max()),
    )


def _is_featureless(shape: _Shape, lean: float, repetition: float) -> bool:
    return shape.spikiness < _GAUSSIAN and shape.lean < lean and shape.repetition < repetition


def _judged(shape: _Shape) -> Look:
    if _is_slow(shape):
        return "slow"
    if _is_pulse(shape):
        return "ppg"
    if shape.fast > _QRS_FAST and shape.spikiness > _SPIKY:
        return "ecg"
    if shape.middle >= _FIBRILLATING:
        return "unclear"
    if shape.fast > _PULSE_FAST and _is_featureless(shape, _UPRIGHT, _REPEATING_BY_CHANCE):
        return "irregular"
    rounded = shape.fast < (_QRS_FAST if shape.spikiness < _SPIKY else _SMOOTH_FAST)
    return "smooth" if rounded and shape.mean_hz < _PULSE_MEAN_HZ else "unclear"


def _is_slow(shape: _Shape) -> bool:
    """Too slow for any pulse, or nearly so and with no beat that repeats."""
    weak = _REPEATING if shape.mean_hz < _BREATH_HZ else _REPEATING_BY_CHANCE
    drifts = shape.not_slow < _SLOW_SHARE and shape.repetition < weak
    return shape.lean < _STEEP and shape.mean_hz < (_SLOW_HZ if drifts else _SLOWEST_PULSE_HZ)


def _is_pulse(shape: _Shape) -> bool:
    """The noisier a pulse wave is, the more clearly it has to lean."""
    if shape.mean_hz > _FASTEST_PULSE_HZ:
        return False
    if shape.fast < _PULSE_FAST:
        return shape.lean > _LEANING or shape.fast < _PURE_FAST
    return shape.lean > _STEEP and (shape.fast < _SMOOTH_FAST or shape.spikiness < _GAUSSIAN)
