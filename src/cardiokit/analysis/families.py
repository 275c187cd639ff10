"""Families: beats with one label and one shape, across the pieces of a recording."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.annotations import BeatTypes
from cardiokit.core.arrays import Bools, Floats, Ints, Texts
from cardiokit.features.beats import aligned
from cardiokit.features.beats.network_rows import LeadRows
from cardiokit.features.beats.series import cosines

MOST_FAMILIES = 12
_ALIKE = 0.9  # correlation of two mean complexes that belong to one family
_WAVEFORM_TIME_S = (np.arange(aligned.LENGTH) - aligned.CENTRE) / aligned.RATE_HZ


class BeatGroups(NamedTuple):
    """The beats of one piece, grouped by label and cluster."""

    group: Ints  # of each beat; -1 if the lead does not show it
    labels: Texts  # of each group
    sums: Floats  # of each group's waveforms


def group_beats(lead: LeadRows | None, index: Ints, labels: Texts) -> BeatGroups:
    """Group the beats that have these `labels`, and this `index` among those behind `lead`."""
    group = np.full(len(index), -1, np.int8)
    if lead is None:
        return BeatGroups(group, labels[:0], np.empty((0, aligned.LENGTH)))
    shown = lead.shown[index]
    rows = (lead.shown.cumsum() - 1)[index[shown]]
    names, codes = np.unique(labels[shown], return_inverse=True)
    keys = lead.waves.clusters.member[rows] * len(names) + codes
    keys, group[shown] = np.unique(keys, return_inverse=True)
    sums = (group[shown] == np.arange(len(keys))[:, None]) @ lead.waves.rows[rows] * lead.waves.gain
    return BeatGroups(group, names[keys % max(len(names), 1)], sums)


def beat_types(pieces: list[BeatGroups], probabilities: Floats, kept: Ints) -> BeatTypes:
    """The probabilities and families of the `kept` beats among those of all pieces."""
    families, waveforms = _families(pieces)
    return BeatTypes(probabilities[kept], families[kept], waveforms, _WAVEFORM_TIME_S)


def _families(pieces: list[BeatGroups]) -> tuple[Ints, Floats]:
    """Each beat's family and each family's waveform; the largest free group gathers its like."""
    counts = np.concatenate([np.bincount(piece.group[piece.group >= 0]) for piece in pieces])
    classes = np.concatenate([piece.labels for piece in pieces])
    sums = np.concatenate([piece.sums for piece in pieces]).astype(np.float64)
    shapes = aligned.centred(sums[:, aligned.QRS] / counts[:, None])
    shapes /= np.abs(shapes).max(initial=0) or 1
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
    by_piece = np.split(family, np.cumsum([len(piece.labels) for piece in pieces[:-1]], dtype=int))
    families = np.concatenate(
        [
            np.append(of, np.int8(-1))[piece.group]
            for of, piece in zip(by_piece, pieces, strict=True)
        ]
    )
    waveforms = [sums[members].sum(axis=0) / counts[members].sum() for members in gathered]
    return families, np.reshape(waveforms, (-1, aligned.LENGTH))
