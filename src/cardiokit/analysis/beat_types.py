"""The shipped beat classifier: N, S, V, F or Q for each beat of one ECG lead."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.core.beats import BEAT_CLASSES, Beats
from cardiokit.core.perceptron import Perceptron, softmax
from cardiokit.core.recording import Recording
from cardiokit.features.beats import aligned
from cardiokit.features.beats.series import cosines
from cardiokit.features.beats.table import BeatTable, map_tables
from cardiokit.models.shipped import load_weights

WEIGHTS = "beat_types"
MOST_FAMILIES = 12
_ALIKE = 0.9  # correlation of two mean complexes that belong to one family
_WAVEFORM_TIME_S = (np.arange(aligned.LENGTH) - aligned.CENTRE) / aligned.RATE_HZ


@dataclass(frozen=True, eq=False)
class BeatTypes:
    """A family is a set of beats with one label and one shape; family 0 is the largest."""

    labels: Texts
    probabilities: Floats  # (n_beats, 5), in the order of BEAT_CLASSES
    families: Ints  # -1 for a beat in none
    waveforms: Floats  # each family's mean beat at 0.6 to 40 Hz, in the recording's unit
    waveform_time_s: Floats  # from the middle of the QRS complex


class Committee(NamedTuple):
    """Small networks over the features of `BeatTable`, whose probabilities are averaged."""

    members: list[Perceptron]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Committee:
        names = sorted({key.partition(".")[0] for key in arrays})
        return cls([Perceptron.from_arrays(arrays, name) for name in names])

    def arrays(self) -> dict[str, Floats]:
        each = (member.arrays(f"member{k}") for k, member in enumerate(self.members))
        return {key: array for arrays in each for key, array in arrays.items()}

    def probabilities(self, rows: Floats) -> Floats:
        return np.mean([softmax(member.logits(rows)) for member in self.members], axis=0)


class _Groups(NamedTuple):
    """The beats of one piece, grouped by class and cluster."""

    probabilities: Floats
    group: Ints  # of each beat
    classes: Ints  # of each group
    sums: Floats  # of each group's waveforms


def classify_beats(recording: Recording, beats: Beats) -> BeatTypes:
    """Give each beat its AAMI class, from its shape and timing among the recording's other beats.

    N is a normal or bundle branch block beat, an escape beat from above the ventricles, or a beat
    of atrial fibrillation. S is a supraventricular and V a ventricular ectopic beat, F a fusion of
    V and N, and Q a paced beat. Every pulse of a PPG is Q.
    """
    n_beats = len(beats.samples)
    if recording.kind != "ecg" or not n_beats:
        unknown = np.tile(np.float32(np.array(BEAT_CLASSES) == "Q"), (n_beats, 1))
        none = np.full(n_beats, -1), np.empty((0, aligned.LENGTH)), _WAVEFORM_TIME_S
        return BeatTypes(np.full(n_beats, "Q"), unknown, *none)
    model = Committee.from_arrays(load_weights(WEIGHTS))

    def in_piece(table: BeatTable, own: slice) -> _Groups:
        probabilities = model.probabilities(table.rows[own])
        keys = table.waves.clusters.member[own] * len(BEAT_CLASSES) + probabilities.argmax(axis=1)
        keys, group = np.unique(keys, return_inverse=True)
        sums = np.array([table.waves.rows[own][group == k].sum(axis=0) for k in range(len(keys))])
        classes = keys % len(BEAT_CLASSES)
        return _Groups(probabilities, group.astype(np.int8), classes, sums * table.waves.gain)

    pieces = map_tables(recording, beats, in_piece)
    probabilities = np.concatenate([piece.probabilities for piece in pieces])
    labels = np.array(BEAT_CLASSES)[probabilities.argmax(axis=1)]
    return BeatTypes(labels, probabilities, *_families(pieces), _WAVEFORM_TIME_S)


def _families(pieces: list[_Groups]) -> tuple[Ints, Floats]:
    """Each beat's family and each family's waveform; the largest free group gathers its like."""
    counts = np.concatenate([np.bincount(piece.group) for piece in pieces])
    classes = np.concatenate([piece.classes for piece in pieces])
    sums = np.concatenate([piece.sums for piece in pieces]).astype(np.float64)
    shapes = aligned.centred(sums[:, aligned.QRS] / counts[:, None])
    shapes /= np.abs(shapes).max() or 1
    free = np.ones(len(counts), bool)
    gathered: list[Bools] = []
    while free.any() and len(gathered) < 10 * MOST_FAMILIES:
        leader = (counts * free).argmax()
        members = free & (classes == classes[leader]) & (cosines(shapes, shapes[leader]) > _ALIKE)
        members[leader] = True
        gathered.append(members)
        free = free & ~members
    gathered = sorted(gathered, key=lambda members: -counts[members].sum())[:MOST_FAMILIES]
    family = np.full(len(counts), -1, np.int8)
    for k, members in enumerate(gathered):
        family[members] = k
    by_piece = np.split(family, np.cumsum([len(piece.classes) for piece in pieces[:-1]], dtype=int))
    families = np.concatenate([of[piece.group] for of, piece in zip(by_piece, pieces, strict=True)])
    return families, np.array([sums[m].sum(axis=0) / counts[m].sum() for m in gathered])
