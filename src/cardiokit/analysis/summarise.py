"""From annotations to counts, episodes, HRV and findings. No signal is read here."""

from dataclasses import replace

import numpy as np

from cardiokit.analysis.episodes import as_episodes, paced_spans, pattern_spans, rate_spans
from cardiokit.analysis.findings import describe
from cardiokit.analysis.kinds import KINDS
from cardiokit.analysis.result import Analysis
from cardiokit.analysis.variability import normal_intervals, variability
from cardiokit.core.annotations import Annotations
from cardiokit.core.spans import NO_SPANS, merge_spans, subtract_spans, total, within


def summarise(annotations: Annotations) -> Analysis:
    """Everything that follows from the annotations; the same ones always give the same result."""
    beats, labels, kind = annotations.beats, annotations.labels, KINDS[annotations.kind]
    vf, af = (annotations.rhythms.get(name, NO_SPANS) for name in ("vf", "af"))
    unusable = subtract_spans(beats.unusable, vf)
    n_analysable = annotations.n_samples - total(unusable)
    # Timing alone makes a pulse premature, and in atrial fibrillation no beat is due at any time.
    told = labels if kind.origins else np.where(within(beats.samples, af), "?", labels)
    paced = paced_spans(beats, labels) if kind.origins else NO_SPANS
    spans = {**annotations.rhythms, "unusable": unusable, **rate_spans(beats, kind.pause_s)}
    spans |= pattern_spans(beats, told, kind.patterns) | {"paced": paced}
    normal = normal_intervals(beats, labels, merge_spans(af, paced))
    analysis = Analysis(
        annotations,
        analysable_s=n_analysable / beats.rate_hz,
        af_burden=total(af) / n_analysable if "af" in annotations.rhythms else None,
        premature=np.isin(told, list(kind.premature)),
        normal=normal,
        hrv=variability(beats, normal),
        episodes=as_episodes(spans, beats),
    )
    return replace(analysis, findings=describe(analysis))
