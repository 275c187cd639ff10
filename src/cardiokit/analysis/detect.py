"""From a signal to its annotations, in one pass: each piece is read and cleaned once."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.atrial_fibrillation import af_in_pulses
from cardiokit.analysis.beat_network import NO_BEAT
from cardiokit.analysis.ecg_piece import Networks, read_piece
from cardiokit.analysis.families import BeatGroups, beat_types, group_beats
from cardiokit.analysis.pulse_types import premature_pulses
from cardiokit.analysis.rate_check import doubt_rate
from cardiokit.analysis.waves import PieceWaves, read_waves, typical_beats
from cardiokit.core.annotations import Annotations
from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.leads import Leads
from cardiokit.core.spans import merge_spans, within
from cardiokit.features.beats.table import MARGIN_S
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.detection import find_beats, join_beats, own_beats
from cardiokit.signal.pieces import Piece, map_pieces
from cardiokit.signal.qrs.detector import check_rate

_SHIPPED = Networks()


class _Own(NamedTuple):
    """What a piece answers for, in samples of the recording."""

    beats: Beats
    labels: Texts
    probabilities: Floats
    groups: BeatGroups
    rhythms: dict[str, Ints]
    doubtful: dict[str, Ints]
    judged: bool  # for atrial fibrillation
    waves: PieceWaves


def detect(leads: Leads, networks: Networks = _SHIPPED) -> Annotations:
    """The beats, their labels and the rhythms of an ECG or a PPG."""
    recording = leads.main
    found = _in_ecg(leads, networks) if recording.kind == "ecg" else _in_ppg(leads)
    racing = any(len(found.rhythms.get(name, ())) for name in ("vf", "vt"))
    doubt = doubt_rate(recording, found.beats, racing)
    of_files = dict.fromkeys(finding for lead in leads.recordings for finding in lead.findings)
    return replace(found, findings=(*doubt, *of_files))


def _in_ppg(leads: Leads) -> Annotations:
    beats, n_samples = find_beats(leads.main), leads.main.n_samples
    af = af_in_pulses(beats, n_samples)
    labels = np.where(premature_pulses(beats) | within(beats.samples, af.spans), "Q", "N")
    rhythms = {"af": af.spans} if len(af.judged) else {}
    return Annotations("ppg", n_samples, beats, labels, rhythms, {"af": af.doubtful})


def _in_ecg(leads: Leads, networks: Networks) -> Annotations:
    check_rate(leads.main.rate_hz)
    pieces = map_pieces(
        leads.main, partial(_in_piece, leads, networks), margin_s=MARGIN_S, skip_gaps=True
    )
    beats, kept = join_beats([piece.beats for piece in pieces], leads.main.gaps)
    labels = np.concatenate([piece.labels for piece in pieces])[kept]
    probabilities = np.concatenate([piece.probabilities for piece in pieces])
    types = beat_types([piece.groups for piece in pieces], probabilities, kept)
    rhythms = _joined([piece.rhythms for piece in pieces])
    if not any(piece.judged for piece in pieces):
        del rhythms["af"]
    doubtful = _joined([piece.doubtful for piece in pieces])
    found = Annotations("ecg", leads.main.n_samples, beats, labels, rhythms, doubtful, types)
    waves = [piece.waves for piece in pieces]
    boundaries_ms = np.concatenate([each.boundaries_ms for each in waves])[kept]
    return replace(found, boundaries_ms=boundaries_ms, typical=typical_beats(waves, leads))


def _in_piece(leads: Leads, networks: Networks, piece: Piece) -> _Own:
    others = (lead.read(piece.first, piece.first + len(piece.x)) for lead in leads.recordings[1:])
    cleans = [Cleaned(x, leads.main.rate_hz) for x in (piece.x, *others)]
    found = read_piece(cleans, networks)
    beats, own = own_beats(piece, found.beats)
    labels, probabilities = found.labels[own], found.chances[own, :NO_BEAT]
    probabilities[:, -1] += found.chances[own, NO_BEAT]  # Q is paced or unknown
    groups = group_beats(found.shapes, np.flatnonzero(found.real)[own], labels)
    waves = read_waves(cleans, found, own, piece.first)
    found.rhythms["av_block"], found.doubtful["av_block"] = waves.block
    rhythms, doubtful = (
        {k: piece.own(v) for k, v in spans.items()} for spans in (found.rhythms, found.doubtful)
    )
    judged = len(piece.own(found.judged)) > 0
    return _Own(beats, labels, probabilities, groups, rhythms, doubtful, judged, waves)


def _joined(pieces: list[dict[str, Ints]]) -> dict[str, Ints]:
    return {name: merge_spans(*(piece[name] for piece in pieces)) for name in pieces[0]}
