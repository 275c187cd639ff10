"""Which upstrokes could come from a heart, and not from noise, by their shapes."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.jit import kernel
from cardiokit.core.spans import counted, spans_of, within
from cardiokit.signal.filters import moving_max, moving_median, moving_quantile
from cardiokit.signal.ppg.wave import WAVE_RATE_HZ, Pulses, PulseWave

_CONTEXT = 7  # pulses that are judged together
_SLOWEST_RISE_S = 0.52  # slower is breathing or drift
_FASTEST_SINE_RISE_S = 0.13  # a symmetric wave that rises faster is aliased hum
_SHORTEST_INTERVAL_S = 0.265
_BEFORE, _AFTER = 10, 16  # samples around an upstroke that are compared
_DOUBTFUL, _CONVINCING = 1.2, 2.2  # levels of evidence
_SINE_CONTEXT = 31  # pulses
_FEWEST_OVERTONES = 0.02  # share of the curvature that is not in proportion to the wave
# A slow pulse has at least this skewness. A fast one can have none, since its fall is cut short.
_SLOW_INTERVALS_S, _LEAST_SKEWS = (0.45, 0.6), (0.0, 0.2)


class Shapes(NamedTuple):
    """What the shapes of the pulses say, with one value for each pulse."""

    clean: Bools  # in a stretch that its shapes alone vouch for
    possible: Bools  # no hum, sine, drift or jolt
    repetition: Floats  # 1 where upstrokes correlate at 0.9, and 2 at 0.99
    constancy: Floats  # `repetition`, less a penalty for changes of size
    skew: Floats  # of the slope


def likeness(slope: Floats, pulses: Pulses) -> Floats:
    """Each upstroke's best correlation with one of the three before or after it."""
    return _likeness(slope, pulses.upstrokes)


def judge_shapes(ppg: PulseWave, pulses: Pulses, band_share: Floats) -> Shapes:
    """Judge two or more pulses by their shapes alone.

    Regularity of timing plays no part, so that an arrhythmia is not taken for noise. Evidence adds
    up from three things that noise lacks: repeated shape, steeper rises than falls, and steady
    size. A stretch is clean if it is never doubtful and somewhere convincing. `band_share` is each
    pulse's height as a share of the raw signal's range during its rise.
    """
    alike, skew = likeness(ppg.slope, pulses), ppg.skewness[pulses.feet // WAVE_RATE_HZ]
    repetition = -np.log10(np.maximum(1 - moving_median(alike, _CONTEXT), 0.003))
    steps = np.abs(np.diff(np.log(pulses.steepness), prepend=np.log(pulses.steepness[1])))
    constancy = repetition - 1.5 * np.minimum(moving_median(steps, _CONTEXT), 0.6)
    evidence = constancy + np.clip(moving_median(skew, _CONTEXT), -0.3, 1.5)
    plausible = _plausible(ppg, pulses, skew, band_share)
    jolted = _jolted(ppg.slope, pulses, alike)
    runs = spans_of((evidence > _DOUBTFUL) & plausible)
    votes = counted(runs, np.flatnonzero(evidence > _CONVINCING))
    clean = within(np.arange(len(alike)), runs[votes >= min(4, len(alike) // 2)]) & ~jolted
    near_trouble = moving_max(~clean, 5) > 0
    clean &= ~(near_trouble & (alike < 0.93))
    return Shapes(clean, plausible & ~jolted, repetition, constancy, skew)


def _plausible(ppg: PulseWave, pulses: Pulses, skew: Floats, band_share: Floats) -> Bools:
    rise_s = moving_median(pulses.peaks - pulses.feet, _CONTEXT) / WAVE_RATE_HZ
    interval_s = moving_median(np.gradient(pulses.upstrokes), _CONTEXT) / WAVE_RATE_HZ
    hum = (rise_s < _FASTEST_SINE_RISE_S) & (moving_median(skew, _CONTEXT) < 0.3)
    hum |= interval_s < _SHORTEST_INTERVAL_S
    sine = _is_sine(ppg, pulses, skew, interval_s)
    leaked = moving_median(band_share, _CONTEXT) < 0.02
    ripple_on_drift = moving_median(ppg.slope[pulses.feet] / pulses.steepness, _CONTEXT) > 0.6
    return (rise_s < _SLOWEST_RISE_S) & ~(hum | sine | leaked | ripple_on_drift)


def _is_sine(ppg: PulseWave, pulses: Pulses, skew: Floats, interval_s: Floats) -> Bools:
    """Breathing or a machine: a wave without overtones, or a slow one that falls as it rises."""
    wave, curvature = ppg.wave, np.gradient(ppg.slope)
    both, waves, curvatures = (
        np.add.reduceat(product, pulses.feet)
        for product in (wave * curvature, wave * wave, curvature * curvature)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        overtones = moving_median(1 - (both / waves) * (both / curvatures), _SINE_CONTEXT)
    least_skew = np.interp(interval_s, _SLOW_INTERVALS_S, _LEAST_SKEWS)
    symmetric = np.abs(moving_median(skew, _SINE_CONTEXT)) < least_skew
    return symmetric | (overtones < _FEWEST_OVERTONES)


def _jolted(slope: Floats, pulses: Pulses, alike: Floats) -> Bools:
    """Pulses that are outsized and odd in shape, or that end in a fall too steep for blood."""
    usual = moving_quantile(pulses.steepness, 31, 0.7)
    fall = -np.minimum.reduceat(slope, pulses.feet)
    usual_fall = np.maximum(moving_median(fall, 31), 0.6 * usual)
    return ((pulses.steepness > 2 * usual) & (alike < 0.9)) | (fall > 2.5 * usual_fall)


@kernel(fastmath=True)
def _likeness(slope: Floats, upstrokes: Floats) -> Floats:
    width = _BEFORE + _AFTER
    recent, best = np.zeros((4, width)), np.zeros(len(upstrokes))
    for k in range(len(upstrokes)):
        shape, whole = recent[k % 4], int(upstrokes[k])
        fraction, total, squares = upstrokes[k] - whole, 0.0, 0.0
        for j in range(width):
            i = min(max(whole - _BEFORE + j, 0), len(slope) - 2)
            shape[j] = slope[i] + fraction * (slope[i + 1] - slope[i])
            total += shape[j]
        for j in range(width):
            shape[j] -= total / width
            squares += shape[j] * shape[j]
        scale = 1 / np.sqrt(max(squares, 1e-300))
        for j in range(width):
            shape[j] *= scale
        for other in range(max(k - 3, 0), k):
            correlation = 0.0
            for j in range(width):
                correlation += shape[j] * recent[other % 4, j]
            best[k], best[other] = max(best[k], correlation), max(best[other], correlation)
    return best
