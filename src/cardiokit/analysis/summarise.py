"""From annotations to counts, episodes, HRV, measurements and findings. No signal is read here."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from cardiokit.analysis.amplitudes import amplitudes
from cardiokit.analysis.episodes import (
    across_noise,
    as_episodes,
    fast_runs,
    pattern_spans,
    rate_spans,
)
from cardiokit.analysis.findings import describe
from cardiokit.analysis.intervals import median_intervals_ms
from cardiokit.analysis.kinds import KINDS
from cardiokit.analysis.result import Analysis
from cardiokit.analysis.variability import normal_intervals, variability
from cardiokit.core.annotations import Annotations
from cardiokit.core.files import plain
from cardiokit.core.spans import NO_SPANS, merge_spans, subtract_spans, total, within


def summarise(annotations: Annotations) -> Analysis:
    """Everything that follows from the annotations; the same ones always give the same result."""
    beats, labels, kind = annotations.beats, annotations.labels, KINDS[annotations.kind]
    rhythm = defaultdict(NO_SPANS.copy, annotations.rhythms)
    af, unusable = (
        rhythm["af"],
        subtract_spans(beats.unusable, merge_spans(rhythm["vf"], rhythm["vt"])),
    )
    n_analysable = annotations.n_samples - total(unusable)
    # Timing alone makes a pulse premature, and in atrial fibrillation no beat is due at any time.
    told = labels if kind.origins else np.where(within(beats.samples, af), "?", labels)
    spans = {**rhythm, "unusable": unusable, **rate_spans(beats, kind.pause_s)}
    spans |= pattern_spans(beats, told, kind.patterns)
    spans |= {
        name: across_noise(rhythm[name], unusable, beats.rate_hz)
        for name in ("af", "atrial_flutter", "paced")
    }
    spans["vt"] = merge_spans(rhythm["vt"], fast_runs(beats, labels)[1])
    arrests = spans["pause"][np.diff(spans["pause"])[:, 0] > kind.asystole_s * beats.rate_hz]
    spans["asystole"] = merge_spans(rhythm["asystole"], arrests)
    normal = normal_intervals(beats, labels, merge_spans(af, rhythm["paced"]))
    intervals_ms = {name: whole for name, (whole,) in median_intervals_ms(annotations).items()}
    analysis = Analysis(
        annotations,
        analysable_s=n_analysable / beats.rate_hz,
        af_burden=total(af) / n_analysable if "af" in annotations.rhythms else None,
        premature=np.isin(told, list(kind.premature)),
        normal=normal,
        hrv=variability(beats, normal),
        measurements=plain(intervals_ms | amplitudes(annotations.typical)),
        episodes=as_episodes(spans, beats, annotations.doubtful),
    )
    return replace(analysis, findings=describe(analysis))
