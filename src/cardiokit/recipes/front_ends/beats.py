"""Annotated beats to their timing and shape, relative to the other beats of their recording."""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.beats import Beats
from cardiokit.core.cohort import Excerpts
from cardiokit.features.beats.table import MARGIN_S, describe_beats
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows, all_beats
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.detection import find_dead_spans
from cardiokit.signal.pieces import Piece, map_pieces


def extract(excerpts: Excerpts) -> Rows:
    """A row for each beat: the features that the shipped classifier uses."""
    recording = excerpts.recording
    samples, places = all_beats(excerpts)
    beats = Beats(samples, find_dead_spans(recording), recording.rate_hz)

    def in_piece(piece: Piece) -> tuple[list[str], Floats] | None:
        near = beats.between(piece.first, piece.first + len(piece.x))
        own = slice(*np.searchsorted(near.samples + piece.first, [piece.start, piece.stop]))
        if own.start == own.stop:
            return None
        table = describe_beats(Cleaned(piece.x, recording.rate_hz), near)
        return table.columns, table.rows[own]

    names, rows = zip(
        *filter(None, map_pieces(recording, in_piece, margin_s=MARGIN_S)), strict=True
    )
    return Rows(np.concatenate(rows)[places], names[0])


VERSIONS = {1: FrontEnd(extract)}
