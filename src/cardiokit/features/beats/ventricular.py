"""The QRS complex and T wave of a beat, against those of the normally conducted beats."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.features.beats.aligned import CENTRE, QRS, AlignedBeats, centred
from cardiokit.features.beats.series import (
    Columns,
    cosines,
    dots,
    log_ratio,
    nearby_mean,
    norms,
    shifted,
)
from cardiokit.features.beats.timing import Timing
from cardiokit.signal.filters import moving_median
from cardiokit.signal.templates import template

_T_WAVE = slice(CENTRE + 14, CENTRE + 46, 2)
_TRAITS = ("width", "spread", "size", "steepness", "t_size", "late_energy")


class Complexes(NamedTuple):
    """What each beat's ventricular waves look like on their own."""

    qrs: Floats
    slope: Floats
    t_wave: Floats
    traits: Floats  # (n, len(_TRAITS))
    columns: Columns


def describe_complexes(waves: AlignedBeats, timing: Timing) -> Complexes:
    rows = waves.rows
    qrs, slope = centred(rows[:, QRS]), rows[:, 1:][:, QRS] - rows[:, QRS]
    t_wave = rows[:, _T_WAVE] - rows[:, CENTRE - 13, None]
    size, steepness = norms(qrs), norms(slope)
    offsets = np.arange(QRS.start, QRS.stop, dtype=np.float32) - CENTRE + 0.5
    energy = (slope / steepness[:, None]) ** 2
    t_size = log_ratio(norms(t_wave), size)
    width, spread = log_ratio(size, steepness), np.log(energy @ np.abs(offsets) + 0.1)
    late = np.log(energy @ (np.abs(offsets) > 6).astype(np.float32) + 0.01)
    traits = np.column_stack(
        [width, spread, log_ratio(size, 1), log_ratio(steepness, 1), t_size, late]
    )

    outside = np.hstack([rows[:, CENTRE - 36 : CENTRE - 14], rows[:, CENTRE + 18 : CENTRE + 40]])
    bends = np.delete(np.diff(outside, 2, axis=1), [20, 21], axis=1)
    unit = qrs / size[:, None]
    columns = {name: traits[:, k] for k, name in enumerate(_TRAITS)} | {
        "hiss": log_ratio(norms(bends), steepness, 6),
        "spikiness": log_ratio(norms(np.diff(slope, axis=1)), steepness),
        "slope_skew": np.cbrt(energy @ offsets**3),
        "discordance": np.tanh(
            2 * dots(unit, np.abs(unit)) * (t_wave / size[:, None]).mean(axis=1) * 4
        ),
        "misfit": np.log(waves.clusters.misfit + 0.003),
        "family_share": np.log(waves.clusters.company / len(rows)),
        "family_count": np.log(np.minimum(waves.clusters.company, 30)),
    }
    for k in (-2, -1, 1, 2):
        columns[f"qrs_unlike{k:+d}"] = _unlike(dots(unit, shifted(unit, k)))
    pooled = [
        "width",
        "spread",
        "t_size",
        "hiss",
        "spikiness",
        "slope_skew",
        "misfit",
        "qrs_unlike-1",
    ]
    rhythm = ["interval-1", "interval+1", "against_41", "compensation", "scatter_before"]
    columns |= family_columns(waves, {name: columns[name] for name in pooled})
    columns |= family_columns(waves, {name: timing.columns[name] for name in rhythm})
    return Complexes(qrs, slope, t_wave, traits, columns)


def family_columns(waves: AlignedBeats, columns: Columns) -> Columns:
    """The columns' means over the beats whose QRS complex is like each one's."""
    means = waves.clusters.pooled(np.column_stack(list(columns.values())))
    return {f"family_{name}": means[:, k] for k, name in enumerate(columns)}


def probably_conducted(waves: AlignedBeats, complexes: Complexes) -> Floats:
    """Kinship with the family that is most common, narrow and on time; a first guess at normal."""
    columns = complexes.columns
    early = np.maximum(columns["family_interval-1"], 0)
    merit = columns["family_share"] - 3 * columns["family_width"] - 1.2 * early
    return waves.clusters.kinship[:, waves.clusters.member[merit.argmax()]]


def against_conducted(waves: AlignedBeats, complexes: Complexes, conducted: Floats) -> Columns:
    """Differences from the beats weighted by `conducted`: those nearby, and their main family."""
    qrs, slope, t_wave, traits, _ = complexes
    clusters = waves.clusters
    main = clusters.member[(clusters.kinship @ clusters.sums(conducted) * conducted).argmax()]
    usual = template(qrs, conducted * clusters.kinship[:, main])
    near, near_t, near_traits = (nearby_mean(a, conducted, 6, 6) for a in (qrs, t_wave, traits))
    size, near_slope = norms(near), np.diff(near, axis=1)
    lagged = [
        cosines(qrs[:, 3:-3], near[:, 3 + lag : 29 + lag]) for lag in (-3, -2, -1, 0, 1, 2, 3)
    ]
    difference = qrs - near
    columns = {
        "qrs_unlike_main": _unlike(cosines(qrs, usual)),
        "qrs_unlike_near": _unlike(cosines(qrs, near)),
        "qrs_unlike_at_best_lag": _unlike(np.max(lagged, axis=0)),
        "slope_unlike_near": _unlike(cosines(slope[:, :-1], near_slope)),
        "onset_unlike_near": _unlike(cosines(slope[:, 2:12], near_slope[:, 2:12])),
        "t_unlike_near": _unlike(cosines(centred(t_wave), centred(near_t))),
        "qrs_distance": log_ratio(norms(difference), size, 4),
        "onset_distance": log_ratio(norms(centred(difference[:, :10])), size, 5),
        "tail_distance": log_ratio(norms(centred(difference[:, 16:])), size, 5),
        "t_distance": log_ratio(norms(t_wave - near_t), size, 4),
    }
    columns |= {
        f"{name}_change": traits[:, k] - near_traits[:, k] for k, name in enumerate(_TRAITS)
    }
    pooled = ["qrs_unlike_near", "t_distance", "width_change", "spread_change", "size_change"]
    columns |= family_columns(waves, {name: columns[name] for name in pooled})
    for name in ("qrs_distance", "t_distance"):
        columns[f"usual_{name}"] = nearby_mean(columns[name], conducted, 4, 4)
    columns["qrs_distance_9"] = moving_median(columns["qrs_distance"], 9)
    for name in ("qrs_distance", "width_change"):
        columns |= {f"{name}{k:+d}": shifted(columns[name], k) for k in (-1, 1)}
    return columns


def _unlike(cosine: Floats) -> Floats:
    """Spreads the cosines near 1, where most beats are."""
    return np.log(1.01 - cosine)
