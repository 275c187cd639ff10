"""The measurements of an ECG: their figures, their trends, and the beat that they describe."""

from collections.abc import Iterator, Mapping

import numpy as np

from cardiokit.analysis.amplitudes import AXES, INDICES, LEVELS, ST_AFTER_MS, levels_mv
from cardiokit.analysis.findings import clock, duration, measured
from cardiokit.analysis.intervals import INTERVALS
from cardiokit.analysis.result import Analysis
from cardiokit.core.arrays import Floats
from cardiokit.core.waves import P_END, P_ONSET, QRS_END, QRS_ONSET, T_END, TypicalBeats
from cardiokit.report import svg
from cardiokit.report.holter_style import shade
from cardiokit.report.holter_trends import time_axes
from cardiokit.report.page import Figure, Section, Table
from cardiokit.report.svg import COLOURS, Axes
from cardiokit.report.wording import number
from cardiokit.signal.delineation.typical import STRETCH_S

_SHORTEST_TREND_S = 600.0
_MOST_LEADS = 3
_TRENDS = ("qtc_ms", "qt_ms", "pr_ms", "qrs_ms")
_WAVES = {"P": (P_ONSET, P_END), "QRS": (QRS_ONSET, QRS_END), "ST-T": (QRS_END, T_END)}
_LEAST_ST_MV = 0.15  # the axis shows at least this much either way, so that no ripple looks large


def measurement_section(analysis: Analysis) -> Section:
    """Empty, and so left out, where nothing could be measured."""
    typical = analysis.annotations.typical
    figures = list(_trends(analysis)) if analysis.duration_s >= _SHORTEST_TREND_S else []
    if typical is not None and len(typical.time_s):
        figures += _typical_beats(typical)
    return Section(
        "Measurements",
        "Medians over the normal beats. QTc is Fridericia's. They are measured, not judged: check "
        "the boundaries on the typical beat.",
        tiles=measured(analysis, [*INTERVALS, *AXES, *INDICES]),
        tables=list(_levels(analysis)),
        figures=figures,
    )


def _levels(analysis: Analysis) -> Iterator[Table]:
    if leads := analysis.measurements["st_mv"]:
        rows = [
            [lead, *(number(analysis.measurements[name][lead], "z.2f") for name in LEVELS)]
            for lead in leads
        ]
        caption = f"From the level before the complex. ST is read {ST_AFTER_MS} ms after its end."
        yield Table(
            "Voltages (mV)", ["Lead", *LEVELS.values()], rows, caption, len(rows) > _MOST_LEADS
        )


def _trends(analysis: Analysis) -> Iterator[Figure]:
    trend, typical = analysis.trend(), analysis.annotations.typical
    lines = {INTERVALS[k]: trend[k] for k in _TRENDS if k in trend and np.isfinite(trend[k]).any()}
    if lines:
        highest = np.nanmax(list(lines.values()))
        axes = time_axes(analysis, (0, 1.08 * highest), "ms", 260)
        _draw(axes, (trend["start_s"] + trend["end_s"]) / 2, lines)
        caption = f"The median of each {duration(trend['end_s'][0])}."
        yield Figure("PR, QRS and QT", axes.svg(), caption, wide=True)
    if typical is not None and (levels := levels_mv(typical)):
        st = levels["st_mv"]
        moving = sorted(st, key=lambda lead: -np.ptp(np.nan_to_num(st[lead])))[:_MOST_LEADS]
        lines = {lead: st[lead] for lead in st if lead in moving}
        limits = svg.padded_range(np.append(list(lines.values()), [-_LEAST_ST_MV, _LEAST_ST_MV]))
        axes = time_axes(analysis, limits, "mV", 190)
        gaps = np.flatnonzero(np.diff(typical.time_s) > 2 * STRETCH_S) + 1
        broken = {lead: np.insert(values, gaps, np.nan) for lead, values in lines.items()}
        _draw(axes, np.insert(typical.time_s, gaps, np.nan), broken)
        caption = "Posture and a recorder's filters move it too."
        yield Figure("ST level", axes.svg(), caption, wide=True)


def _draw(axes: Axes, time_s: Floats, lines: Mapping[str, Floats]) -> None:
    for (name, values), colour in zip(lines.items(), COLOURS, strict=False):
        axes.line(time_s, values, colour, stroke_width=1.2)
        axes.dots(time_s, values, colour, 3)
        axes.legend[name] = colour


def _typical_beats(typical: TypicalBeats) -> Iterator[Figure]:
    """Of the stretches with the most boundaries, the middle one."""
    n_known = np.isfinite(typical.boundaries_ms).sum(axis=1)
    fullest = np.flatnonzero(n_known == n_known.max())
    k, time_ms = fullest[len(fullest) // 2], typical.waveform_time_ms
    for lead in np.flatnonzero(np.isfinite(typical.waveforms[k, :, 0]))[:_MOST_LEADS]:
        wave, in_mv = typical.waveforms[k, lead], typical.in_mv[lead]
        limits = (time_ms[0], time_ms[-1]), svg.padded_range(wave)
        axes = Axes(*limits, "ms", "mV" if in_mv else "", height=220, y_ticks=None if in_mv else ())
        for (name, ends), colour in zip(_WAVES.items(), COLOURS[2::-1], strict=True):
            start, stop = typical.boundaries_ms[k, ends]
            if stop > start:
                shade(axes, [(start, stop)], colour, opacity=0.18)
                axes.legend[name] = colour
        axes.line(time_ms, wave, svg.INK, stroke_width=1.4)
        title = ", ".join(filter(None, ["Typical beat", typical.leads[lead]]))
        yield Figure(title, axes.svg(), f"Around {clock(typical.time_s[k])}.")
