"""The QRS detector: two small networks judge the peaks of a slope envelope."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.jit import kernel
from cardiokit.core.perceptron import Perceptron, softmax
from cardiokit.core.spans import clip_spans, merge_spans, within
from cardiokit.core.weights import Weights
from cardiokit.signal import filters
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.qrs.candidates import PAD, RATE_HZ, Candidates, find_candidates, to_signal
from cardiokit.signal.qrs.context import describe_context, strongest
from cardiokit.signal.qrs.readability import Traces, mere_baseline, unreadable_spans

WEIGHTS = Weights("qrs", inputs="slope peaks 1")
LOWEST_RATE_HZ = 50.0
OTHER_WAVE, QRS, NOISE = range(3)  # what the context network tells apart
_VOTERS, _VOTE = 201, 0.4  # beats that choose between R and S, and the weight of their choice
_R_BIAS = 0.1  # prefers R to an S wave that is barely deeper


class Scorers(NamedTuple):
    """`shape` gives a peak's log odds of being a QRS complex; `context` has the last word."""

    shape: Perceptron
    context: Perceptron


class LeadReading(NamedTuple):
    """What the detector makes of one lead. Peaks count samples of the traces."""

    traces: Traces
    peaks: Ints  # every peak that was judged
    chances: Floats  # of each: OTHER_WAVE, QRS and NOISE
    chosen: Ints  # indices of the peaks taken for beats, in unusable spans too
    samples: Ints  # their R peaks; this and the rest count samples of the signal
    dead: Ints
    unusable: Ints
    rate_hz: float

    @property
    def beats(self) -> Beats:
        return Beats(
            self.samples[~within(self.samples, self.unusable)], self.unusable, self.rate_hz
        )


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
    check_rate(rate_hz)
    return read_lead(Cleaned(x, rate_hz), scorers).beats


def check_rate(rate_hz: float) -> None:
    """Refuse a sampling rate at which no QRS complex shows."""
    if not LOWEST_RATE_HZ <= rate_hz < np.inf:
        raise CardiokitError(
            f"QRS complexes cannot be found at {rate_hz:g} Hz; an ECG needs {LOWEST_RATE_HZ:g} Hz "
            "or more. Check --fs, and give --kind ppg for a pulse wave."
        )


def read_lead(clean: Cleaned, scorers: Scorers | None = None) -> LeadReading:
    """Judge every peak of one cleaned lead."""
    scorers = scorers or Scorers(*map(Perceptron.from_arrays, WEIGHTS.parts().values()))
    x, rate_hz = clean.x, clean.rate_hz
    candidates = find_candidates(x, rate_hz, clean.dead)
    dead = candidates.dead
    peaks, rows = describe_context(candidates, scorers.shape.logits(candidates.rows)[:, 0])
    chances = softmax(scorers.context.logits(rows)).astype(np.float64)
    sizes = candidates.envelope[peaks]
    telling = ~mere_baseline(sizes, peaks, chances[:, QRS], chances[:, NOISE])
    telling &= sizes > 0.5 * _resolution(x)  # the steps of a coarsely digitised drift are no beats
    peaks, chances = peaks[telling], chances[telling]
    chosen = strongest(peaks, chances[:, QRS] - chances[:, OTHER_WAVE])
    beats = peaks[chosen]

    scale = RATE_HZ / rate_hz
    unpadded = slice(PAD, PAD + int(np.ceil(len(x) * scale)))
    traces = Traces(
        candidates.unfiltered, candidates.trace[unpadded], candidates.envelope[unpadded]
    )
    unreadable = unreadable_spans(
        traces,
        beats - PAD,
        peaks - PAD,
        chances[:, NOISE],
        np.rint(dead * scale).astype(np.int64),
    )
    unusable = clip_spans(merge_spans(dead, to_signal(unreadable + PAD, rate_hz)), 0, len(x))
    samples = np.clip(to_signal(_r_peaks(candidates, beats), rate_hz), 0, len(x) - 1)
    return LeadReading(
        traces, peaks - PAD, chances, chosen, samples, dead, unusable, float(rate_hz)
    )


def _resolution(x: Floats) -> float:
    """The smallest step between samples, at some places spread over the signal."""
    steps = np.abs(
        np.diff([x[k : k + 500] for k in range(0, max(len(x) - 500, 1), len(x) // 16 + 500)])
    )
    return float(steps[steps > 0].min()) if steps.any() else 0.0


def _r_peaks(candidates: Candidates, beats: Ints) -> Floats:
    """Each complex's main deflection. Neighbours vote, so that R and S do not alternate."""
    positions, heights = _extremes(candidates.trace, beats)
    upright = (heights[0] - heights[1]) / (heights[0] + heights[1] + 1e-30)
    usual = np.where(filters.moving_mean(upright, _VOTERS) > -_R_BIAS, _VOTE, -_VOTE)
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
