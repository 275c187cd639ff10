"""PR, QRS and QT, from the boundaries of the normal beats."""

import numpy as np

from cardiokit.analysis.heart_rate import running_rate_bpm
from cardiokit.core.annotations import Annotations
from cardiokit.core.arrays import Floats
from cardiokit.core.spans import NO_SPANS, within
from cardiokit.core.waves import known_median

#: Each interval's name in the results, and for people.
INTERVALS = {
    "p_ms": "P wave",
    "pr_ms": "PR",
    "qrs_ms": "QRS",
    "qt_ms": "QT",
    "qtc_ms": "QTc",
    "qtc_bazett_ms": "QTc (Bazett)",
}
_FEWEST_BEATS = 3
_LEAST_SHARE = 0.25  # of the normal beats: an interval that fewer show is a chance reading


def median_intervals_ms(
    annotations: Annotations, cuts_s: Floats | None = None
) -> dict[str, Floats]:
    """Each interval's median over the normal beats, whole or in the parts between `cuts_s`.

    It is NaN where too few beats show it.
    """
    cuts = np.searchsorted(annotations.beats.time_s, [] if cuts_s is None else cuts_s)
    medians = np.full((len(cuts) + 1, len(INTERVALS)), np.nan)
    if annotations.boundaries_ms is not None:
        in_af = within(annotations.beats.samples, annotations.rhythms.get("af", NO_SPANS))
        normal = annotations.labels == "N"
        values = _of_beats(annotations, annotations.boundaries_ms)
        parts = (np.split(each, cuts) for each in (values, normal, normal & ~in_af))
        for k, (rows, counts, sinus) in enumerate(zip(*parts, strict=True)):
            able = np.array([(sinus if name[0] == "p" else counts).sum() for name in INTERVALS])
            enough = np.isfinite(rows).sum(axis=0) >= np.maximum(_LEAST_SHARE * able, _FEWEST_BEATS)
            medians[k, enough] = known_median(rows)[enough]
    return dict(zip(INTERVALS, medians.T.round(), strict=True))


def _of_beats(annotations: Annotations, boundaries_ms: Floats) -> Floats:
    """The `INTERVALS` of each beat; NaN for any but a normal one.

    QT is corrected by the mean of the eight intervals around it, since it lags behind the rate.
    """
    beats = annotations.beats
    p_onset, p_end, qrs_onset, qrs_end, t_end = boundaries_ms.T
    rr_s = 60 / running_rate_bpm(beats.intervals_s)
    rr_s = np.append(np.nan, np.where(np.isnan(rr_s), beats.intervals_s, rr_s))[: len(t_end)]
    blocked = within(beats.samples, annotations.rhythms.get("av_block", NO_SPANS))
    qt = t_end - qrs_onset
    columns = {
        "p_ms": p_end - p_onset,
        "pr_ms": np.where(blocked, np.nan, qrs_onset - p_onset),
        "qrs_ms": qrs_end - qrs_onset,
        "qt_ms": qt,
        "qtc_ms": qt / np.cbrt(rr_s),
        "qtc_bazett_ms": qt / np.sqrt(rr_s),
    }
    rows = np.stack([columns[name] for name in INTERVALS], axis=1, dtype=np.float32)
    rows[annotations.labels != "N"] = np.nan
    return rows
