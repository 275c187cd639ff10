"""The median beat of each few minutes, from the unfiltered signal: what voltages are read from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints, thinned
from cardiokit.core.beats import Beats
from cardiokit.core.waves import BOUNDARIES, QRS_END, QRS_ONSET, known_median
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.templates import cut_beats

STRETCH_S = 300.0
_WINDOW_S, _LEVEL_S = (-0.4, 0.72), (-0.024, -0.004)  # from the QRS onset
_HIGHEST_HZ = 500.0  # a faster signal's beats keep only every second sample, or fewer
_FEWEST_BEATS, _MOST_BEATS = 3, 11


class MedianBeats(NamedTuple):
    """As in `TypicalBeats`, in the signal's own unit and time."""

    time_s: Floats
    waveforms: Floats
    boundaries_ms: Floats


def waveform_time_ms(rate_hz: float) -> Floats:
    """The time of each sample of a median beat, from its QRS onset."""
    return 1000 * _offsets(rate_hz)[:: _step(rate_hz)] / rate_hz


def median_beats(
    cleans: Sequence[Cleaned], shown: Bools, beats: Beats, boundaries_ms: Floats, wanted: Bools
) -> MedianBeats:
    """From some of the `wanted` beats, of the usual width. The level before the QRS onset is zero.

    `shown` tells for each lead which beats it can be read at.
    """
    rate_hz, offsets = beats.rate_hz, _offsets(beats.rate_hz)
    chosen = _stretches(beats.time_s, boundaries_ms, wanted)
    waveforms = np.full((len(chosen), len(cleans), len(waveform_time_ms(rate_hz))), np.nan, "f4")
    level = slice(*np.searchsorted(offsets, np.multiply(_LEVEL_S, rate_hz)))
    for k, index in enumerate(chosen):
        starts = beats.samples[index] + boundaries_ms[index, QRS_ONSET] * (rate_hz / 1000)
        for lead, clean in enumerate(cleans):
            if (readable := shown[lead, index]).sum() >= _FEWEST_BEATS:
                rows = cut_beats(clean.x, starts[readable] + offsets[0], len(offsets), cubic=True)
                rows -= rows[:, level].mean(axis=1, keepdims=True)
                rows = np.sort(rows.T[:: _step(rate_hz)].copy())  # far faster than `np.median`
                waveforms[k, lead] = (
                    rows[:, rows.shape[1] // 2] + rows[:, ~(rows.shape[1] // 2)]
                ) / 2
    from_onset = boundaries_ms - boundaries_ms[:, [QRS_ONSET]]
    typical = [known_median(from_onset[index], least_share=0.5) for index in chosen]
    time_s = np.array([beats.time_s[index].mean() for index in chosen])
    return MedianBeats(time_s, waveforms, np.reshape(typical, (-1, len(BOUNDARIES))))


def _stretches(time_s: Floats, boundaries_ms: Floats, wanted: Bools) -> list[Ints]:
    """The beats to take in each stretch: evenly spread, of the half nearest the usual width."""
    width_ms = boundaries_ms[:, QRS_END] - boundaries_ms[:, QRS_ONSET]
    index = np.flatnonzero(wanted & np.isfinite(width_ms))
    if not len(index):
        return []
    n_stretches = max(round(np.ptp(time_s[index]) / STRETCH_S), 1)
    edges_s = np.linspace(time_s[index[0]], time_s[index[-1]], n_stretches + 1)[1:-1]
    chosen = []
    for part in np.split(index, np.searchsorted(time_s[index], edges_s)):
        if len(part) >= _FEWEST_BEATS:
            distance = np.abs(width_ms[part] - np.sort(width_ms[part])[len(part) // 2])
            usual = part[distance <= np.sort(distance)[max(len(part) // 2, _FEWEST_BEATS - 1)]]
            chosen.append(thinned(usual, _MOST_BEATS))
    return chosen


def _offsets(rate_hz: float) -> Ints:
    return np.arange(*np.rint(np.multiply(_WINDOW_S, rate_hz)).astype(np.int64))


def _step(rate_hz: float) -> int:
    return int(np.ceil(rate_hz / _HIGHEST_HZ))
