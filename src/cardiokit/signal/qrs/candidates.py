"""Every peak of an ECG's slope envelope that might be a QRS complex, and what it looks like."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.core.spans import clip_spans, holding, merge_spans, spans_of, within
from cardiokit.signal import filters

RATE_HZ = 100  # of the trace; counts of samples below are at this rate
PAD = 200  # zeros before and after the trace, so that windows need no bounds checks

_HIGHPASS_HZ = 1.2
_FAINTEST = 0.07  # share of the neighbouring beats' envelope below which a peak is not scored
_POP, _POP_EDGE = 12, 2.5  # multiples of the beats' envelope at a pop's peak and at its ends
_N_WAVE, _N_SURROUND, _N_LEVELS = 40, 18, 6
# The columns of `_levels`. All but the last also end each candidate's row.
_BEFORE, _AFTER, _AT_LARGE, _MEAN, _FLOOR, _USUAL_FLOOR, _HIGHEST = range(7)
BACKGROUND_COLUMNS = [_MEAN - _N_LEVELS, _USUAL_FLOOR - _N_LEVELS]


class Candidates(NamedTuple):
    """Positions count samples of the padded trace."""

    unfiltered: Floats  # not padded
    trace: Floats
    envelope: Floats
    peaks: Ints
    rows: Floats  # each peak's waveform, surroundings and relative size, free of gain and polarity
    dead: Ints  # the spans given, and those of electrode pops; in samples of the signal


def find_candidates(x: Floats, rate_hz: float, dead: Ints) -> Candidates:
    """The candidates of a finite signal, outside its `dead` spans."""
    resampled = filters.resample(x, rate_hz, RATE_HZ)
    n_seconds = -(-(len(resampled) + 2 * PAD) // RATE_HZ)
    middles = to_signal(np.arange(n_seconds) * RATE_HZ + RATE_HZ // 2, rate_hz)
    alive = (middles >= 0) & (middles < len(x)) & ~within(middles, dead)
    trace, envelope, crest, levels = _traces(resampled, alive)
    pops = _pops(envelope, levels)
    if len(pops):  # cutting out their steps leaves nothing to ring in the filter
        steps = np.diff(resampled, prepend=resampled[0])
        steps[within(np.arange(len(steps)) + PAD, pops)] = 0
        trace, envelope, crest, levels = _traces(steps.cumsum(), alive)
        dead = clip_spans(merge_spans(dead, to_signal(pops, rate_hz)), 0, len(x))

    faintest = _FAINTEST * np.fmin(levels[:, _BEFORE], levels[:, _AFTER])
    peaks = _peaks(envelope, crest, faintest, PAD + len(resampled))
    if len(dead):
        peaks = peaks[~within(to_signal(peaks, rate_hz), dead)]
    rows = np.empty((len(peaks), _N_WAVE + _N_SURROUND + _N_LEVELS), np.float32)
    _describe(trace, envelope, crest, levels, peaks, rows)
    return Candidates(resampled, trace, envelope, peaks, rows, dead)


def to_signal(positions: Floats | Ints, rate_hz: float) -> Ints:
    """Positions in the padded trace as samples of the signal."""
    return np.rint((positions - PAD) * (rate_hz / RATE_HZ)).astype(np.int64)


def _traces(resampled: Floats, alive: Bools) -> tuple[Floats, Floats, Floats, Floats]:
    trace, envelope, crest = np.zeros((3, len(alive) * RATE_HZ), np.float32)
    trace[PAD : PAD + len(resampled)] = filters.highpass(resampled, RATE_HZ, _HIGHPASS_HZ)
    _envelope(trace, envelope, crest)
    return trace, envelope, crest, _levels(envelope, alive)


def _pops(envelope: Floats, levels: Floats) -> Ints:
    """Spans of contact artefacts, which are far larger than any beat around them."""
    seconds = envelope.reshape(-1, RATE_HZ)
    level = np.fmax(np.fmax(levels[:, _BEFORE], levels[:, _AFTER]), levels[:, _AT_LARGE])
    if not (levels[:, _HIGHEST] > _POP * level).any():
        return np.empty((0, 2), np.int64)
    large = merge_spans(spans_of((seconds > _POP_EDGE * level[:, None]).ravel()), gap=10)
    return holding(large, np.flatnonzero(seconds > _POP * level[:, None]))


def _levels(envelope: Floats, alive: Bools) -> Floats:
    """Per second: the beats' envelope before, after and at large, the background's, and the top.

    Medians of the seconds' maxima ignore a spike, and one side is right at once after a gap.
    """
    highest, mean, floor = np.where(alive, _by_second(envelope), np.nan)
    top = np.fmax(highest, np.roll(highest, -1))
    near = filters.moving_median(top, 5)
    at_large = filters.moving_quantile(top[::3], 15, 0.7).repeat(3)[: len(top)]
    before, after = np.roll(near, 3), np.roll(near, -2)
    levels = [before, after, at_large, mean, floor, filters.moving_median(floor, 5), highest]
    return np.column_stack(levels).astype(np.float32)


@kernel(fastmath=True)
def _envelope(trace: Floats, envelope: Floats, crest: Floats) -> None:
    """Fill in the smoothed size of the slope, and its maximum within four samples."""
    for i in range(len(trace) - 4):
        crest[i + 2] = abs(trace[i + 4] + trace[i + 3] - trace[i + 1] - trace[i])
    for i in range(len(trace) - 12):
        total = np.float32(0)
        for j in range(13):
            total += np.float32((7 - abs(j - 6)) / 147) * crest[i + j]
        envelope[i + 6] = total
    for i in range(len(trace) - 8):
        highest = envelope[i]
        for j in range(1, 9):
            highest = max(highest, envelope[i + j])
        crest[i + 4] = highest


@kernel(fastmath=True)
def _by_second(envelope: Floats) -> Floats:
    out = np.empty((3, len(envelope) // RATE_HZ))
    for second in range(out.shape[1]):
        top, total, floor = np.float32(0), np.float32(0), envelope[second * RATE_HZ]
        for j in range(0, RATE_HZ, 4):
            value = envelope[np.uint64(second * RATE_HZ + j)]
            top, total, floor = max(top, value), total + value, min(floor, value)
        out[0, second], out[1, second], out[2, second] = top, total * 4 / RATE_HZ, floor
    return out


@kernel
def _peaks(envelope: Floats, crest: Floats, faintest: Floats, stop: int) -> Ints:
    """Maxima of the envelope within eight samples."""
    peaks, count = np.empty(len(envelope) // 4 + 1, np.int64), 0
    for i in range(PAD, stop, 9):  # a run of nine holds at most one, which is then its crest
        top = crest[i + 4]
        if top > faintest[i // RATE_HZ]:
            at = i
            for j in range(1, 9):
                at = i + j if envelope[np.uint64(i + j)] == top else at
            peaks[count] = at
            count += (top >= crest[at - 4]) & (top >= crest[at + 4]) & (at < stop)
    return peaks[:count]


@kernel(fastmath={"contract", "reassoc", "arcp", "nsz"})
def _describe(
    trace: Floats, envelope: Floats, crest: Floats, levels: Floats, peaks: Ints, rows: Floats
) -> None:
    for k in range(len(peaks)):
        at, size, skew = peaks[k], envelope[peaks[k]], np.float32(0)
        for j in range(16):
            value = trace[np.uint64(at - 8 + j)] / size
            skew += value * abs(value)
        signed = np.float32(1 if skew > 0 else -1)
        for j in range(_N_WAVE):
            value = trace[np.uint64(at - _N_WAVE // 2 + j)]
            rows[k, j] = signed * value / (size + np.float32(0.25) * abs(value))
        for j in range(_N_SURROUND // 2):
            before, after = crest[np.uint64(at - 11 - 9 * j)], crest[np.uint64(at + 11 + 9 * j)]
            rows[k, _N_WAVE + 2 * j], rows[k, _N_WAVE + 2 * j + 1] = before, after
        for j in range(_N_LEVELS):
            level = levels[at // RATE_HZ, j]
            rows[k, _N_WAVE + _N_SURROUND + j] = level if level >= 0 else size
        for j in range(_N_WAVE, _N_WAVE + _N_SURROUND + _N_LEVELS):
            rows[k, j] = np.float32(4) * rows[k, j] / (rows[k, j] + size) - np.float32(1)
