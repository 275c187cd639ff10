"""Whether the beats of a window look alike, and whether a P wave comes before them.

Nothing here depends on gain or polarity: sizes are relative to the QRS complex.
"""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.features.ragged import (
    gather,
    relative_change,
    row_count,
    row_mean,
    row_median,
    row_quantiles,
    window_index,
)
from cardiokit.features.rhythm.windows import rhythm_intervals_s
from cardiokit.signal.cleaning import MONITOR_HZ
from cardiokit.signal.templates import cut_beats, template

_QRS_S = (-0.08, 0.1)
# The three P zones suit a short, a usual and a long PR interval.
_ZONES_S = {
    "p_late": (-0.21, -0.06),
    "p": (-0.28, -0.09),
    "p_early": (-0.38, -0.14),
    "t": (0.1, 0.36),
}
_ZONE_COLUMNS = ("coherence", "match_25", "match_50", "match_75", "size", "residual", "roughness")
COLUMNS = (
    *("likeness", "likeness_25", "usual_share", "size_spread", "qrs_sharpness", "odd_earliness"),
    *("usual_step_25", "usual_step_50"),
    *("loudness", "loud_seconds", "loudest_second", "steepness", "steepest_second"),
    *(f"{zone}_{column}" for zone in _ZONES_S for column in _ZONE_COLUMNS),
)
_USUAL = 0.8  # correlation with the window's typical QRS complex


class _Shapes(NamedTuple):
    """One zone of each beat of each window, as a direction and a size."""

    unit: Floats  # (windows, beats, samples); zeros where a window has no more beats
    size: Floats  # (windows, beats) root mean square; NaN there


def beat_waves(ecg: Floats, time_s: Floats, zone_s: tuple[float, float]) -> Floats:
    """One row for each beat: `zone_s` around its time, from an ECG at `MONITOR_HZ`."""
    first, last = (round(edge_s * MONITOR_HZ) for edge_s in zone_s)
    return cut_beats(ecg, time_s * MONITOR_HZ + first, last - first + 1)


def repetition(ecg: Floats, beats: Beats, windows: Ints) -> Floats:
    """One row of `COLUMNS` for each window, from an ECG in the monitor band."""
    time_s = beats.time_s
    first, stop = np.searchsorted(beats.samples, windows).T
    index = window_index(first, stop, len(time_s))
    before = gather(np.append(np.nan, rhythm_intervals_s(beats))[: len(time_s)], index)
    with np.errstate(invalid="ignore", divide="ignore"):
        before /= row_median(before)[:, None]
        qrs = _shapes(beat_waves(ecg, time_s, _QRS_S), index)
        likeness, typical = _likeness(qrs)
        usual = likeness > _USUAL
        size = row_median(qrs.size)
        between_usual = np.where(usual[:, 1:] & usual[:, :-1], before[:, 1:], np.nan)
        columns = [
            row_mean(likeness),
            *row_quantiles(likeness, 0.25),
            usual.sum(axis=1) / row_count(likeness),
            row_mean(np.minimum(np.abs(np.log(qrs.size / size[:, None])), 1)),
            _roughness(typical),
            row_median(np.where(usual, np.nan, before)),
            *row_quantiles(relative_change(between_usual), 0.25, 0.5),
            *_noise(ecg, windows / beats.rate_hz, size),
        ]
        # An early beat has its P wave, if any, on the T wave before it.
        timely = (likeness >= np.fmin(row_median(likeness), _USUAL)[:, None]) & (before > 0.9)
        for zone_s in _ZONES_S.values():
            columns += _repetition(_shapes(beat_waves(ecg, time_s, zone_s), index), timely, size)
    return np.column_stack(columns)


def _noise(ecg: Floats, windows_s: Floats, qrs_size: Floats) -> list[Floats]:
    """The size of a usual second of signal and of its slope, and how far some seconds exceed it."""
    per_second = round(MONITOR_HZ)
    seconds = ecg[: len(ecg) // per_second * per_second].reshape(-1, per_second)
    first, stop = np.minimum(windows_s, len(seconds)).astype(np.intp).T
    index = window_index(first, stop, len(seconds))
    (level, loud, loudest), (slope, _, steepest) = (
        row_quantiles(gather(np.sqrt(np.vecdot(x, x) / per_second), index), 0.5, 0.8, 1)
        for x in (seconds, np.diff(seconds))
    )
    return [level / qrs_size, loud / level, loudest / level, slope / level, steepest / slope]


def _shapes(rows: Floats, index: Ints) -> _Shapes:
    """Each row less its straight-line trend."""
    trend = np.linalg.qr(np.vander(np.arange(rows.shape[1]), 2))[0]
    rows = rows - rows @ trend @ trend.T
    norm = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    unit = rows / np.where(norm > 0, norm, np.inf)[:, None]
    return _Shapes(gather(unit, index, 0), gather(norm / np.sqrt(rows.shape[1]), index))


def _likeness(qrs: _Shapes) -> tuple[Floats, Floats]:
    """Each beat's correlation with the window's typical shape, and that shape."""
    likeness = np.where(np.isnan(qrs.size), qrs.size, 1)
    for _ in range(3):
        typical = template(qrs.unit, likeness >= row_median(likeness)[:, None])
        typical /= np.linalg.norm(typical, axis=1, keepdims=True)
        likeness = np.where(np.isnan(qrs.size), qrs.size, np.matvec(qrs.unit, typical))
    return likeness, typical


def _repetition(zone: _Shapes, chosen: Bools, qrs_size: Floats) -> list[Floats]:
    """How much of a zone repeats from beat to beat. No beat is compared with itself."""
    total, n = np.vecmat(chosen.astype(np.float32), zone.unit), chosen.sum(axis=1)
    squared = np.einsum("ij,ij->i", total, total)
    coherence = np.where(n > 1, (squared - n) / (n * (n - 1)), np.nan)
    along = np.where(chosen & (n > 1)[:, None], np.matvec(zone.unit, total), np.nan)
    match = (along - 1) / np.sqrt(squared[:, None] - 2 * along + 1)
    size = zone.size / qrs_size[:, None]
    residual = size * np.sqrt(np.maximum(1 - match * match, 0))
    return [
        coherence,
        *row_quantiles(match, 0.25, 0.5, 0.75),
        row_median(size * match),
        row_median(residual),
        _roughness(total),
    ]


def _roughness(rows: Floats) -> Floats:
    return np.linalg.norm(np.diff(rows), axis=1) / np.linalg.norm(rows, axis=1)
