"""Cutting beats out of an ECG, aligned to a fraction of a sample."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.features.beats.clusters import Clusters, cluster
from cardiokit.features.beats.series import TINY, dots, norms
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.templates import cut_beats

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


def align_beats(clean: Cleaned, samples: Ints) -> AlignedBeats:
    """The 0.6 to 40 Hz waveform around each of one or more beats."""
    trace = np.pad(clean.band(RATE_HZ, 0.6, stop_hz=50), _PAD, "edge")
    middles = _middles(trace, samples * (RATE_HZ / clean.rate_hz) + _PAD)
    complexes = cut_beats(trace, middles + QRS.start - CENTRE, QRS.stop - QRS.start, cubic=True)
    gain = float(np.median(norms(centred(complexes))))
    complexes = centred(complexes / gain)
    clusters = cluster(complexes / np.sqrt(norms(complexes))[:, None], most=16, spread=0.12)
    # One Gauss-Newton step moves each beat onto its cluster's centre.
    centres, slopes = clusters.centres, np.gradient(clusters.centres, axis=1)
    slopes *= (norms(centres) / norms(slopes) ** 2)[:, None]
    lag = dots(complexes, slopes[clusters.member]) / (norms(complexes) + TINY)
    middles -= np.clip(lag, -1, 1)
    rows = cut_beats(trace, middles - CENTRE, LENGTH, cubic=True) / gain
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
