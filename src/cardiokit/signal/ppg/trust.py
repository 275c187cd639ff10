"""Which of the upstrokes in a wave come from a heart, and not from noise or movement."""

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.jit import kernel
from cardiokit.core.spans import spans_of, within
from cardiokit.signal.filters import moving_max, moving_median, moving_quantile
from cardiokit.signal.ppg.wave import WAVE_RATE_HZ, Pulses

_CONTEXT = 7  # pulses that are judged together
_SLOWEST_RISE_S = 0.52  # slower is breathing or drift
_FASTEST_SINE_RISE_S = 0.13  # a symmetric wave that rises faster is aliased hum
_SHORTEST_INTERVAL_S = 0.265
_BEFORE, _AFTER = 10, 16  # samples around an upstroke that are compared
_DOUBTFUL, _CONVINCING = 1.2, 2.2  # levels of evidence


def likeness(slope: Floats, pulses: Pulses) -> Floats:
    """Each upstroke's best correlation with one of the three before or after it."""
    return _likeness(slope, pulses.upstrokes)


def trusted(slope: Floats, skewness: Floats, pulses: Pulses, band_share: Floats) -> Bools:
    """Whether each pulse lies in a clean stretch.

    Regularity of timing plays no part, so that an arrhythmia is not taken for noise. Evidence adds
    up from three things that noise lacks: repeated shape, steeper rises than falls, and steady
    size. A stretch counts if it is never doubtful and somewhere convincing. `band_share` is each
    pulse's height as a share of the raw signal's range during its rise.
    """
    alike = likeness(slope, pulses)
    steps = np.abs(np.diff(np.log(pulses.steepness), prepend=np.log(pulses.steepness[1])))
    skew = moving_median(skewness[pulses.feet // WAVE_RATE_HZ], _CONTEXT)
    evidence = (
        -np.log10(np.maximum(1 - moving_median(alike, _CONTEXT), 0.003))
        + np.clip(skew, -0.3, 1.5)
        - 1.5 * np.minimum(moving_median(steps, _CONTEXT), 0.6)
    )
    sound = (evidence > _DOUBTFUL) & _plausible(slope, pulses, skew, band_share)
    runs = spans_of(sound)
    convincing = np.append(0, np.cumsum(evidence > _CONVINCING))
    votes = convincing[runs[:, 1]] - convincing[runs[:, 0]]
    kept = within(np.arange(len(sound)), runs[votes >= min(4, len(sound) // 2)])
    kept &= ~_jolted(slope, pulses, alike)
    near_trouble = moving_max(~kept, 5) > 0
    return kept & ~(near_trouble & (alike < 0.93))


def _plausible(slope: Floats, pulses: Pulses, skew: Floats, band_share: Floats) -> Bools:
    rise_s = moving_median(pulses.peaks - pulses.feet, _CONTEXT) / WAVE_RATE_HZ
    interval_s = moving_median(np.gradient(pulses.upstrokes), _CONTEXT) / WAVE_RATE_HZ
    hum = (rise_s < _FASTEST_SINE_RISE_S) & (skew < 0.3) | (interval_s < _SHORTEST_INTERVAL_S)
    leaked = moving_median(band_share, _CONTEXT) < 0.02
    ripple_on_drift = moving_median(slope[pulses.feet] / pulses.steepness, _CONTEXT) > 0.6
    return (rise_s < _SLOWEST_RISE_S) & ~(hum | leaked | ripple_on_drift)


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
