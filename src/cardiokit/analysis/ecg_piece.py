"""Everything that is found in one piece of an ECG, from all its leads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.analysis import beat_network
from cardiokit.analysis.asystole import asystole_spans
from cardiokit.analysis.atrial_fibrillation import af_in_ecg
from cardiokit.analysis.beat_labels import confirmed_vt, label_beats
from cardiokit.analysis.beat_network import ATRIAL, NO_BEAT, best_rows, score_beats
from cardiokit.analysis.episodes import fast_runs
from cardiokit.analysis.kinds import KINDS
from cardiokit.analysis.ventricular_fibrillation import ventricular_rhythms
from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.spans import (
    NO_SPANS,
    common_spans,
    holding,
    invert_spans,
    merge_spans,
    subtract_spans,
    within,
)
from cardiokit.core.weights import Arrays
from cardiokit.features.beats.network_rows import LeadRows
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.qrs.detector import read_lead
from cardiokit.signal.qrs.fusion import fuse, reopened

_OWN_BEAT_S = 0.1  # the beats at the two ends of an asystole stay
_LONGEST_IN_VT_S = 0.9
_CLEAR = 1.0  # mean log odds of an episode, below which it reads as doubtful


class Networks(NamedTuple):
    """Members to use in place of the shipped ones."""

    beats: Sequence[Arrays] = ()
    rhythm: Sequence[Arrays] = ()


class EcgPiece(NamedTuple):
    """Positions count from the start of the piece. `af` is in `rhythms` even if not `judged`."""

    beats: Beats
    labels: Texts
    chances: Floats
    rhythms: dict[str, Ints]
    doubtful: dict[str, Ints]
    judged: Ints
    shapes: LeadRows | None  # of one lead, for the families
    real: Bools  # which of the beats behind `shapes` were kept
    unusable: list[Ints]  # of each lead


def read_piece(cleans: Sequence[Cleaned], networks: Networks) -> EcgPiece:
    """Beats, then the rhythms that a beat detector takes for noise, then the beats' labels."""
    leads, n_samples = [read_lead(clean) for clean in cleans], len(cleans[0].x)
    beats = fuse(leads)
    fast = ventricular_rhythms(cleans, beats, networks.rhythm)
    if len(fast.vt):
        leads = [reopened(lead, fast.vt) for lead in leads]
        beats = fuse(leads)
    hidden = merge_spans(fast.vf, _missed_beats(beats, fast.vt, n_samples))
    beats = _without(beats, within(beats.samples, hidden), hidden)
    asystole = asystole_spans(leads, beats, merge_spans(fast.vt, fast.vf))
    ripples = within(
        beats.samples, asystole + np.array([1, -1]) * round(_OWN_BEAT_S * beats.rate_hz)
    )
    beats = Beats(beats.samples[~ripples], subtract_spans(beats.unusable, asystole), beats.rate_hz)
    rhythms = dict.fromkeys(("af", "atrial_flutter", "paced"), NO_SPANS)
    doubtful = rhythms | {"vf": fast.vf[fast.mean_log_odds(fast.vf) < _CLEAR], "vt": NO_SPANS}
    rhythms |= {"vf": fast.vf, "vt": fast.vt, "asystole": asystole}
    lost = [lead.unusable for lead in leads]
    if not (shown := best_rows(cleans, leads, beats)):
        beats = _without(beats, np.ones(len(beats.samples), bool), NO_SPANS)
        nothing = np.empty(0, "U1"), np.empty((0, beat_network.N_CLASSES), np.float32)
        return EcgPiece(beats, *nothing, rhythms, doubtful, NO_SPANS, None, np.empty(0, bool), lost)

    scores = score_beats(shown, networks.beats)
    fast = fast._replace(vt=confirmed_vt(fast, beats, scores.chances))
    rhythms["vt"] = fast.vt
    real = (scores.chances[:, NO_BEAT] < 0.5) | within(beats.samples, fast.vt)
    beats = _without(beats, ~real, _unproven_pauses(beats, real))
    chances = scores.chances[real]
    af = af_in_ecg(beats, scores.af[real], n_samples, chances[:, ATRIAL] > 0.5)
    rhythms["af"] = subtract_spans(af.spans, merge_spans(fast.vt, asystole))
    rhythms["atrial_flutter"] = doubtful["atrial_flutter"] = _flutter(
        beats, scores.flutter[real], rhythms["af"]
    )
    labels, rhythms["paced"] = label_beats(chances, beats, within(beats.samples, af.spans), fast)
    vt = merge_spans(fast.vt, fast_runs(beats, labels)[1])
    doubtful |= {"vt": vt[fast.mean_log_odds(vt) < 0], "af": af.doubtful}
    return EcgPiece(beats, labels, chances, rhythms, doubtful, af.judged, shown[0], real, lost)


def _without(beats: Beats, dropped: Bools, unusable: Ints) -> Beats:
    return Beats(beats.samples[~dropped], merge_spans(beats.unusable, unusable), beats.rate_hz)


def _unproven_pauses(beats: Beats, real: Bools) -> Ints:
    """The long intervals that taking out false beats would leave: artefact hid what was there."""
    kept = beats.samples[real]
    between = np.column_stack([kept[:-1] + 1, kept[1:]])
    long = np.diff(between)[:, 0] >= KINDS["ecg"].pause_s * beats.rate_hz - 1
    return holding(between[long], beats.samples[~real])


def _missed_beats(beats: Beats, vt: Ints, n_samples: int) -> Ints:
    """The stretches of a tachycardia in which no beat was found. They are no pauses."""
    between = invert_spans(beats.samples[:, None] + np.array([0, 1]), n_samples)
    return common_spans(between[np.diff(between)[:, 0] > _LONGEST_IN_VT_S * beats.rate_hz], vt)


def _flutter(beats: Beats, log_odds: Floats, af: Ints) -> Ints:
    """The episodes of atrial fibrillation that look more like flutter."""
    first, after = np.searchsorted(beats.samples, af).T
    so_far = np.append(0, log_odds.cumsum())
    return af[so_far[after] - so_far[first] > _CLEAR * (after - first)]
