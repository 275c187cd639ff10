"""An analysis in words, the most serious first."""

from collections.abc import Iterator, Sequence

from cardiokit.analysis.amplitudes import AXES, INDICES
from cardiokit.analysis.episodes import FAST_BPM, SLOW_BPM, Episode
from cardiokit.analysis.intervals import INTERVALS
from cardiokit.analysis.result import Analysis
from cardiokit.core.findings import Finding, GradedFinding

#: Every kind of episode, in the order of the findings.
TITLES = {
    "vf": "Ventricular flutter or fibrillation",
    "asystole": "Asystole",
    "vt": "Ventricular tachycardia",
    "av_block": "AV block of second degree or higher",
    "af": "Atrial fibrillation",
    "atrial_flutter": "Atrial flutter",
    "pause": "Pause",
    "ventricular_run": "Ventricular run",
    "supraventricular_run": "Supraventricular run",
    "premature_run": "Run of premature pulses",
    "bradycardia": f"Rate under {SLOW_BPM} bpm",
    "tachycardia": f"Rate over {FAST_BPM} bpm",
    "ventricular_couplet": "Ventricular couplet",
    "bigeminy": "Ventricular bigeminy",
    "trigeminy": "Ventricular trigeminy",
    "supraventricular_couplet": "Supraventricular couplet",
    "supraventricular_bigeminy": "Supraventricular bigeminy",
    "premature_bigeminy": "Every second pulse premature",
    "paced": "Paced rhythm",
    "unusable": "Unusable signal",
}
#: Findings that stand above everything else, the gravest first. A pause must be `LONG_PAUSE_S`.
ALERTS = ("vf", "asystole", "vt", "av_block", "implausible_rate", "no_heartbeat", "pause")
LONG_PAUSE_S = 3.0
MAIN_MEASUREMENTS = ("pr_ms", "qrs_ms", "qt_ms", "qtc_ms", "qrs_axis_deg")
_MEASURED = INTERVALS | AXES | INDICES
_FORMATS = {"ms": "{:.0f} ms", "deg": "{:z.0f}°", "mv": "{:.2f} mV"}
_ECTOPIC = {"V": "ventricular", "S": "supraventricular"}


def clock(time_s: float) -> str:
    """Time from the start as h:mm:ss."""
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}"


def duration(length_s: float) -> str:
    """A length of time in the one or two units that suit it."""
    if length_s < 59.95:
        return f"{length_s:.1f}".removesuffix(".0") + " s"
    if round(length_s) < 3600:
        counts, units = divmod(round(length_s), 60), ("min", "s")
    else:
        counts, units = divmod(round(length_s / 60), 60), ("h", "min")
    return " ".join(f"{count} {unit}" for count, unit in zip(counts, units, strict=True) if count)


def percent(share: float) -> str:
    """A share that is never rounded to none or to all."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def signal_line(analysis: Analysis) -> str:
    """What was read."""
    named = analysis.channel.casefold() not in ("", analysis.kind)
    names = (
        ", ".join(analysis.leads) if len(analysis.leads) <= 3 else f"{len(analysis.leads)} leads"
    )
    channel = f" ({names})" if named or len(analysis.leads) > 1 else ""
    signal = f"{analysis.kind.upper()}{channel} at {analysis.beats.rate_hz:.5g} Hz"
    share = percent(analysis.analysable_s / analysis.duration_s)
    return f"{duration(analysis.duration_s)} of {signal}, {share} analysable"


def headline(analysis: Analysis) -> list[tuple[str, str]]:
    """The main figures by name, without those that the recording cannot support."""
    figures = [(analysis.traits.beats, f"{len(analysis.labels):,}")]
    if analysis.heart_rate_bpm is not None:
        figures.append(("Mean rate", f"{analysis.heart_rate_bpm:.0f} bpm"))
    burden = analysis.ectopic_burden
    shares = {f"{name} beats": burden[name] for name in analysis.traits.origins[::-1]}
    shares = (shares or {"Premature": burden["premature"]}) | {"AF burden": analysis.af_burden}
    figures += [(name, percent(share)) for name, share in shares.items() if share is not None]
    if analysis.hrv is not None:
        figures.append(("SDNN", f"{analysis.hrv['sdnn_ms']:.0f} ms"))
    return figures


def measured(analysis: Analysis, names: Sequence[str] = MAIN_MEASUREMENTS) -> list[tuple[str, str]]:
    """Measurements by name, without those that the recording cannot support."""
    return [
        (_MEASURED[name], _FORMATS[name.rpartition("_")[2]].format(value))
        for name in names
        if (value := analysis.measurements[name]) is not None
    ]


def most_telling(episodes: Sequence[Episode]) -> Episode:
    """Of episodes of one kind, the sure ones first: the run with most beats, else the longest."""
    if episodes[0].kind.endswith("_run"):
        return max(episodes, key=lambda episode: (episode.beats, episode.rate_bpm))
    return max(episodes, key=lambda episode: (not episode.doubtful, episode.duration_s))


def title(episode: Episode) -> str:
    """The name of an episode's kind, and whether this one is in doubt."""
    name = TITLES[episode.kind]
    lowered = name if name[:2].isupper() else name[0].lower() + name[1:]
    return f"Possible {lowered}" if episode.doubtful else name


def describe(analysis: Analysis) -> tuple[GradedFinding, ...]:
    """What is there, what is missing and what was not examined: alerts, findings, then notes."""
    longest_s = max((pause.duration_s for pause in analysis.episodes_of("pause")), default=0)
    alerts = ALERTS if longest_s >= LONG_PAUSE_S else ALERTS[:-1]
    of_the_heart = [*_episodes(analysis), *_ectopy(analysis)]
    notes = [*_gaps(analysis), *analysis.annotations.findings]
    notes.append(Finding("not_examined", f"Not examined: {analysis.traits.unexamined}."))
    graded = [
        GradedFinding(finding.kind, finding.message, "alert" if finding.kind in alerts else level)
        for level, findings in (("finding", of_the_heart), ("note", notes))
        for finding in findings
    ]
    rank = {kind: k - len(alerts) for k, kind in enumerate(alerts)}
    return tuple(sorted(graded, key=lambda finding: rank.get(finding.kind, 0)))


def _episodes(analysis: Analysis) -> Iterator[Finding]:
    for kind in TITLES:
        if kind != "unusable" and (episodes := analysis.episodes_of(kind)):
            remark = analysis.traits.remarks.get(kind, "")
            if kind == "af":
                burden = percent(analysis.af_burden or 0)
                remark = f" The burden is {burden} of the analysable time.{remark}"
            yield Finding(kind, _sentence(episodes) + remark)


def _gaps(analysis: Analysis) -> Iterator[Finding]:
    """What could not be read or computed."""
    explained = any(analysis.episodes_of(kind) for kind in ("vf", "vt", "asystole"))
    if analysis.heart_rate_bpm is None and not explained:
        yield Finding(
            "no_heartbeat",
            f"No heartbeat could be read in this {analysis.kind.upper()}. "
            "Check the sensor's contact, --channel, --kind and --fs.",
        )
    if episodes := analysis.episodes_of("unusable"):
        share = percent(1 - analysis.analysable_s / analysis.duration_s)
        remark = f" Every figure leaves out this {share} of the recording."
        yield Finding("unusable", _sentence(episodes) + remark)
    if analysis.heart_rate_bpm is not None and analysis.hrv is None:
        yield Finding(
            "no_hrv",
            f"No HRV: {analysis.normal.sum():,} of {len(analysis.normal):,} intervals join normal "
            "beats outside atrial fibrillation and pacing, which is too few.",
        )


def _sentence(episodes: Sequence[Episode]) -> str:
    """How often, and the figures of one episode."""
    top, kind = most_telling(episodes), episodes[0].kind
    if kind.endswith("_couplet"):
        first = clock(episodes[0].start_s)
        often = f"one, at {first}" if len(episodes) == 1 else f"{len(episodes):,}, from {first} on"
        return f"{title(top)}: {often}."
    size = f"{top.beats:,} beats" if kind.endswith("_run") else duration(top.duration_s)
    if top.rate_bpm and (kind.endswith(("_run", "cardia")) or kind in ("af", "vt", "av_block")):
        size += f" at {top.rate_bpm:.0f} bpm"
    longest = f"{size}, from {clock(top.start_s)}"
    if len(episodes) == 1:
        return f"{title(top)}: {longest}."
    total = duration(sum(episode.duration_s for episode in episodes))
    n_doubtful = 0 if top.doubtful else sum(episode.doubtful for episode in episodes)
    doubt, which = (f", {n_doubtful:,} of them doubtful", "clear one ") if n_doubtful else ("", "")
    often = f"{len(episodes):,} times{doubt}, {total} in all"
    return f"{title(top)}: {often}; the longest {which}is {longest}."


def _ectopy(analysis: Analysis) -> Iterator[Finding]:
    def amount(count: int) -> str:
        return f"{count:,} of {len(analysis.labels):,} ({percent(count / len(analysis.labels))})"

    for label, origin in _ECTOPIC.items():
        if count := analysis.beat_counts[label]:
            message = f"{origin.capitalize()} ectopic beats ({label}): {amount(count)}."
            yield Finding(f"{origin}_ectopy", message)
    if not analysis.traits.origins and (count := int(analysis.premature.sum())):
        message = f"Premature pulses (Q): {amount(count)}. A pulse does not show their origin."
        yield Finding("premature_pulses", message)
