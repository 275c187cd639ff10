"""From a recording to its `Analysis`."""

from dataclasses import replace

import numpy as np

from cardiokit.analysis.atrial_fibrillation import detect_af
from cardiokit.analysis.beat_types import BeatTypes, classify_beats
from cardiokit.analysis.episodes import as_episodes, paced_spans, pattern_spans, rate_spans
from cardiokit.analysis.findings import describe
from cardiokit.analysis.pulse_types import premature_pulses
from cardiokit.analysis.rate_check import doubt_rate
from cardiokit.analysis.result import Analysis
from cardiokit.analysis.variability import normal_intervals, variability
from cardiokit.analysis.ventricular_fibrillation import detect_vf
from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import BEAT_CLASSES, Beats
from cardiokit.core.recording import Recording
from cardiokit.core.spans import counted, invert_spans, merge_spans, within
from cardiokit.signal.detection import find_beats

_N, _S = map(BEAT_CLASSES.index, "NS")


def analyze_recording(recording: Recording) -> Analysis:
    """Quality and beats, then fibrillation, then beat types, then everything that rests on them."""
    rate_hz, n_samples = recording.rate_hz, recording.n_samples

    def in_samples(spans_s: Floats) -> Ints:
        return merge_spans(np.rint(spans_s * rate_hz))

    # To a beat detector ventricular fibrillation is noise or a pause, so it overrules both.
    found = find_beats(recording)
    vf = in_samples(detect_vf(recording, found))
    beats = Beats(
        found.samples[~within(found.samples, vf)], merge_spans(found.unusable, vf), rate_hz
    )
    analysable = merge_spans(invert_spans(found.unusable, n_samples), vf)
    n_analysable = int(np.diff(analysable).sum())

    fibrillation = detect_af(recording, beats)
    af = in_samples(fibrillation.spans_s)
    types = classify_beats(recording, beats) if recording.kind == "ecg" else None
    if types is not None:
        af = af[~_ectopic(af, beats.samples, types.labels == "S")]
    in_af = within(beats.samples, af)
    spans = {"vf": vf, "af": af, "unusable": invert_spans(analysable, n_samples)}
    spans |= rate_spans(beats, recording.kind)
    if types is not None:
        _conduct(types, in_af)
        labels, premature = types.labels, np.isin(types.labels, ["S", "V"])
        spans |= pattern_spans(beats, labels, "ecg") | {"paced": paced_spans(beats, labels)}
    else:
        premature = premature_pulses(beats) & ~in_af
        labels = np.where(premature | in_af, "Q", "N")
        spans |= pattern_spans(beats, np.where(in_af, "?", labels), "ppg")

    normal = normal_intervals(beats, labels, merge_spans(af, spans.get("paced", [])))
    analysis = Analysis(
        name=recording.name,
        kind=recording.kind,
        channel=recording.channel,
        duration_s=recording.duration_s,
        analysable_s=n_analysable / rate_hz,
        af_burden=None if fibrillation.burden is None else int(np.diff(af).sum()) / n_analysable,
        beats=beats,
        labels=labels,
        types=types,
        premature=premature,
        normal=normal,
        hrv=variability(beats, normal),
        episodes=as_episodes(spans, beats),
    )
    findings = [*describe(analysis, doubt_rate(recording, beats, len(vf) > 0)), *recording.findings]
    return replace(analysis, findings=tuple(findings))


def _ectopic(af: Ints, samples: Ints, is_s: Bools) -> Bools:
    """Which episodes hold far more S beats than the classifier mistakes in real fibrillation."""
    n_beats, n_s = counted(af, samples), counted(af, samples[is_s])
    return n_s > 0.3 * n_beats + 3 * np.sqrt(n_beats)


def _conduct(types: BeatTypes, in_af: Bools) -> None:
    """In atrial fibrillation no beat is due at any time, so none is premature from the atria."""
    types.labels[in_af & (types.labels == "S")] = "N"
    types.probabilities[in_af, _N] += types.probabilities[in_af, _S]
    types.probabilities[in_af, _S] = 0
