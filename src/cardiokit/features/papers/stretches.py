"""Cutting stretches from an ECG at one rate and scale, whatever device recorded it."""

from collections.abc import Callable

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.recording import Recording
from cardiokit.core.spans import covered
from cardiokit.signal.filters import resample
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.quality import bridge

RATE_HZ = 360.0  # MIT-BIH's

_BLOCK_S = 2.0  # holds a beat at any rate over 30 a minute
_MOST_DEAD = 0.2
_SAMPLES_AT_ONCE = 2**15


def describe_stretches(
    recording: Recording,
    start_s: Floats,
    duration_s: Floats,
    describe: Callable[[Floats], Floats],
    n_columns: int,
) -> Floats:
    """Rows of `describe(stretches)`, which is given batches of equal length at `RATE_HZ`.

    The unit of amplitude is the typical QRS height in the half hour around a stretch. The end
    samples are repeated past the recording. A stretch gets NaN if a fifth of it is gap, flat line
    or saturation.
    """
    rate_hz = recording.rate_hz
    values = np.full((len(start_s), n_columns), np.nan)
    edges = np.array([start_s, start_s + duration_s]) * rate_hz
    anchors = edges[0].clip(0, recording.n_samples - 1)
    lengths = np.rint(duration_s * RATE_HZ).astype(np.int64)

    def in_piece(piece: Piece) -> None:
        own = np.flatnonzero((anchors >= piece.start) & (anchors < piece.stop))
        if not len(own):
            return
        if not (standard := standard_ecg(piece.x, rate_hz)):
            return
        x, dead = standard
        own = own[mostly_alive(dead, *np.rint(edges[:, own] - piece.first))]
        for length in np.unique(lengths[own][lengths[own] > 0]):
            alike = own[lengths[own] == length]
            n_at_once = max(_SAMPLES_AT_ONCE // length, 1)
            for batch in np.split(alike, range(n_at_once, len(alike), n_at_once)):
                at = np.rint((edges[0, batch] - piece.first) * RATE_HZ / rate_hz).astype(np.int64)
                values[batch] = describe(x.take(at[:, None] + np.arange(length), mode="clip"))

    map_pieces(recording, in_piece, margin_s=duration_s.max(initial=0) + _BLOCK_S)
    return values


def standard_ecg(x: Floats, rate_hz: float) -> tuple[Floats, Ints] | None:
    """`x` at `RATE_HZ` in units of its typical QRS height, and its dead spans at its own rate.

    None if it has no signal.
    """
    height = _typical_height(x, rate_hz)
    if not height > 0:
        return None
    x, dead = bridge(x, rate_hz)
    return (x if rate_hz == RATE_HZ else resample(x, rate_hz, RATE_HZ)) / height, dead


def mostly_alive(dead: Ints, starts: Floats, stops: Floats) -> Bools:
    """Which stretches are under a fifth gap, flat line or saturation."""
    return covered(dead, starts, stops) < _MOST_DEAD * (stops - starts)


def _typical_height(x: Floats, rate_hz: float) -> float:
    """The median range of the two-second blocks that have a signal; NaN if none has."""
    starts = np.arange(0, len(x), max(round(_BLOCK_S * rate_hz), 1))
    with np.errstate(invalid="ignore"):
        heights = np.fmax.reduceat(x, starts) - np.fmin.reduceat(x, starts)
    heights = heights[(heights > 0) & (heights < np.inf)]
    return float(np.median(heights)) if len(heights) else np.nan
