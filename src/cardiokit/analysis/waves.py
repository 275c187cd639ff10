"""The waves of an ECG's labelled beats: their boundaries, the typical beats, and AV block."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.av_block import Block, av_block
from cardiokit.analysis.ecg_piece import EcgPiece
from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.leads import Leads
from cardiokit.core.spans import NO_SPANS, merge_spans, within
from cardiokit.core.waves import P_WAVE, TypicalBeats
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.delineation.boundaries import boundaries_in, shown_beats
from cardiokit.signal.delineation.typical import MedianBeats, median_beats, waveform_time_ms

_WITHOUT_P = ("af", "vt", "vf")  # rhythms in which no P wave leads to a beat


class PieceWaves(NamedTuple):
    """What a piece answers for. `block` counts from the piece's start, the rest from the file's."""

    boundaries_ms: Floats
    typical: MedianBeats
    block: Block


def read_waves(cleans: Sequence[Cleaned], found: EcgPiece, own: slice, first: int) -> PieceWaves:
    """The waves of the `own` beats of a piece that begins at sample `first`."""
    beats, labels = found.beats.take(own), found.labels[own]
    boundaries_ms = boundaries_in(cleans, found.unusable, beats)
    drop_p_waves(boundaries_ms, beats.samples, labels, found.rhythms)
    shown = shown_beats(found.unusable, beats)
    typical = median_beats(cleans, shown, beats, boundaries_ms, labels == "N")
    block = av_block(cleans, found.unusable, found.beats, found.labels, _without_p(found.rhythms))
    return PieceWaves(
        boundaries_ms, typical._replace(time_s=typical.time_s + first / beats.rate_hz), block
    )


def drop_p_waves(
    boundaries_ms: Floats, samples: Ints, labels: Texts, rhythms: Mapping[str, Ints]
) -> None:
    """Empty the P waves of ventricular beats, and of those in fibrillation."""
    boundaries_ms[(labels == "V") | within(samples, _without_p(rhythms)), P_WAVE] = np.nan


def typical_beats(pieces: Sequence[PieceWaves], leads: Leads) -> TypicalBeats:
    """The typical beats of all pieces, in millivolts where a lead's unit is known."""
    parts = zip(*(piece.typical for piece in pieces), strict=True)
    time_s, waveforms, boundaries_ms = map(np.concatenate, parts)
    millivolts = [lead.millivolts for lead in leads.recordings]
    waveforms *= np.array([each or 1.0 for each in millivolts], np.float32)[:, None]
    in_mv = np.array([each is not None for each in millivolts])
    time_ms = waveform_time_ms(leads.main.rate_hz)
    names = tuple(
        name if leads.names.count(name) == 1 else f"{name} {k}".strip()
        for k, name in enumerate(leads.names, start=1)
    )
    return TypicalBeats(time_s, waveforms, time_ms, boundaries_ms, names, in_mv)


def _without_p(rhythms: Mapping[str, Ints]) -> Ints:
    return merge_spans(*(rhythms.get(name, NO_SPANS) for name in _WITHOUT_P))
