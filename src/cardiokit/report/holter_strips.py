"""Pieces of the signal itself: labelled strips, and the shapes of the beats."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from cardiokit.analysis.episodes import Episode
from cardiokit.analysis.findings import TITLES, clock, duration, most_telling, percent
from cardiokit.analysis.findings import title as episode_title
from cardiokit.analysis.result import Analysis
from cardiokit.core.annotations import BeatTypes
from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.leads import Leads
from cardiokit.core.recording import Recording
from cardiokit.report import svg
from cardiokit.report.holter_style import (
    BEAT_COLOURS,
    EPISODE_COLOURS,
    WIDE,
    shade,
)
from cardiokit.report.page import Figure
from cardiokit.report.svg import INK, Axes, tag, text
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.filters import moving_mean

STRIP_S = 10.0

_VIEW_HZ, _SETTLING_S = 200.0, 3.0
_LONGEST_STRIP_S, _LEAD_IN_S = 34.0, 2.0
_MOST_RAW_POINTS, _MOST_LEADS = 2500, 3
_PAPER = "#f3d3cf"
_MOST_FAMILIES, _MOST_OF_ONE_CLASS, _OVERLAID_PULSES = 9, 3, 15


class _Strip(Axes):
    LEFT, RIGHT, TOP, BOTTOM = 26, 26, 2, 20


class _Shape(Axes):
    LEFT, RIGHT, TOP, BOTTOM = 14, 14, 2, 36


def example_strips(analysis: Analysis, leads: Leads) -> Iterator[Figure]:
    """The clearest case of each kind of finding, then the slowest, fastest and usual rate."""
    for kind in TITLES:
        if episodes := analysis.episodes_of(kind):
            yield _episode_strip(analysis, leads, most_telling(episodes))
    for label, name in analysis.traits.names.items():
        chosen = analysis.premature & (analysis.labels == label)
        if chosen.any():
            at_s = analysis.time_s[_typical(analysis, chosen)]
            yield _strip(analysis, leads, f"{name} ({label}) at {clock(at_s)}", at_s)
    rate_bpm = analysis.running_rate_bpm
    if analysis.duration_s <= 6 * STRIP_S or np.isnan(rate_bpm).all():
        return
    usual_bpm = np.nanmedian(rate_bpm)
    extremes = {"Slowest": np.nanargmin(rate_bpm), "Fastest": np.nanargmax(rate_bpm)}
    moments = {name: k for name, k in extremes.items() if abs(rate_bpm[k] / usual_bpm - 1) > 0.15}
    if analysis.normal.any():
        normal_share = moving_mean(analysis.normal, 13)
        distance = np.abs(rate_bpm - usual_bpm)
        moments["Usual"] = np.lexsort((distance, -normal_share.round(2)))[0]
    for name, k in moments.items():
        at_s = analysis.time_s[k]
        rate = f": {rate_bpm[k]:.0f} bpm" if rate_bpm[k] > 0 else ""
        yield _strip(analysis, leads, f"{name} rate{rate} at {clock(at_s)}", at_s)


def whole_signal(analysis: Analysis, leads: Leads) -> Iterator[Figure]:
    """A recording of up to a minute, strip after strip."""
    if analysis.duration_s <= 6.05 * STRIP_S:
        n_strips = max(round(analysis.duration_s / STRIP_S), 1)
        length_s = analysis.duration_s / n_strips
        for start_s in np.arange(n_strips) * length_s:
            title = f"From {clock(start_s)}"
            yield _strip(analysis, leads, title, start_s + length_s / 2, length_s)


def shape_figures(analysis: Analysis, recording: Recording) -> Iterator[Figure]:
    """The mean beat of an ECG's largest families; some pulses of each label, for a PPG."""
    if analysis.types is not None:
        yield from _families(analysis, analysis.types)
        return
    time_s = np.arange(-0.6, 0.7, 0.02)
    for label, name in analysis.traits.names.items():
        if len(peaks_s := analysis.time_s[analysis.labels == label]):
            some_s = peaks_s[:: -(-len(peaks_s) // _OVERLAID_PULSES)]
            waves = [np.interp(at + time_s, *_viewed(recording, at - 1, at + 1)) for at in some_s]
            axes = _shape_axes(time_s, np.array(waves))
            for wave in waves:
                axes.line(1000 * time_s, wave, BEAT_COLOURS[label], stroke_width=1, opacity=0.5)
            yield Figure(f"{name} ({label})", axes.svg(), f"{len(some_s)} of {len(peaks_s):,}.")


def _families(analysis: Analysis, types: BeatTypes) -> Iterator[Figure]:
    """On one scale. Every class that leads a family is shown, however rare."""
    shown: list[tuple[int, str, dict[str, int]]] = []
    for family in range(len(types.waveforms)):
        labels, sizes = np.unique(analysis.labels[types.families == family], return_counts=True)
        if not len(labels):
            continue
        label = str(labels[sizes.argmax()])
        n_alike = sum(label == other for _, other, _ in shown)
        if not n_alike or (n_alike < _MOST_OF_ONE_CLASS and len(shown) < _MOST_FAMILIES):
            shown.append((family, label, {str(labels[k]): sizes[k] for k in np.argsort(-sizes)}))
    waves = types.waveforms[[family for family, _, _ in shown]]
    for number, (wave, (_, label, counts)) in enumerate(zip(waves, shown, strict=True), 1):
        axes = _shape_axes(types.waveform_time_s, waves)
        axes.line(1000 * types.waveform_time_s, wave, BEAT_COLOURS[label])
        share = percent(sum(counts.values()) / len(analysis.labels))
        members = ", ".join(f"{size:,} {name}" for name, size in counts.items())
        title = f"Family {number}: {analysis.traits.names[label].lower()}s"
        yield Figure(title, axes.svg(), f"{share} of all beats: {members}.")


def _shape_axes(time_s: Floats, waves: Floats) -> Axes:
    x_range = (1000 * time_s[0], 1000 * time_s[-1])
    return _Shape(x_range, svg.padded_range(waves), "ms", height=180, y_ticks=())


def _typical(analysis: Analysis, chosen: Bools) -> int:
    """A beat of middling certainty, alone among normal ones if there is one."""
    normal = analysis.labels == "N"
    alone = chosen & np.roll(normal, 1) & np.roll(normal, -1)
    members = np.flatnonzero(alone if alone.any() else chosen)
    if analysis.types is not None:
        members = members[np.argsort(analysis.types.probabilities[members].max(axis=1))]
    return int(members[len(members) // 2])


def _episode_strip(analysis: Analysis, leads: Leads, shown: Episode) -> Figure:
    """A whole pause or short episode; of a longer one, the onset or, for a rate, the middle."""
    length_s = STRIP_S
    if shown.kind in ("pause", "asystole"):
        length_s = float(np.clip(shown.duration_s + 2 * _LEAD_IN_S, STRIP_S, _LONGEST_STRIP_S))
    middle_s = (shown.start_s + shown.end_s) / 2
    if shown.kind not in ("af", "atrial_flutter", "bradycardia", "tachycardia", "unusable"):
        middle_s = min(middle_s, shown.start_s - _LEAD_IN_S + length_s / 2)
    title = f"{episode_title(shown)}: {duration(shown.duration_s)} from {clock(shown.start_s)}"
    return _strip(analysis, leads, title, middle_s, length_s, shown)


def _strip(
    analysis: Analysis,
    leads: Leads,
    title: str,
    middle_s: float,
    length_s: float = STRIP_S,
    episode: Episode | None = None,
) -> Figure:
    start_s = max(min(middle_s - length_s / 2, analysis.duration_s - length_s), 0)
    stop_s = start_s + length_s
    lost = [e for e in analysis.episodes_of("unusable") if e.end_s > start_s and e.start_s < stop_s]
    # A filter would hide what is wrong with an unusable stretch.
    raw = sum(min(e.end_s, stop_s) - max(e.start_s, start_s) for e in lost) > 0.5
    shown = leads.recordings[:_MOST_LEADS]
    seconds = np.arange(np.ceil(start_s), stop_s, max(round(length_s / STRIP_S), 1)).tolist()
    # Each lead has a band of height one, and the labels have some room above the first.
    axes = _Strip(
        (start_s, stop_s), (1 - len(shown), 1.32), width=WIDE, height=60 + 110 * len(shown)
    )
    axes.x_ticks, axes.y_ticks, axes.x_format = seconds, (), clock
    if analysis.kind == "ecg":
        axes.marks.append(_paper(axes))
    begins_or_ends = episode and (episode.start_s > start_s or episode.end_s < stop_s)
    for each in dict.fromkeys([*lost, episode] if episode and begins_or_ends else lost):
        shade(axes, [(each.start_s, each.end_s)], EPISODE_COLOURS[each.kind], opacity=0.13)
    for row, lead in enumerate(shown):
        time_s, x = (_raw if raw else _viewed)(lead, start_s, stop_s)
        low, high = svg.padded_range(x)
        axes.line(time_s, (x - low) / (high - low) - row, INK, stroke_width=1.1)
        if len(shown) > 1:
            name = text(axes.LEFT + 3, float(axes.y(0.9 - row)), lead.channel[:12], "start")
            axes.marks.append(name)
    _label_beats(axes, analysis)
    return Figure(title, axes.svg(), "Unfiltered; grey is unusable." if raw else "", wide=True)


def _paper(axes: Axes) -> Markup:
    """Squares of 0.2 s, as on ECG paper."""
    start_s, stop_s = axes.x_range
    across = axes.x(np.arange(np.ceil(5 * start_s) / 5, stop_s, 0.2))
    down = np.arange(axes.TOP, axes.height, float(np.diff(axes.x([0, 0.2]))[0]))
    path = [f"M{x:.1f},0V{axes.height}" for x in across] + [f"M0,{y:.1f}H{WIDE}" for y in down]
    return tag("path", d="".join(path), stroke=_PAPER, stroke_width=0.7)


def _label_beats(axes: Axes, analysis: Analysis) -> None:
    """Each beat's label and, where there is room, the interval in milliseconds before it."""
    first, after = np.searchsorted(analysis.time_s, axes.x_range)
    x, intervals_s = axes.x(analysis.time_s[first:after]), analysis.beats.intervals_s[first:]
    for k, label in enumerate(analysis.labels[first:after]):
        weight = 400 if label == "N" else 700
        axes.marks.append(text(x[k], 17, label, fill=BEAT_COLOURS[label], font_weight=weight))
        if k and x[k] - x[k - 1] > 26 and (interval_s := intervals_s[k - 1]) > 0:
            middle, words = (x[k] + x[k - 1]) / 2, f"{1000 * interval_s:.0f}"
            axes.marks.append(text(middle, 30, words, fill="#5a6775", font_size=10))


def _viewed(recording: Recording, start_s: float, stop_s: float) -> tuple[Floats, Floats]:
    """Times and values without drift and hum, as a monitor shows them."""
    rate_hz = recording.rate_hz
    first = max(int((start_s - _SETTLING_S) * rate_hz), 0)
    clean = Cleaned(recording.read(first, int((stop_s + _SETTLING_S) * rate_hz)), rate_hz)
    x = clean.band(_VIEW_HZ, 0.4, stop_hz=50)
    time_s = first / rate_hz + np.arange(len(x)) / _VIEW_HZ
    shown = (time_s >= start_s) & (time_s <= stop_s)
    return time_s[shown], x[shown]


def _raw(recording: Recording, start_s: float, stop_s: float) -> tuple[Floats, Floats]:
    first = int(start_s * recording.rate_hz)
    x = recording.read(first, int(stop_s * recording.rate_hz) + 1)
    kept = np.arange(0, len(x), len(x) // _MOST_RAW_POINTS + 1)
    return (first + kept) / recording.rate_hz, x[kept]
