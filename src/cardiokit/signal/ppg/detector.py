"""The pulse detector for PPG."""

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.jit import kernel
from cardiokit.core.spans import clip_spans, merge_spans, spans_of, within
from cardiokit.signal.filters import moving_median
from cardiokit.signal.ppg.movement import from_the_heart
from cardiokit.signal.ppg.rhythm import with_masked_pulses
from cardiokit.signal.ppg.trust import judge_shapes
from cardiokit.signal.ppg.wave import (
    WAVE_RATE_HZ,
    Pulses,
    PulseWave,
    find_pulses,
    pulse_wave,
    without_hiss,
)

_LONGEST_PAUSE_S = 6.0


def detect_pulses(x: ArrayLike, rate_hz: float) -> Beats:
    """Find the systolic peaks of a PPG, and the spans in which none can be trusted.

    Parameters
    ----------
    x : array-like of shape (n_samples,)
        In any unit, either way up. NaN marks a gap.
    rate_hz : float
        The sampling rate.

    Returns
    -------
    Beats
        The peaks, timed between samples, and the unusable spans.

    Notes
    -----
    Pulses are found by their upstrokes. A weak one counts if it stands out from what follows the
    neighbouring pulses at the same delay, which tells a premature beat from a dicrotic wave.
    Trusting a pulse takes a second one to compare it with. `trust` then judges the shapes, and
    `movement` tells pulses from steps and the swing of an arm.
    """
    ppg = pulse_wave(x, rate_hz)
    return _no_pulses(np.size(x), rate_hz) if ppg is None else trusted_pulses(ppg, rate_hz)


def trusted_pulses(ppg: PulseWave, rate_hz: float) -> Beats:
    """`detect_pulses` for a signal that is already cleaned."""
    ppg, step = without_hiss(ppg, rate_hz), rate_hz / WAVE_RATE_HZ
    pulses = find_pulses(ppg.wave, ppg.slope)
    if len(pulses.feet) < 2:
        return _no_pulses(len(ppg.raw), rate_hz)
    pulses = with_masked_pulses(ppg, pulses)
    shapes = judge_shapes(ppg, pulses, _band_share(ppg.raw, ppg.wave, pulses, step))
    good = from_the_heart(ppg, pulses, shapes)
    exact = _steady_peaks(pulses) * step
    peaks = np.rint(exact).astype(np.int64)
    unusable = merge_spans(ppg.gaps, _between_good_pulses(peaks, good, len(ppg.raw), rate_hz))
    whole = pulses.peaks < len(ppg.wave) - 3  # the end of the signal may cut the last rise short
    return Beats(peaks, unusable, rate_hz, exact - peaks).take(
        good & whole & ~within(peaks, unusable)
    )


def _no_pulses(n_samples: int, rate_hz: float) -> Beats:
    return Beats(np.empty(0, np.int64), merge_spans([0, n_samples]), rate_hz)


def _steady_peaks(pulses: Pulses) -> Floats:
    """Peaks kept near their usual delay, since a double-humped top would make intervals jump."""
    delay = pulses.peaks - pulses.upstrokes
    usual = moving_median(delay, 9)
    steady = pulses.upstrokes + np.clip(delay, usual - 1, usual + 1)
    return np.minimum(steady, np.append(pulses.upstrokes[1:], pulses.peaks[-1] + 1) - 1)


def _between_good_pulses(peaks: Ints, good: Bools, n_samples: int, rate_hz: float) -> Ints:
    """The spans that hold distrusted pulses, or none for longer than a heart pauses."""
    margin = int(0.1 * rate_hz)
    edges = np.concatenate([[-margin], peaks, [n_samples + margin]])
    first, after = spans_of(~good).T
    silent = np.flatnonzero(np.diff(edges) > _LONGEST_PAUSE_S * rate_hz)
    start, stop = edges[np.append(first, silent)], edges[np.append(after, silent) + 1]
    return clip_spans(np.column_stack([start + margin, stop - margin]), 0, n_samples)


def _band_share(x: Floats, wave: Floats, pulses: Pulses, step: float) -> Floats:
    """Each pulse's height over the raw range during its rise: tiny for what a filter let leak."""
    return pulses.heights(wave) / _gradual_ranges(x, pulses.feet * step, pulses.peaks * step)


@kernel
def _gradual_ranges(x: Floats, start: Floats, stop: Floats) -> Floats:
    """Infinite where one jump spans the range, as in a spike or a step of a quantised drift."""
    ranges = np.empty(len(start))
    for k in range(len(start)):
        low = high = last = x[int(start[k])]
        jump = 0.0
        for value in x[int(start[k]) : int(stop[k]) + 2]:
            low, high, jump = min(low, value), max(high, value), max(jump, abs(value - last))
            last = value
        ranges[k] = high - low if jump < high - low else np.inf
    return ranges
