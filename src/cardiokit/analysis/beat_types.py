"""The shipped beat classifier: N, S, V, F or Q for each beat of one ECG lead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.annotations import BeatTypes
from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import BEAT_CLASSES, Beats
from cardiokit.core.perceptron import Perceptron, softmax
from cardiokit.core.weights import Weights
from cardiokit.features.beats import aligned
from cardiokit.features.beats.series import cosines
from cardiokit.features.beats.table import describe_beats
from cardiokit.signal.cleaning import Cleaned

WEIGHTS = Weights("beat_types", inputs="beat table 1")
MOST_FAMILIES = 12
_ALIKE = 0.9  # correlation of two mean complexes that belong to one family
_WAVEFORM_TIME_S = (np.arange(aligned.LENGTH) - aligned.CENTRE) / aligned.RATE_HZ


class BeatGroups(NamedTuple):
    """The beats of one piece, grouped by class and cluster."""

    probabilities: Floats
    group: Ints  # of each beat
    classes: Ints  # of each group
    sums: Floats  # of each group's waveforms


def vote(members: Sequence[Perceptron], rows: Floats) -> Floats:
    """The mean probabilities of small networks over the features of `BeatTable`."""
    return np.mean([softmax(member.logits(rows)) for member in members], axis=0)


def group_beats(clean: Cleaned, beats: Beats, own: slice) -> BeatGroups:
    """Give the `own` beats their AAMI class, from their shape and timing among all the others."""
    table = describe_beats(clean, beats)
    members = [Perceptron.from_arrays(part) for part in WEIGHTS.parts().values()]
    probabilities = vote(members, table.rows[own])
    keys = table.waves.clusters.member[own] * len(BEAT_CLASSES) + probabilities.argmax(axis=1)
    keys, group = np.unique(keys, return_inverse=True)
    sums = (group == np.arange(len(keys))[:, None]) @ table.waves.rows[own] * table.waves.gain
    return BeatGroups(probabilities, group.astype(np.int8), keys % len(BEAT_CLASSES), sums)


def join_groups(pieces: list[BeatGroups], kept: Ints) -> BeatTypes:
    """The probabilities and families of the `kept` beats among those of all pieces."""
    if not pieces:
        nothing = np.empty((0, len(BEAT_CLASSES))), kept, np.empty((0, aligned.LENGTH))
        return BeatTypes(*nothing, _WAVEFORM_TIME_S)
    probabilities = np.concatenate([piece.probabilities for piece in pieces])
    families, waveforms = _families(pieces)
    return BeatTypes(probabilities[kept], families[kept], waveforms, _WAVEFORM_TIME_S)


def _families(pieces: list[BeatGroups]) -> tuple[Ints, Floats]:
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
