"""The shipped beat network: the class of each beat, and the rhythm at it, from all leads.

It reads each beat in each lead, joins the leads by how far it trusts them at that beat, and then
compares the beat with its neighbours.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.beats import Beats
from cardiokit.core.convolution import Array, Layers
from cardiokit.core.perceptron import softmax
from cardiokit.core.spans import total
from cardiokit.core.weights import Arrays, Weights
from cardiokit.features.beats.network_rows import LeadRows, lead_rows
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.qrs.detector import QRS, LeadReading

WEIGHTS = Weights("beat_network", inputs="lead rows 1")
NORMAL, ATRIAL, VENTRICULAR, FUSION, PACED, NO_BEAT, N_CLASSES = range(7)
AF, FLUTTER = N_CLASSES, N_CLASSES + 1  # the outputs after the classes
REACH = 7  # beats on either side that the network compares with
MOST_LEADS = 3  # more add time, and nothing to the labels


class BeatScores(NamedTuple):
    """The network's answers for each beat."""

    chances: Floats  # (n_beats, N_CLASSES)
    af: Floats  # log odds
    flutter: Floats  # log odds that such a rhythm is atrial flutter


def forward(layers: Layers, rows: Array, present: Array) -> Array:
    """Logits from (leads, ..., beats, columns) rows."""
    each = layers.dense("lead2", layers.dense("lead1", rows))
    joined = layers.widen("context", layers.pool("join", each, present), 1, 2, 4)
    return layers.linear("out", joined)


def best_rows(
    cleans: Sequence[Cleaned], leads: Sequence[LeadReading], beats: Beats
) -> list[LeadRows]:
    """The rows of the clearest leads, in their given order, and of any that alone shows a beat."""

    def fault(k: int) -> float:
        sure = leads[k].chances[leads[k].chosen, QRS]
        return total(leads[k].unusable) / len(cleans[k].x) - (sure.mean() if len(sure) else 0)

    chosen: dict[int, LeadRows] = {}
    unseen = np.ones(len(beats.samples), bool)
    for k in sorted(range(len(leads)), key=lambda k: round(fault(k), 2)):
        if len(chosen) >= MOST_LEADS and not unseen.any():
            break
        if rows := lead_rows(cleans[k], leads[k], beats):
            chosen[k], unseen = rows, unseen & ~rows.shown
    return [chosen[k] for k in sorted(chosen)]


def stacked(leads: Sequence[LeadRows], padding: int = 0) -> tuple[Floats, Floats]:
    """The input of `forward`, with zeros where a lead does not show a beat, and at both ends."""
    present = np.pad([lead.shown for lead in leads], [(0, 0), (padding, padding)])
    rows = np.zeros((*present.shape, leads[0].rows.shape[1]), np.float32)
    for k, lead in enumerate(leads):
        rows[k, present[k]] = lead.rows
    return rows, present[..., None].astype(np.float32)


def score_beats(leads: Sequence[LeadRows], members: Sequence[Arrays] = ()) -> BeatScores:
    """The mean answers of the shipped networks, or of other `members`."""
    rows, present = stacked(leads, REACH)
    networks = map(Layers, members or WEIGHTS.parts().values())
    logits = [forward(layers, rows, present)[REACH:-REACH] for layers in networks]
    chances = np.mean([softmax(each[:, :N_CLASSES]) for each in logits], axis=0)
    af, flutter = np.mean(logits, axis=0)[:, [AF, FLUTTER]].T
    return BeatScores(chances, af, flutter)
