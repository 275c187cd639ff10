"""From the beat network's chances to labels. A beat is ectopic only beyond doubt."""

import numpy as np

from cardiokit.analysis import beat_network as net
from cardiokit.analysis.episodes import fast_runs
from cardiokit.analysis.ventricular_fibrillation import VentricularRhythms
from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS, counted, holding, spans_of, subtract_spans, within
from cardiokit.signal.filters import moving_mean, moving_median
from cardiokit.signal.viterbi import likeliest_states

# The chance that a label needs: in a recording with many such beats, and in one with no other.
_BARS = {net.FUSION: (0.5, 0.9), net.ATRIAL: (0.5, 0.55), net.VENTRICULAR: (0.35, 0.55)}
_SURE = 0.9
_ON_TIME = 0.87  # of the usual interval
_POSSIBLE = 0.1  # the chance of S that keeps a series of them going
_SUDDEN_START, _SUDDEN_END = 0.93, 1.25  # ratios of an interval to the one before
_CALM_S = 0.85  # a steady run this slow is no ectopy, however slow the rest of the recording
_PACED_CONTEXT, _PACED_SHARE, _FEWEST_PACED = 21, 0.3, 5
_FEWEST_OTHERS, _BEAT_SAY, _VETO_SWITCH_COST = 10, 1.0, 2.0
_DENIED = -4.5  # the rhythm network's log odds, below which a fast run is not ventricular


def confirmed_vt(rhythms: VentricularRhythms, beats: Beats, chances: Floats) -> Ints:
    """The rhythm network's tachycardias, less the beats that the beat network is surer are not V.

    That network compares a beat with the recording's others, so it knows a bundle branch block at
    a high rate. With no other beats to compare, it has no say.
    """
    inside = within(beats.samples, rhythms.vt)
    if not inside.any() or np.count_nonzero(~inside) < _FEWEST_OTHERS:
        return rhythms.vt
    conducted = chances[:, [net.NORMAL, net.ATRIAL, net.PACED]].sum(axis=1).clip(1e-4, 1 - 1e-4)
    own = rhythms.mean_log_odds(beats.samples[:, None] + np.array([0, 1]))
    against = _BEAT_SAY * np.log(conducted / (1 - conducted)) - own
    vetoed = likeliest_states(np.where(inside, against, 0), _VETO_SWITCH_COST) & inside
    borders = np.concatenate(
        [[0], (beats.samples[1:] + beats.samples[:-1]) // 2, rhythms.edges[-1:]]
    )
    vt = subtract_spans(rhythms.vt, borders[spans_of(vetoed)])
    return holding(vt, beats.samples, 3)


def label_beats(
    chances: Floats, beats: Beats, in_af: Bools, rhythms: VentricularRhythms
) -> tuple[Texts, Ints]:
    """Each beat's label, and the spans of pacing.

    A doubtful beat is N if it is on time, else Q. `chances` lose their S in atrial fibrillation,
    where no beat is due at any time.
    """
    chances[in_af, net.NORMAL] += chances[in_af, net.ATRIAL]
    chances[in_af, net.ATRIAL] = 0
    before_s = np.append(np.nan, beats.intervals_s)[: len(beats.samples)]
    on_time = in_af | ~(before_s < _ON_TIME * moving_median(before_s, 9))
    plain = on_time | (chances[:, [net.NORMAL, net.ATRIAL]].sum(axis=1) > 0.5)
    labels = np.where(plain, "N", "Q")
    for kind, label in zip(_BARS, "FSV", strict=True):
        common, alone = _BARS[kind]
        sure = chances[:, kind] > _SURE
        labels[chances[:, kind] > common + (alone - common) / (1 + sure.sum() / 2)] = label

    calm = (before_s > _CALM_S) & (before_s > _SUDDEN_START * moving_median(before_s, 9))
    labels[(labels == "S") & (calm | ~_abrupt(chances[:, net.ATRIAL] > _POSSIBLE, before_s))] = "N"

    runs, spans = fast_runs(beats, labels)
    denied = within(np.arange(len(labels)), runs[rhythms.mean_log_odds(spans) < _DENIED])
    labels[denied] = np.where(on_time[denied], "N", "Q")
    labels[within(beats.samples, rhythms.vt)] = "V"

    paced = chances[:, net.PACED] > 0.5
    pacing = _pacing(beats, paced)
    labels[paced & within(beats.samples, pacing) & (labels != "V")] = "Q"
    return labels, pacing


def _abrupt(possible: Bools, before_s: Floats) -> Bools:
    """Which beats lie in a series that starts or stops suddenly, as sinus rhythm does not."""
    runs, previous_s = spans_of(possible), np.append(np.nan, before_s)[:-1]
    usual_s = np.fmax(previous_s, moving_median(before_s, 9))
    starts = counted(runs, np.flatnonzero(before_s < _SUDDEN_START * usual_s)) > 0
    stops = np.append(before_s > _SUDDEN_END * previous_s, False)[runs[:, 1]] & (
        np.diff(runs)[:, 0] >= 3
    )
    return within(np.arange(len(possible)), runs[starts | stops]) & ~np.isnan(before_s)


def _pacing(beats: Beats, paced: Bools) -> Ints:
    """Stretches in which many beats look paced, from the first of those to the last."""
    spans = [NO_SPANS]
    for start, stop in spans_of(moving_mean(paced, _PACED_CONTEXT) >= _PACED_SHARE):
        if len(inside := beats.samples[start:stop][paced[start:stop]]) >= _FEWEST_PACED:
            spans.append(np.array([[inside[0], inside[-1] + 1]]))
    return np.vstack(spans)
