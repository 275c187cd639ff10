"""Cutting beats out of an ECG, aligned to a fraction of a sample."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.features.beats.clusters import Clusters, cluster
from cardiokit.features.beats.series import TINY, dots, norms
from cardiokit.signal import filters
from cardiokit.signal.quality import bridge

RATE_HZ = 125
CENTRE, LENGTH = 52, 128  # samples before the middle of the QRS complex, and in all
QRS = slice(CENTRE - 12, CENTRE + 20)

_PAD = 128


class AlignedBeats(NamedTuple):
    """One row per beat, in units of `gain`, which makes the median QRS complex a unit vector."""

    rows: Floats
    time_s: Floats  # of the complexes' middles
    gain: float
    clusters: Clusters  # by the shape and size of the QRS complex


def cut_waves(x: Floats, rate_hz: float, samples: Ints) -> AlignedBeats:
    """The 0.6 to 40 Hz waveform around each of one or more beats."""
    resampled = filters.resample(bridge(x, rate_hz)[0], rate_hz, RATE_HZ, stop_hz=50)
    trace = np.zeros(len(resampled) + 2 * _PAD)
    trace[_PAD:-_PAD] = filters.highpass(resampled, RATE_HZ, 0.6)
    trace[:_PAD], trace[-_PAD:] = trace[_PAD], trace[-_PAD - 1]
    middles = _middles(trace, samples * (RATE_HZ / rate_hz) + _PAD)
    complexes = _cut(trace, middles + QRS.start - CENTRE, QRS.stop - QRS.start)
    gain = float(np.median(norms(centred(complexes))))
    complexes = centred(complexes / gain)
    clusters = cluster(complexes / np.sqrt(norms(complexes))[:, None], most=16, spread=0.12)
    # One Gauss-Newton step moves each beat onto its cluster's centre.
    centres, slopes = clusters.centres, np.gradient(clusters.centres, axis=1)
    slopes *= (norms(centres) / norms(slopes) ** 2)[:, None]
    lag = dots(complexes, slopes[clusters.member]) / (norms(complexes) + TINY)
    middles -= np.clip(lag, -1, 1)
    rows = _cut(trace, middles - CENTRE, LENGTH) / gain
    return AlignedBeats(rows, (middles - _PAD) / RATE_HZ, gain, clusters)


def centred(rows: Floats) -> Floats:
    """Rows less their own means."""
    return rows - (rows @ np.full(rows.shape[-1], 1 / rows.shape[-1], rows.dtype))[..., None]


@kernel(fastmath=True)
def _middles(trace: Floats, peaks: Floats) -> Floats:
    """The centres of gravity of the squared slope, which do not jump between R and S."""
    middles = peaks.copy()
    for k in range(len(peaks)):
        for _ in range(3):
            moment, mass = 0.0, 1e-300
            for j in range(32):
                i = int(middles[k]) - 15 + j
                taper = max(1 - ((i - middles[k]) / 15) ** 2, 0.0)
                weight = taper * (trace[np.uint64(i + 1)] - trace[np.uint64(i - 1)]) ** 2
                moment, mass = moment + weight * (i - middles[k]), mass + weight
            middles[k] += moment / mass
    return middles


@kernel(fastmath=True)
def _cut(trace: Floats, starts: Floats, length: int) -> Floats:
    """Windows at fractional positions, by Catmull-Rom interpolation."""
    rows = np.empty((len(starts), length), np.float32)
    for k in range(len(starts)):
        first, t = int(starts[k]) - 1, starts[k] - int(starts[k])
        a, b = -0.5 * t * (1 - t) ** 2, 1 + t * t * (1.5 * t - 2.5)
        d = -0.5 * t * t * (1 - t)
        for j in range(length):
            i = first + j
            rows[k, j] = (
                a * trace[np.uint64(i)]
                + b * trace[np.uint64(i + 1)]
                + (1 - a - b - d) * trace[np.uint64(i + 2)]
                + d * trace[np.uint64(i + 3)]
            )
    return rows
