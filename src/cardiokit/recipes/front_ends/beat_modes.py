"""Beats to the MLPT and EEMD features of Sinnoor and Janardhan (2023)."""

from functools import partial

import numpy as np

from cardiokit.core.cohort import Excerpts
from cardiokit.features.papers.modes import MODE_COLUMNS, mode_features
from cardiokit.features.papers.sliced_modes import BEAT_S, SLICED_MODE_COLUMNS, sliced_mode_features
from cardiokit.features.papers.stretches import describe_stretches, mostly_alive, standard_ecg
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows, all_beats
from cardiokit.signal.pieces import Piece, map_pieces

_BEFORE_S, _AFTER_S, _MARGIN_S = -BEAT_S[0], BEAT_S[1], 3.0


def extract(excerpts: Excerpts, *, n_trials: int) -> Rows:
    """A row for each beat, from the signal around it and the other beats of its half hour."""
    recording, rate_hz = excerpts.recording, excerpts.recording.rate_hz
    samples, places = all_beats(excerpts)
    values = np.full((len(samples), len(SLICED_MODE_COLUMNS)), np.nan, np.float32)

    def in_piece(piece: Piece) -> None:
        own = np.arange(*np.searchsorted(samples, [piece.start, piece.stop]))
        if len(piece.x) < rate_hz * _BEFORE_S or not (standard := standard_ecg(piece.x, rate_hz)):
            return
        (ecg, dead), at = standard, samples[own] - piece.first
        alive = mostly_alive(dead, at - _BEFORE_S * rate_hz, at + _AFTER_S * rate_hz)
        if alive.any():
            values[own[alive]] = sliced_mode_features(ecg, at[alive] / rate_hz, n_trials)

    map_pieces(recording, in_piece, margin_s=_MARGIN_S)
    return Rows(values[places], SLICED_MODE_COLUMNS)


def _each_alone(excerpts: Excerpts, *, n_trials: int) -> Rows:
    """A row for each beat, from its shape alone."""
    start_s = excerpts.start / excerpts.recording.rate_hz - _BEFORE_S
    duration_s = np.full(len(excerpts), _BEFORE_S + _AFTER_S)
    describe = partial(mode_features, n_trials=n_trials)
    values = describe_stretches(
        excerpts.recording, start_s, duration_s, describe, len(MODE_COLUMNS)
    )
    return Rows(values, MODE_COLUMNS)


VERSIONS = {
    1: FrontEnd(_each_alone),
    2: FrontEnd(extract, lambda plan: {"n_trials": plan["trials"]}),
}
