"""Axes, ST levels and voltages, from the typical beats."""

from typing import Any

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.leads import standard_name
from cardiokit.core.waves import (
    P_END,
    P_ONSET,
    QRS_END,
    QRS_ONSET,
    T_END,
    TypicalBeats,
    known_median,
)

AXES = {"p_axis_deg": "P axis", "qrs_axis_deg": "QRS axis", "t_axis_deg": "T axis"}
LEVELS = {"r_mv": "R", "s_mv": "Q or S", "st_mv": "ST", "t_mv": "T"}  # of each lead
INDICES = {"sokolow_lyon_mv": "Sokolow-Lyon", "cornell_mv": "Cornell"}
ST_AFTER_MS = 60  # from the end of the QRS complex

# Each limb lead as a vector, leftwards and downwards, by Einthoven's and Goldberger's equations.
_I, _II = np.array([1, 0]), np.array([0.5, np.sqrt(0.75)])
_LIMB = {"I": _I, "II": _II, "III": _II - _I}
_LIMB |= {"aVR": -(_I + _II) / 2, "aVL": _I - _II / 2, "aVF": _II - _I / 2}
_DISCORD = 0.1  # of the limb leads' size, left unexplained by those equations
_PLAUSIBLE_MV = (0.1, 12.0)  # the height of the largest complex


def amplitudes(typical: TypicalBeats | None) -> dict[str, Any]:
    """`AXES`, `LEVELS` by lead and `INDICES`, as medians over time; None or NaN if unsupported."""
    figures: dict[str, Any] = dict.fromkeys([*AXES, *LEVELS, *INDICES])
    if typical is None or not len(typical.time_s):
        return figures
    figures |= _axes(typical)
    if not (levels := levels_mv(typical)):
        return figures
    for name, by_lead in levels.items():
        figures[name] = {lead: round(float(known_median(v)), 3) for lead, v in by_lead.items()}
    r, s = ({standard_name(k): v for k, v in figures[name].items()} for name in ("r_mv", "s_mv"))
    tallest = np.maximum(r.get("V5", np.nan), r.get("V6", np.nan))
    figures["sokolow_lyon_mv"] = round(s.get("V1", np.nan) + tallest, 3)
    figures["cornell_mv"] = round(r.get("aVL", np.nan) + s.get("V3", np.nan), 3)
    return figures


def levels_mv(typical: TypicalBeats) -> dict[str, dict[str, Floats]]:
    """Each of the `LEVELS`, by lead, in each typical beat. Empty if the scale is in doubt."""
    marks, waveforms = typical.boundaries_ms, typical.waveforms
    complexes = waveforms * _during(typical, marks[:, QRS_ONSET], marks[:, QRS_END])
    largest = np.fmax.reduce(known_median(np.ptp(complexes, axis=2))[typical.in_mv], initial=0)
    if not _PLAUSIBLE_MV[0] < largest < _PLAUSIBLE_MV[1] or _discordant(typical):
        return {}
    st_ms = marks[:, QRS_END] + ST_AFTER_MS
    st = _during(typical, st_ms - 10, st_ms + 10)
    t_waves = waveforms * _during(typical, st_ms, marks[:, T_END])
    t_peaks = np.take_along_axis(t_waves, np.abs(t_waves).argmax(axis=2)[..., None], 2)[..., 0]
    levels = {
        "r_mv": complexes.max(axis=2),
        "s_mv": np.abs(complexes.min(axis=2)),
        "st_mv": (waveforms * st).sum(axis=2) / st.sum(axis=2).clip(1),
        "t_mv": np.where(np.isnan(marks[:, [T_END]]), np.nan, t_peaks),
    }
    known = np.flatnonzero(typical.in_mv)
    return {name: {typical.leads[k]: of[:, k] for k in known} for name, of in levels.items()}


def _during(typical: TypicalBeats, start_ms: Floats, stop_ms: Floats) -> Bools:
    """(n, 1, samples): which samples lie between these times of each typical beat."""
    time_ms = typical.waveform_time_ms
    return (time_ms >= start_ms[:, None, None]) & (time_ms <= stop_ms[:, None, None])


def _limb_leads(typical: TypicalBeats) -> tuple[Floats, Floats, Bools]:
    """The vectors of the limb leads that can mostly be read, their waveforms and `in_mv`."""
    readable = np.isfinite(typical.waveforms[..., 0]).mean(axis=0) >= 0.5
    index = {standard_name(name): k for k, name in enumerate(typical.leads) if readable[k]}
    names = [name for name in _LIMB if name in index]
    chosen = [index[name] for name in names]
    vectors = np.reshape([_LIMB[name] for name in names], (-1, 2))
    return vectors, typical.waveforms[:, chosen], typical.in_mv[chosen]


def _discordant(typical: TypicalBeats) -> bool:
    """Whether the limb leads break their equations, as when each was scaled by itself."""
    vectors, waveforms, _ = _limb_leads(typical)
    if len(vectors) < 3:
        return False
    rest = waveforms - vectors @ np.linalg.pinv(vectors) @ waveforms
    shares = (rest**2).sum(axis=(1, 2)) / ((waveforms**2).sum(axis=(1, 2)) + 1e-30)
    return bool(known_median(shares) > _DISCORD**2)


def _axes(typical: TypicalBeats) -> dict[str, Any]:
    """The direction of each wave's net area. Two leads need a unit; three prove they share one."""
    vectors, waveforms, in_mv = _limb_leads(typical)
    if len(vectors) < (2 if in_mv.all() else 3) or _discordant(typical):
        return {}
    marks, axes = typical.boundaries_ms, {}
    for name, ends in zip(
        AXES, [(P_ONSET, P_END), (QRS_ONSET, QRS_END), (QRS_END, T_END)], strict=True
    ):
        during = _during(typical, *marks[:, ends].T)
        areas = (waveforms * during).sum(axis=2)
        areas[~during.any(axis=(1, 2))] = np.nan
        left, down = known_median(areas @ np.linalg.pinv(vectors).T)
        axes[name] = np.degrees(np.arctan2(down, left)).round()
    return axes
