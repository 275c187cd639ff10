"""Figures over the whole of a recording: rate, episodes, ectopy and the Poincaré plot."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.analysis.findings import TITLES, clock, duration
from cardiokit.analysis.result import Analysis
from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.report import svg
from cardiokit.report.holter_style import BEAT_COLOURS, EPISODE_COLOURS, WIDE, shade
from cardiokit.report.page import Figure
from cardiokit.report.svg import QUIET, Axes, tag, text

_TICK_STEPS_S = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200, 86_400)
_MOST_TICKS = 13
_BEAT_BY_BEAT_S = 900.0
_MOST_DOTS = 20_000
_LANE = 28
_SHADED = {"vf": "Possible VF", "af": "AF", "unusable": "Unusable"}


def trend_figures(analysis: Analysis) -> Iterator[Figure]:
    """Stacked on one time axis."""
    if analysis.heart_rate_bpm is not None:
        yield _rate(analysis)
    if analysis.episodes:
        yield _timeline(analysis)
    if analysis.duration_s > _BEAT_BY_BEAT_S and analysis.premature.any():
        yield _ectopy(analysis)


def interval_figures(analysis: Analysis) -> Iterator[Figure]:
    """The Poincaré plot and the histogram of the intervals."""
    intervals_ms = 1000 * analysis.beats.intervals_s
    if np.isnan(intervals_ms[:-1] + intervals_ms[1:]).all():
        return
    low, high = np.nanquantile(intervals_ms, [0.0002, 0.9998], method="nearest")
    limits = (max(low - 100, 0), min(high, max(3000, 2 * low)) + 100)
    axes = Axes(limits, limits, "Interval before the beat (ms)", "Interval after it (ms)", 350, 330)
    axes.line(limits, limits, QUIET, stroke_dasharray="4 4", stroke_width=1)
    for label, chosen in _thinned(analysis, analysis.labels[1:-1]):
        size = 5 if len(intervals_ms) < 300 else 3 if len(intervals_ms) < 5000 else 2
        axes.dots(intervals_ms[chosen], intervals_ms[chosen + 1], BEAT_COLOURS[label], size)
    _add_legend(axes, analysis, short=True)
    yield Figure("Poincaré plot", axes.svg(), "One dot for each beat, coloured by its label.")

    edges = np.linspace(*limits, 61 if len(intervals_ms) > 200 else 21)
    groups = {"All": (intervals_ms, "#c5cdd6")}
    groups["Normal to normal"] = (intervals_ms[analysis.normal], BEAT_COLOURS["N"])
    counts = {name: np.histogram(values, edges)[0] for name, (values, _) in groups.items()}
    axes = Axes(limits, (0, 1.05 * counts["All"].max() + 1), "Interval (ms)", "Count", 350, 330)
    for name, (_, colour) in groups.items():
        _bars(axes, edges[:-1], edges[1:], counts[name], colour)
        axes.legend[name] = colour
    yield Figure("Intervals", axes.svg())


def _rate(analysis: Analysis) -> Figure:
    """Beat by beat where the page has room for that, else by steps."""
    if analysis.duration_s <= _BEAT_BY_BEAT_S:
        rate_bpm, time_s = 60 / analysis.beats.intervals_s, analysis.time_s[1:]
        axes = _rate_axes(analysis, rate_bpm)
        axes.line(time_s, analysis.running_rate_bpm, svg.INK, stroke_width=1.2)
        for label, chosen in _thinned(analysis, analysis.labels[1:]):
            size = 4 if len(time_s) > 100 else 6
            axes.dots(time_s[chosen], rate_bpm[chosen], BEAT_COLOURS[label], size)
        axes.legend = {"Over eight beats": svg.INK}
        _add_legend(axes, analysis)
    else:
        trend = analysis.trend()
        start_s, end_s, mean = trend["start_s"], trend["end_s"], trend["rate_bpm"]
        lowest, highest = trend["min_rate_bpm"], trend["max_rate_bpm"]
        axes = _rate_axes(analysis, np.concatenate([mean, lowest, highest]))
        _bars(axes, start_s, end_s, highest, "#b9d8ec", lowest)
        axes.line((start_s + end_s) / 2, mean, BEAT_COLOURS["N"], stroke_width=1.5)
        axes.legend = {f"Mean of each {duration(end_s[0])}": BEAT_COLOURS["N"]}
        axes.legend["Slowest to fastest eight beats"] = "#b9d8ec"
    axes.legend |= {n: EPISODE_COLOURS[k] for k, n in _SHADED.items() if analysis.episodes_of(k)}
    return Figure("Heart rate" if analysis.kind == "ecg" else "Pulse rate", axes.svg(), wide=True)


def _rate_axes(analysis: Analysis, rate_bpm: Floats) -> Axes:
    low, high = svg.padded_range(rate_bpm)
    axes = time_axes(analysis, (max(low - 8, 0), high + 8), "bpm", 230)
    for kind in _SHADED:
        shade(axes, _spans(analysis, kind), EPISODE_COLOURS[kind], opacity=0.2)
    return axes


def _timeline(analysis: Analysis) -> Figure:
    """A named lane for each kind of episode."""
    lanes = {kind: spans for kind in TITLES if (spans := _spans(analysis, kind))}
    axes = time_axes(analysis, (0, 1), "", Axes.TOP + Axes.BOTTOM + _LANE * len(lanes) + 6)
    axes.y_ticks = ()
    for lane, (kind, spans) in enumerate(lanes.items()):
        top = axes.TOP + _LANE * lane
        axes.marks.append(text(axes.LEFT + 4, top + 13, TITLES[kind], "start", font_size=11))
        shade(axes, [axes.x_range], svg.GRID, top + 17, _LANE - 19, opacity=0.6)
        shade(axes, spans, EPISODE_COLOURS[kind], top + 17, _LANE - 19)
    return Figure("Episodes", axes.svg(), wide=True)


def _ectopy(analysis: Analysis) -> Figure:
    trend = analysis.trend()
    start_s, end_s, total = trend["start_s"], trend["end_s"], trend["premature"]
    axes = time_axes(analysis, (0, 1.05 * total.max()), f"In {duration(end_s[0])}", 170)
    axes.y_ticks = np.unique(svg.round_ticks(0, total.max(), 4).round()).tolist()
    stacked = {"S": total, "V": trend["V"]} if analysis.kind == "ecg" else {"Q": total}
    for label, counts in stacked.items():
        _bars(axes, start_s, end_s, counts, BEAT_COLOURS[label])
        axes.legend[f"{analysis.traits.names[label]}s"] = BEAT_COLOURS[label]
    return Figure("Premature beats", axes.svg(), wide=True)


def time_axes(analysis: Analysis, y_range: tuple[float, float], label: str, height: int) -> Axes:
    """Axes as wide as the page, over the whole recording."""
    length_s = analysis.duration_s
    steps_s = (*_TICK_STEPS_S, 3 * _TICK_STEPS_S[-1])
    step_s = next(step for step in steps_s if step * _MOST_TICKS >= length_s)
    ticks = np.arange(0, 0.99 * length_s, step_s).tolist()
    axes = Axes((0, length_s), y_range, "Time from the start", label, WIDE, height, ticks)
    axes.x_format = (lambda time_s: f"{time_s / 3600:g} h") if step_s >= 1800 else clock
    return axes


def _spans(analysis: Analysis, kind: str) -> list[tuple[float, float]]:
    return [(episode.start_s, episode.end_s) for episode in analysis.episodes_of(kind)]


def _thinned(analysis: Analysis, labels: Texts) -> Iterator[tuple[str, Ints]]:
    """The positions of each label, evenly thinned where they are too many to draw."""
    for label in analysis.traits.names:
        if len(chosen := np.flatnonzero(labels == label)):
            yield label, chosen[:: len(chosen) // _MOST_DOTS + 1]


def _add_legend(axes: Axes, analysis: Analysis, short: bool = False) -> None:
    for label, name in analysis.traits.names.items():
        if analysis.beat_counts[label]:
            axes.legend[label if short else f"{name} ({label})"] = BEAT_COLOURS[label]


def _bars(
    axes: Axes, left: Floats, right: Floats, top: Floats, colour: str, bottom: ArrayLike = 0
) -> None:
    edges = np.broadcast_arrays(axes.x(left), axes.x(right), axes.y(top), axes.y(bottom))
    boxes = [box for box in zip(*edges, strict=True) if box[2] < box[3]]  # NaN fails too
    path = "".join(f"M{a:.1f},{low:.1f}V{high:.1f}H{b:.1f}V{low:.1f}z" for a, b, high, low in boxes)
    axes.marks.append(tag("path", d=path, fill=colour))
