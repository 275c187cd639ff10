"""From a signal to its annotations, in one pass: each piece is read and cleaned once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.atrial_fibrillation import af_spans
from cardiokit.analysis.beat_types import BeatGroups, group_beats, join_groups
from cardiokit.analysis.pulse_types import premature_pulses
from cardiokit.analysis.rate_check import doubt_rate
from cardiokit.analysis.ventricular_fibrillation import vf_spans
from cardiokit.core.annotations import Annotations, BeatTypes
from cardiokit.core.arrays import Bools, Ints, Texts
from cardiokit.core.beats import BEAT_CLASSES, Beats
from cardiokit.core.leads import Leads
from cardiokit.core.recording import Recording
from cardiokit.core.spans import NO_SPANS, counted, merge_spans, within
from cardiokit.features.beats.table import MARGIN_S
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.detection import find_beats, join_beats, own_beats
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.qrs.detector import beats_in, check_rate

_N, _S = map(BEAT_CLASSES.index, "NS")
# Of n beats in real fibrillation, the classifier takes at most this * n + that * sqrt(n) for S.
_MISTAKEN_SHARE, _MISTAKEN_SPREAD = 0.3, 3.0


class _Found(NamedTuple):
    """A piece's own part, in samples of the recording."""

    beats: Beats
    vf: Ints
    af: Ints
    judged: bool  # for atrial fibrillation
    groups: BeatGroups | None


def detect(leads: Leads) -> Annotations:
    """The beats, their labels and the rhythms of an ECG or a PPG."""
    recording = leads.main
    found = _DETECTORS[recording.kind](recording)
    doubt = doubt_rate(recording, found.beats, len(found.rhythms.get("vf", ())) > 0)
    return replace(found, findings=(*doubt, *recording.findings))


def _in_ppg(recording: Recording) -> Annotations:
    beats = find_beats(recording)
    af, judged = af_spans(beats, recording.n_samples, from_pulses=True)
    labels = np.where(premature_pulses(beats) | within(beats.samples, af), "Q", "N")
    return Annotations("ppg", recording.n_samples, beats, labels, {"af": af} if len(judged) else {})


def _in_ecg(recording: Recording) -> Annotations:
    check_rate(recording.rate_hz)
    pieces = map_pieces(recording, partial(_in_piece, recording.rate_hz), margin_s=MARGIN_S)
    beats, kept = join_beats([piece.beats for piece in pieces])
    rhythms = {"vf": merge_spans(*(piece.vf for piece in pieces))}
    types = join_groups([piece.groups for piece in pieces if piece.groups], kept)
    if any(piece.judged for piece in pieces):
        af = merge_spans(*(piece.af for piece in pieces))
        n_beats = counted(af, beats.samples)
        n_s = counted(af, beats.samples[types.probabilities.argmax(axis=1) == _S])
        rhythms["af"] = af[n_s <= _MISTAKEN_SHARE * n_beats + _MISTAKEN_SPREAD * np.sqrt(n_beats)]
    labels = _labels(types, within(beats.samples, rhythms.get("af", NO_SPANS)))
    return Annotations("ecg", recording.n_samples, beats, labels, rhythms, types)


def _in_piece(rate_hz: float, piece: Piece) -> _Found:
    """To a beat detector ventricular fibrillation is noise or a pause, so it overrules both."""
    clean = Cleaned(piece.x, rate_hz)
    found = beats_in(clean)
    vf = vf_spans(clean, found)
    samples = found.samples[~within(found.samples, vf)]
    beats = Beats(samples, merge_spans(found.unusable, vf), rate_hz)
    af, judged = af_spans(beats, len(piece.x), clean)
    own, index = own_beats(piece, beats)
    groups = group_beats(clean, beats, index) if len(own.samples) else None
    return _Found(own, piece.own(vf), piece.own(af), len(piece.own(judged)) > 0, groups)


def _labels(types: BeatTypes, in_af: Bools) -> Texts:
    """In atrial fibrillation no beat is due at any time, so none is premature from the atria."""
    classes = types.probabilities.argmax(axis=1)
    types.probabilities[in_af, _N] += types.probabilities[in_af, _S]
    types.probabilities[in_af, _S] = 0
    return np.array(BEAT_CLASSES)[np.where(in_af & (classes == _S), _N, classes)]


_DETECTORS: dict[str, Callable[[Recording], Annotations]] = {"ecg": _in_ecg, "ppg": _in_ppg}
