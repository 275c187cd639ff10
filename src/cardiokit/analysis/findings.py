"""An analysis in words, the most serious first."""

from collections.abc import Iterator, Sequence

from cardiokit.analysis.episodes import FAST_BPM, SLOW_BPM, Episode
from cardiokit.analysis.result import Analysis
from cardiokit.core.findings import Finding

#: Every kind of episode, in the order of the findings.
TITLES = {
    "vf": "Possible ventricular flutter or fibrillation",
    "af": "Atrial fibrillation",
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
    "paced": "Paced or unclassifiable beats",
    "unusable": "Unusable signal",
}
#: Findings that stand above everything else.
ALERTS = ("vf", "implausible_rate", "no_heartbeat")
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
    channel = f" ({analysis.channel})" if named else ""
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


def most_telling(episodes: Sequence[Episode]) -> Episode:
    """Of episodes of one kind: the run with the most beats, else the longest episode."""
    if episodes[0].kind.endswith("_run"):
        return max(episodes, key=lambda episode: (episode.beats, episode.rate_bpm))
    return max(episodes, key=lambda episode: episode.duration_s)


def describe(analysis: Analysis) -> tuple[Finding, ...]:
    """One finding for each kind of thing that is there, and for each figure that is missing."""
    rank = {kind: k - len(ALERTS) for k, kind in enumerate(ALERTS)}
    findings = (*_findings(analysis), *analysis.annotations.findings)
    return tuple(sorted(findings, key=lambda finding: rank.get(finding.kind, 0)))


def _findings(analysis: Analysis) -> Iterator[Finding]:
    found = {
        kind: Finding(kind, f"{title}: {_extent(episodes)}.{_remark(analysis, episodes)}")
        for kind, title in TITLES.items()
        if (episodes := analysis.episodes_of(kind))
    }
    unusable = found.pop("unusable", None)
    if analysis.heart_rate_bpm is None and "vf" not in found:
        yield Finding(
            "no_heartbeat",
            f"No heartbeat could be read in this {analysis.kind.upper()}. "
            "Check the sensor's contact, --channel, --kind and --fs.",
        )
    yield from found.values()
    yield from _ectopy(analysis)
    if unusable:
        yield unusable
    if analysis.heart_rate_bpm is not None and analysis.hrv is None:
        yield Finding(
            "no_hrv",
            f"No HRV: {analysis.normal.sum():,} of {len(analysis.normal):,} intervals join normal "
            "beats outside atrial fibrillation and pacing, which is too few.",
        )


def _extent(episodes: Sequence[Episode]) -> str:
    top, kind = most_telling(episodes), episodes[0].kind
    if kind.endswith("_couplet"):
        first = clock(episodes[0].start_s)
        return f"one, at {first}" if len(episodes) == 1 else f"{len(episodes):,}, from {first} on"
    size = f"{top.beats:,} beats" if kind.endswith("_run") else duration(top.duration_s)
    if kind.endswith(("_run", "cardia")) or (kind == "af" and top.rate_bpm):
        size += f" at {top.rate_bpm:.0f} bpm"
    longest = f"{size}, from {clock(top.start_s)}"
    if len(episodes) == 1:
        return longest
    total = duration(sum(episode.duration_s for episode in episodes))
    return f"{len(episodes):,} times, {total} in all; the longest is {longest}"


def _remark(analysis: Analysis, episodes: Sequence[Episode]) -> str:
    remark = analysis.traits.remarks.get(episodes[0].kind, "")
    match episodes[0].kind:
        case "af":
            burden = percent(analysis.af_burden or 0)
            return f" The burden is {burden} of the analysable time.{remark}"
        case "ventricular_run":
            fastest = max(episode.rate_bpm or 0 for episode in episodes)
            fast = f" At up to {fastest:.0f} bpm, this may be ventricular tachycardia."
            return fast if fastest > FAST_BPM else ""
        case "unusable":
            share = percent(1 - analysis.analysable_s / analysis.duration_s)
            return f" Every figure leaves out this {share} of the recording."
    return remark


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
