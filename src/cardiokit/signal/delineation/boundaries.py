"""Each beat's boundaries: those of its group's template, moved to where its own waves lie."""

from collections.abc import Sequence

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.spans import common_spans, covered, within
from cardiokit.core.waves import P_END, P_ONSET, P_WAVE, QRS_END, QRS_ONSET, T_END, no_boundaries
from cardiokit.core.weights import Arrays
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.delineation.groups import Groups, group_beats
from cardiokit.signal.delineation.matching import Match, match_wave
from cardiokit.signal.delineation.network import CENTRE, LENGTH, Marks, mark_beats
from cardiokit.signal.filters import moving_mean

_MOST_BEATS = 4_000  # at a time, so that memory stays flat
_NEAR_BEAT_S = np.array([-0.1, 0.1])  # a lead that is unusable here does not show the beat
_P_CONTEXT, _P_BAR = 11, 2.5  # beats, and the log odds that one and their mean need together
# All lengths count samples of the monitor band.
_WIDEST_SPREAD = np.array([5.0, 5.0, 3.5, 4.0, 7.0])  # of each boundary, for it to be read
_P_REACH, _T_REACH = 8, 4  # how far a beat's own wave may lie from the template's
_P_MARGIN, _T_FALL, _T_MARGIN = 3, 18, 3  # of the stretches that are matched
_FAINTEST = 0.3  # of the template's wave: a beat with less lacks it
_NOISIEST = 4.0  # energy of what else lies there, relative to the wave's
_SURE_FIT = 0.15  # the misfit at which half of a shift is believed
_SHORTEST_P, _SHORTEST_QRS, _SHORTEST_ST_T = 3.0, 4.0, 8.0


def boundaries_in(
    cleans: Sequence[Cleaned],
    unusable: Sequence[Ints],
    beats: Beats,
    members: Sequence[Arrays] = (),
) -> Floats:
    """(n_beats, 5) whole milliseconds from each beat, given each lead's unusable spans.

    `members` replace the shipped network.
    """
    traces, shown = [clean.monitor for clean in cleans], shown_beats(unusable, beats)
    at = beats.time_s * MONITOR_HZ
    parts = np.array_split(np.arange(len(at)), len(at) // _MOST_BEATS + 1)
    boundaries = np.concatenate([_boundaries(traces, at[k], shown[:, k], members) for k in parts])
    lost = common_spans(*unusable)
    boundaries[within(beats.samples[:, None] + boundaries * (beats.rate_hz / 1000), lost)] = np.nan
    boundaries[np.isnan(boundaries[:, P_WAVE]).any(axis=1), P_WAVE] = np.nan
    return boundaries


def shown_beats(unusable: Sequence[Ints], beats: Beats) -> Bools:
    """(leads, beats): whether each lead can be read at each complex."""
    start, stop = beats.samples + _NEAR_BEAT_S[:, None] * beats.rate_hz
    return np.array([covered(spans, start, stop) == 0 for spans in unusable])


def _boundaries(
    traces: Sequence[Floats], at: Floats, shown: Bools, members: Sequence[Arrays]
) -> Floats:
    boundaries = no_boundaries(len(at))
    if not shown.any():
        return boundaries
    groups = group_beats(traces, at, shown)
    marks = mark_beats(groups.templates, groups.present, members)
    found = _in_beats(groups, marks) + (groups.centres - CENTRE)[:, None]
    found[~((found >= 0) & (found <= len(traces[0]) - 1))] = np.nan
    _keep_order(found, np.append(at[1:], np.inf)[groups.beats])
    boundaries[groups.beats] = np.rint((found - at[groups.beats, None]) * (1000 / MONITOR_HZ))
    return boundaries


def _in_beats(groups: Groups, marks: Marks) -> Floats:
    """The boundaries in each beat's row."""

    def match(start: Floats, stop: Floats, reach: int) -> Match:
        windows = np.rint([start, np.maximum(stop, start + 4)]).T.astype(np.int64, order="C")
        return match_wave(
            groups.rows, groups.templates, groups.group, windows, groups.weights, reach
        )

    at = marks.positions
    read = np.where(marks.spreads <= _WIDEST_SPREAD, at, np.nan)
    found, p_log_odds = read[groups.group].astype(np.float64), marks.p_log_odds[groups.group]
    # A wave of fibrillation can pass for a P wave before one beat, but not before its neighbours.
    found[p_log_odds + moving_mean(p_log_odds, _P_CONTEXT) < _P_BAR, P_WAVE] = np.nan
    p_stop = np.minimum(at[:, P_END] + _P_MARGIN, at[:, QRS_ONSET] - 1)
    t_start = np.maximum(at[:, T_END] - _T_FALL, at[:, QRS_END] + 2).clip(max=LENGTH - 4)
    for columns, fit in (
        (P_WAVE, match(at[:, P_ONSET] - _P_MARGIN, p_stop, _P_REACH)),
        (slice(T_END, None), match(t_start, at[:, T_END] + _T_MARGIN, _T_REACH)),
    ):
        shift = fit.shift / (1 + fit.misfit.clip(0) / _SURE_FIT)
        readable = (fit.gain > _FAINTEST) & (fit.misfit < _NOISIEST)
        found[:, columns] += np.where(readable, shift, np.nan)[:, None]
    return found


def _keep_order(found: Floats, next_beat: Floats) -> None:
    """Empty the waves that cannot be: too short, half known, or inside another."""
    p_onset, p_end, qrs_onset, qrs_end, t_end = found.T
    qrs_end[qrs_end < qrs_onset + _SHORTEST_QRS] = np.nan
    t_end[(t_end < qrs_end + _SHORTEST_ST_T) | (t_end > next_beat)] = np.nan
    p_end[:] = np.minimum(p_end, qrs_onset)
    before = np.append(-np.inf, np.fmax(qrs_end, t_end - _T_FALL)[:-1])
    found[~(p_end > p_onset + _SHORTEST_P) | (p_onset < before), P_WAVE] = np.nan
