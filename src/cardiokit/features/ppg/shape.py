"""Measurements of each pulse in a window of PPG: its timing, size and contour."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.signal.ppg.trust import likeness
from cardiokit.signal.ppg.wave import WAVE_RATE_HZ, Pulses

_CONTOUR_MS = (-160, -80, -40, 40, 80, 120, 160, 220, 280, 360)  # from the upstroke

#: Timings and sizes are logarithms of ratios, and levels are in the window's median height.
TIMING_COLUMNS = ("before", "after", "pair", "prematurity", "pause", "reset", "usual_interval")
SIZE_COLUMNS = ("height", "steepness", "foot_level", "peak_level", "height_step", "fall")
SHAPE_COLUMNS = ("rise_s", "upstroke_s", "width_s", "fullness", "unlikeness")
BUMP_COLUMNS = ("bump", "bump_lag_s", "residual")
REPETITION_COLUMNS = (
    *("nearest_interval", "alike_intervals", "nearest_pulse"),
    *("interval_change", "height_change", "phase_change"),
)
CONTOUR_COLUMNS = tuple(f"contour_{lag_ms}ms" for lag_ms in _CONTOUR_MS)
PULSE_COLUMNS = (
    *(*TIMING_COLUMNS, *SIZE_COLUMNS, *SHAPE_COLUMNS),
    *(*BUMP_COLUMNS, *REPETITION_COLUMNS, *CONTOUR_COLUMNS),
)


def measure_pulses(wave: Floats, slope: Floats, pulses: Pulses) -> Floats:
    """A row of `PULSE_COLUMNS` for each of one or more pulses; NaN where a neighbour is missing."""
    time = np.arange(len(wave))
    foot, peak = wave[pulses.feet], np.interp(pulses.peaks, time, wave)
    height = np.maximum(peak - foot, pulses.steepness)
    usual_height = median(height)
    lags = np.array(_CONTOUR_MS) * WAVE_RATE_HZ / 1000
    contour = np.interp(pulses.upstrokes[:, None] + lags, time, wave) - foot[:, None]
    width, fullness = _widths(wave, pulses.feet, height)
    size = np.log(height / usual_height)
    timing, height_step = _timing(pulses.upstrokes), size - _shifted(size, 1)
    before, _, _, prematurity, _, reset, _ = timing
    columns = [
        *timing,
        size,
        np.log(pulses.steepness / median(pulses.steepness)),
        (foot - median(foot)) / usual_height,
        (peak - median(peak)) / usual_height,
        height_step,
        (peak - _shifted(foot, -1)) / usual_height,
        (pulses.peaks - pulses.feet) / WAVE_RATE_HZ,
        height / pulses.steepness / WAVE_RATE_HZ,
        width / WAVE_RATE_HZ,
        fullness,
        np.log(1.001 - likeness(slope, pulses)),
        *_bumps(slope, pulses.upstrokes, pulses.steepness),
        *_repetition(before, size),
        *np.log(np.abs([prematurity, height_step, reset]) + 0.005),
        *np.clip(contour / height[:, None], -3, 3).T,
    ]
    return np.array(columns).T


def median(values: Floats) -> float:
    """The median of a few finite values, NaN of none; `np.median` takes ten times as long."""
    ordered, n = np.sort(values), len(values)
    return (ordered[(n - 1) // 2] + ordered[n // 2]) / 2 if n else np.nan


def _shifted(values: Floats, by: int) -> Floats:
    """Each pulse gets the value of the one `by` earlier."""
    gap = np.full(abs(by), np.nan)
    joined = np.concatenate([gap, values] if by > 0 else [values, gap])
    return joined[: len(values)] if by > 0 else joined[-by:]


def _timing(upstrokes: Floats) -> list[Floats]:
    """`reset` is near 0 if the sinus rhythm stays in step, as after a ventricular beat."""
    before = upstrokes - _shifted(upstrokes, 1)
    after, earlier = _shifted(before, -1), _shifted(before, 1)
    usual = median(before[1:])
    cycle = np.where(np.isnan(earlier), usual, earlier)
    pair = (before + after) / 2
    ratios = [before / usual, after / usual, pair / usual, before / cycle, after / before]
    return list(np.log([*ratios, pair / cycle, np.full(len(before), usual / WAVE_RATE_HZ)]))


@kernel
def _repetition(interval: Floats, size: Floats) -> Floats:
    """How closely other pulses repeat each one's interval and size. In fibrillation few do."""
    out = np.full((3, len(interval)), np.nan)
    for k in range(1, len(interval) if len(interval) > 2 else 0):
        nearest, alike, nearest_pulse = np.inf, 0.0, np.inf
        for other in range(1, len(interval)):
            if other != k:
                apart = abs(interval[k] - interval[other])
                nearest = min(nearest, apart)
                alike += np.exp(-((apart / 0.025) ** 2)) / (len(interval) - 2)
                nearest_pulse = min(nearest_pulse, apart + 0.3 * abs(size[k] - size[other]))
        out[0, k], out[1, k] = np.log(nearest + 0.003), alike
        out[2, k] = np.log(nearest_pulse + 0.005)
    return out


@kernel
def _widths(wave: Floats, feet: Ints, height: Floats) -> Floats:
    """Samples above half height, and mean level, over the line from each foot to the next."""
    out = np.full((2, len(feet)), np.nan)
    for k in range(len(feet) - 1):
        start, length = feet[k], feet[k + 1] - feet[k]
        tilt, above, total = (wave[feet[k + 1]] - wave[start]) / length, 0.0, 0.0
        for i in range(length):
            level = (wave[start + i] - wave[start] - tilt * i) / height[k]
            above += min(max(0.5 + 5 * (level - 0.5), 0.0), 1.0)
            total += level
        out[0, k], out[1, k] = above, total / length
    return out


@kernel
def _bumps(slope: Floats, upstrokes: Floats, steepness: Floats) -> Floats:
    """How each pulse's fall departs from the others'. A beat that ejects little leaves a bump."""
    n, first, reach = len(upstrokes), 8, 2 * WAVE_RATE_HZ
    falls, sums, counts = np.full((n, reach), np.nan), np.zeros(reach), np.zeros(reach)
    for k in range(n):
        whole = int(upstrokes[k])
        end = int(upstrokes[k + 1]) - 6 if k + 1 < n else len(slope) - 7
        for lag in range(first, min(end - whole, reach)):
            here, following = slope[whole + lag], slope[whole + lag + 1]
            falls[k, lag] = here + (upstrokes[k] - whole) * (following - here)
            sums[lag] += falls[k, lag]
            counts[lag] += 1
    out, scale = np.full((3, n), np.nan), steepness.sum() / n
    for k in range(n):
        usual, squares, most, lag = 0.0, 0.0, -np.inf, first
        while lag < reach and not np.isnan(falls[k, lag]):
            if counts[lag] > 1:
                usual = (sums[lag] - falls[k, lag]) / (counts[lag] - 1)
            excess = (falls[k, lag] - usual) / scale
            squares += excess * excess
            if excess > most:
                most = out[0, k] = excess
                out[1, k] = lag / WAVE_RATE_HZ
            lag += 1
            out[2, k] = np.log(0.01 + np.sqrt(squares / (lag - first)))
    return out
