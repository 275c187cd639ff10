"""The report of one recording, laid out like a Holter summary."""

import numpy as np

from cardiokit.analysis.episodes import SUSTAINED_S
from cardiokit.analysis.findings import (
    TITLES,
    clock,
    duration,
    headline,
    percent,
    signal_line,
    title,
)
from cardiokit.analysis.result import Analysis
from cardiokit.core.leads import Leads
from cardiokit.report.holter_strips import example_strips, shape_figures, whole_signal
from cardiokit.report.holter_trends import interval_figures, trend_figures
from cardiokit.report.holter_waves import measurement_section
from cardiokit.report.page import Page, Section, Table
from cardiokit.report.wording import number

_HRV = {
    "nn_intervals": ("NN intervals", ",.0f", ""),
    "mean_rr_ms": ("Mean NN", ".0f", " ms"),
    "sdnn_ms": ("SDNN", ".1f", " ms"),
    "sdann_ms": ("SDANN", ".1f", " ms"),
    "rmssd_ms": ("RMSSD", ".1f", " ms"),
    "pnn50": ("pNN50", ".1%", ""),
    "triangular_index": ("Triangular index", ".1f", ""),
    "lf_ms2": ("LF", ",.0f", " ms²"),
    "hf_ms2": ("HF", ",.0f", " ms²"),
    "lf_hf_ratio": ("LF/HF", ".2f", ""),
    "sd1_ms": ("SD1", ".1f", " ms"),
    "sd2_ms": ("SD2", ".1f", " ms"),
}
_HOUR_S = 3600
_MOST_LISTED = 10  # episodes of one kind


def holter_page(analysis: Analysis, leads: Leads) -> Page:
    """Every section of the report. `leads` supply the strips."""
    ecg = analysis.kind == "ecg"
    sections = [
        Section(
            "Summary",
            tiles=_tiles(analysis),
            notes=[f.message for f in analysis.findings if f.level != "alert"],
        ),
        Section("Trends", figures=list(trend_figures(analysis))),
        measurement_section(analysis),
        Section(
            "Strips",
            "An example of each finding, so that you can check it. Above the trace stand each "
            "beat's label and the intervals in milliseconds; the height is scaled to fit.",
            figures=list(example_strips(analysis, leads)),
        ),
        Section("Whole signal", figures=list(whole_signal(analysis, leads))),
        Section(
            "Beat families" if analysis.types else f"{analysis.traits.beats[:-1]} shapes",
            figures=list(shape_figures(analysis, leads.main)),
        ),
        Section(
            "Variability",
            "Figures use only normal-to-normal (NN) intervals outside atrial fibrillation and "
            "pacing." + ("" if ecg else " Pulses vary somewhat more than the beats behind them."),
            tiles=_hrv_tiles(analysis),
            figures=list(interval_figures(analysis)),
        ),
        Section("Tables", tables=[table for table in _tables(analysis) if table.rows]),
    ]
    alerts = [finding.message for finding in analysis.findings if finding.level == "alert"]
    return Page(f"Analysis of {analysis.name}", f"{signal_line(analysis)}.", sections, alerts)


def _tiles(analysis: Analysis) -> list[tuple[str, str]]:
    tiles, rate_bpm = headline(analysis), analysis.running_rate_bpm
    if not np.isnan(rate_bpm).all():
        extremes = f"{np.nanmin(rate_bpm):.0f} to {np.nanmax(rate_bpm):.0f}"
        tiles.insert(2, ("Slowest to fastest", extremes))
        tiles.append(("Pauses", f"{len(analysis.episodes_of('pause')):,}"))
    return tiles


def _hrv_tiles(analysis: Analysis) -> list[tuple[str, str]]:
    return [
        (name, f"{analysis.hrv[key]:{spec}}{unit}")
        for key, (name, spec, unit) in _HRV.items()
        if analysis.hrv and np.isfinite(analysis.hrv[key])
    ]


def _tables(analysis: Analysis) -> list[Table]:
    n_beats = len(analysis.labels)
    beats = [
        [label, f"{name}s", f"{count:,}", percent(count / n_beats)]
        for label, name in analysis.traits.names.items()
        if (count := analysis.beat_counts[label])
    ]
    episodes = [
        [title(e), clock(e.start_s), duration(e.duration_s), e.beats, number(e.rate_bpm, ".0f")]
        for kind in TITLES
        for e in sorted(analysis.episodes_of(kind), key=lambda e: -e.duration_s)[:_MOST_LISTED]
    ]
    rules = (
        f"The {_MOST_LISTED} longest of each kind; summary.json lists all. A pause lasts "
        f"{duration(analysis.traits.pause_s)} or more, a run has three beats or more, and a "
        f"slow or fast rate lasts {duration(SUSTAINED_S)} or half the recording."
    )
    return [
        Table("Beats", ["Label", "Meaning", "Count", "Share"], beats),
        Table("Episodes", ["Kind", "From", "Length", "Beats", "bpm"], episodes, rules, folded=True),
        *([_hourly(analysis)] if analysis.duration_s >= 1.5 * _HOUR_S else []),
    ]


def _hourly(analysis: Analysis) -> Table:
    def whole(value: float) -> str:
        return number(value, ",.0f")

    trend = analysis.trend(_HOUR_S)
    columns = {
        "start_s": ("From", clock),
        "beats": ("Beats", whole),
        "rate_bpm": ("Mean bpm", whole),
        "min_rate_bpm": ("Slowest", whole),
        "max_rate_bpm": ("Fastest", whole),
        "premature": ("Premature", whole),
        "S": ("S", whole),
        "V": ("V", whole),
        "af_s": ("AF", duration),
        "unusable_s": ("Unusable", duration),
    }
    cells = {name: map(show, trend[key]) for key, (name, show) in columns.items() if key in trend}
    rows = list(zip(*cells.values(), strict=True))
    return Table("Hour by hour", list(cells), rows, folded=len(rows) > 30)
