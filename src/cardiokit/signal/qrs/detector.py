"""The QRS detector: two small networks judge the peaks of a slope envelope."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.jit import kernel
from cardiokit.core.perceptron import Perceptron, softmax
from cardiokit.core.spans import clip_spans, merge_spans, within
from cardiokit.signal import filters
from cardiokit.signal.qrs.candidates import PAD, RATE_HZ, Candidates, find_candidates, to_signal
from cardiokit.signal.qrs.context import describe_context, strongest
from cardiokit.signal.qrs.readability import Traces, mere_baseline, unreadable_spans
from cardiokit.signal.quality import bridge

WEIGHTS = Path(__file__).with_name("qrs_weights.npz")
LOWEST_RATE_HZ = 50.0
OTHER_WAVE, QRS, NOISE = range(3)  # what the context network tells apart


class Scorers(NamedTuple):
    """`shape` gives a peak's log odds of being a QRS complex; `context` has the last word."""

    shape: Perceptron
    context: Perceptron


def detect_beats(x: ArrayLike, rate_hz: float, *, scorers: Scorers | None = None) -> Beats:
    """Find the R peaks of one ECG lead, and the spans in which it cannot be read.

    Parameters
    ----------
    x : array-like of shape (n_samples,)
        Any lead, unit and polarity. NaN marks a gap. For hours of signal, `find_beats` needs less
        memory.
    rate_hz : float
        Tested from 100 to 2,000 Hz.
    scorers : Scorers, optional
        Networks to use in place of the shipped ones.

    Returns
    -------
    Beats
        Gaps, flat lines, saturation, noise and fibrillation are unusable and hold no beats. A long
        interval that is not marked unusable had a quiet, live baseline: it is a pause.
    """
    x = np.asarray(x)
    if x.ndim != 1:
        raise CardiokitError(f"The ECG has shape {x.shape}; pass one lead as 1-D.")
    if not LOWEST_RATE_HZ <= rate_hz < np.inf:
        raise CardiokitError(
            f"QRS complexes cannot be found at {rate_hz:g} Hz; an ECG needs {LOWEST_RATE_HZ:g} Hz "
            "or more. Check --fs, and give --kind ppg for a pulse wave."
        )
    scorers = scorers or _shipped_scorers()
    x, dead = bridge(x, rate_hz)
    candidates = find_candidates(x, rate_hz, dead)
    dead = candidates.dead
    peaks, rows = describe_context(candidates, scorers.shape.logits(candidates.rows)[:, 0])
    chances = softmax(scorers.context.logits(rows)).astype(np.float64)
    sizes = candidates.envelope[peaks]
    telling = ~mere_baseline(sizes, peaks, chances[:, QRS], chances[:, NOISE])
    telling &= sizes > 0.5 * _resolution(x)  # the steps of a coarsely digitised drift are no beats
    peaks, chances = peaks[telling], chances[telling]
    beats = peaks[strongest(peaks, chances[:, QRS] - chances[:, OTHER_WAVE])]

    scale = RATE_HZ / rate_hz
    unpadded = slice(PAD, PAD + int(np.ceil(len(x) * scale)))
    unreadable = unreadable_spans(
        Traces(candidates.unfiltered, candidates.trace[unpadded], candidates.envelope[unpadded]),
        beats - PAD,
        peaks - PAD,
        chances[:, NOISE],
        np.rint(dead * scale).astype(np.int64),
    )
    unusable = clip_spans(merge_spans(dead, to_signal(unreadable + PAD, rate_hz)), 0, len(x))
    samples = np.clip(to_signal(_r_peaks(candidates, beats), rate_hz), 0, len(x) - 1)
    return Beats(samples[~within(samples, unusable)], unusable, float(rate_hz))


@cache
def _shipped_scorers() -> Scorers:
    with np.load(WEIGHTS) as arrays:
        return Scorers(*(Perceptron.from_arrays(arrays, name) for name in Scorers._fields))


def _resolution(x: Floats) -> float:
    """The smallest step between samples near the start."""
    steps = np.abs(np.diff(x[:10_000]))
    return float(steps[steps > 0].min()) if steps.any() else 0.0


def _r_peaks(candidates: Candidates, beats: Ints) -> Floats:
    """Each complex's main deflection. Neighbours vote, so that R and S do not alternate."""
    positions, heights = _extremes(candidates.trace, beats)
    upright = (heights[0] - heights[1]) / (heights[0] + heights[1] + 1e-30)
    # The bias of 0.1 prefers R to an S wave that is barely deeper.
    usual = np.where(filters.moving_mean(upright, 201) > -0.1, 0.4, -0.4)
    return np.where(upright + usual > 0, positions[0], positions[1])


@kernel
def _extremes(trace: Floats, beats: Ints) -> tuple[Floats, Floats]:
    """Interpolated positions and sizes of the highest and lowest point within 70 ms of a beat."""
    positions, heights = np.empty((2, len(beats))), np.empty((2, len(beats)))
    for k in range(len(beats)):
        for side in range(2):
            sign, at, top = np.float32(1 - 2 * side), beats[k], np.float32(-np.inf)
            for i in range(beats[k] - 7, beats[k] + 8):
                value = sign * trace[np.uint64(i)]
                at, top = (i, value) if value > top else (at, top)
            left, right = sign * trace[at - 1], sign * trace[at + 1]
            is_peak = top > left and top > right
            shift = 0.5 * (right - left) / (2 * top - left - right) if is_peak else 0.0
            positions[side, k], heights[side, k] = at + shift, max(float(top), 0.0)
    return positions, heights
