"""The P wave before a beat, against those before the sinus beats."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.features.beats.aligned import CENTRE, LENGTH, RATE_HZ, AlignedBeats
from cardiokit.features.beats.clusters import Clusters, cluster
from cardiokit.features.beats.series import (
    TINY,
    Columns,
    cosines,
    dots,
    log_ratio,
    nearby_mean,
    norms,
    shifted,
)
from cardiokit.features.beats.timing import Timing
from cardiokit.features.beats.ventricular import family_columns
from cardiokit.signal.templates import template

_WINDOW = 32  # samples before the onset of the QRS complex: 256 ms


class PWaves(NamedTuple):
    """Smooth, detrended windows before each QRS complex, less the previous beat's T wave."""

    rows: Floats
    clusters: Clusters
    columns: Columns


def describe_p_waves(waves: AlignedBeats, timing: Timing, conducted: Floats) -> PWaves:
    usual_wave = template(waves.rows, conducted * (shifted(timing.late, 1) + 0.02))
    steepness = np.abs(np.diff(usual_wave))[CENTRE - 14 : CENTRE + 6]
    onset = CENTRE - 15 + int((steepness >= 0.15 * steepness.max()).argmax())
    windows = waves.rows[:, onset - _WINDOW : onset]

    # The template's tail ends where the next P wave would begin.
    interval = np.exp(timing.interval) * RATE_HZ
    end = min(CENTRE + int(template(interval[:, None], timing.late)[0]) - 30, LENGTH - 1)
    tail = usual_wave[np.minimum(np.arange(LENGTH + _WINDOW), max(end, CENTRE + 16))]
    starts = np.clip(np.rint(interval).astype(np.int64) + onset - _WINDOW, 0, LENGTH)
    projection = _projection()
    tails = (np.lib.stride_tricks.sliding_window_view(tail, _WINDOW) @ projection)[starts]
    rows = windows @ projection - shifted(conducted, -1).astype(np.float32)[:, None] * tails

    size = norms(rows)
    usual_size = float(np.median(size))
    clusters = cluster(rows / np.sqrt(size * usual_size)[:, None], most=10, spread=0.25)
    unit = rows / size[:, None]
    columns = {f"p_like{k:+d}": dots(unit, shifted(unit, k)) for k in (-2, -1, 1, 2)}
    for side, ends in zip(("start", "stop"), timing.run_ends, strict=True):
        columns[f"p_like_run_{side}"] = dots(unit, unit[ends])
    repeats = np.maximum(columns["p_like-1"], columns["p_like-2"])
    everyone = np.ones(len(rows))
    columns |= {
        "p_size": log_ratio(size, 0.1),
        "t_overlap": log_ratio(norms(tails) + 0.05 * usual_size, usual_size),
        "p_repeats_near": nearby_mean(repeats, everyone, 4, 4),
        "p_repeats_far": nearby_mean(repeats, everyone, 40, 40),
        "p_family_share": np.log(clusters.company / len(rows)),
        "p_family_size": log_ratio(norms(clusters.pooled(unit)), 1),
        "family_p_coherence": norms(waves.clusters.pooled(unit)),
    }
    slow = conducted * (timing.columns["against_slow_overall"] > -0.4)
    around = nearby_mean(rows, conducted, 4, 4)
    columns["p_around_like_slow"] = cosines(around, template(rows, slow))
    columns |= _early_against_late(rows, timing, conducted)
    rhythm = ["interval-1", "interval+1", "against_slow_41", "against_median_600", "run_start_edge"]
    columns |= _p_family_columns(clusters, {name: timing.columns[name] for name in rhythm})
    return PWaves(rows, clusters, columns)


def _early_against_late(rows: Floats, timing: Timing, conducted: Floats) -> Columns:
    """Whether beats that come a little early share a P wave of their own; averaging finds it."""
    step = timing.interval - (shifted(timing.interval, -1) + shifted(timing.interval, 1)) / 2
    weight = conducted * shifted(conducted, -1)
    early, late = (
        nearby_mean(rows, weight * np.clip(sign * step / 0.1 - 0.3, 0, 1), 10, 10)
        for sign in (-1, 1)
    )
    return {
        "p_early_contrast": log_ratio(norms(early - late), norms(late)),
        "p_nearer_early": log_ratio(norms(rows - late), norms(rows - early)),
    }


def _p_family_columns(clusters: Clusters, columns: Columns) -> Columns:
    """The columns' means over the beats whose P wave is like each one's."""
    means = clusters.pooled(np.column_stack(list(columns.values())))
    return {f"p_family_{name}": means[:, k] for k, name in enumerate(columns)}


def against_sinus(waves: AlignedBeats, p_waves: PWaves, sinus: Floats, late: Floats) -> Columns:
    """Differences from the P waves weighted by `sinus`, and from those that end long intervals.

    The second template is still the sinus node's where ectopic beats are the majority.
    """
    rows = p_waves.rows
    columns: Columns = {}
    templates = {
        "near": nearby_mean(rows, sinus, 5, 5),
        "far": nearby_mean(rows, sinus, 150, 150),
        "late": nearby_mean(rows, late, 15, 15),
    }
    for name, usual_wave in templates.items():
        size, distance = norms(usual_wave), norms(rows - usual_wave)
        distance = np.log(distance + 0.03 * size)
        usual = nearby_mean(distance, late if name == "late" else sinus, 10, 10)
        columns |= {
            f"p_like_{name}": cosines(rows, usual_wave),
            f"p_gain_{name}": np.arcsinh(dots(rows, usual_wave) / (size**2 + TINY)).clip(-3, 3),
            f"p_surprise_{name}": np.clip(distance - usual, -3, 4),
            f"p_clarity_{name}": np.clip(np.log(size) - usual, -3, 4),
        }
    far = templates["far"]
    sooner, later = (cosines(rows[:, a], far[:, b]) for a, b in _LAGS)
    around = nearby_mean(rows, np.ones(len(rows)), 2, 2)
    columns |= {
        "p_like_sooner": sooner,
        "p_like_later": later,
        "p_late_like_far": cosines(templates["late"], far),
        "p_around_like_far": cosines(around, far),
        "p_around_like_late": cosines(around, templates["late"]),
        "p_end_distance": log_ratio(norms((rows - far)[:, -6:]), norms(far)),
    }
    for name in ("p_like_far", "p_surprise_far"):
        columns |= {f"{name}{k:+d}": shifted(columns[name], k) for k in (-1, 1)}
    likeness = {name: columns[name] for name in ("p_like_far", "p_like_late")}
    return columns | family_columns(waves, likeness) | _p_family_columns(p_waves.clusters, likeness)


_LAGS = ((slice(None, -2), slice(2, None)), (slice(2, None), slice(None, -2)))


def _projection() -> Floats:
    """The matrix that smooths a window, halves its rate and takes out its straight-line trend."""
    at = np.arange(0.5, _WINDOW, 2)
    smooth = np.exp(-0.5 * ((np.arange(_WINDOW)[:, None] - at) / 1.3) ** 2)
    line = np.linalg.qr(np.vander(at, 2))[0]
    return (smooth / smooth.sum(axis=0) @ (np.eye(len(at)) - line @ line.T)).astype(np.float32)
