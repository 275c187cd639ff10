"""Seconds without a heartbeat, told from a lead that has come off."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.kinds import KINDS
from cardiokit.core.arrays import Bools, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS, covered, merge_spans, spans_of, within
from cardiokit.signal.filters import moving_median
from cardiokit.signal.qrs.candidates import RATE_HZ
from cardiokit.signal.qrs.detector import QRS, LeadReading
from cardiokit.signal.qrs.fusion import evidence

ASYSTOLE_S = KINDS["ecg"].asystole_s

_BEAT_S = 1.0  # of an interval that the beats at its two ends take up
_FEWEST_BEATS, _ENOUGH_BEATS, _SURE = 3, 200, 0.9  # that show how large a lead's complexes are
_COMPLEX, _BEFORE, _NEAR_DEAD = np.arange(-8, 9), np.arange(-60, -20, 4), 5  # samples of the traces
_QUIET_SLOPE, _QUIET_SWING = 0.2, 0.35  # shares of the complexes' envelope and height
_STILL = 0.08  # the same for the envelope of a whole second
_LONE_S, _LONGEST_BRIDGE_S = 1.8, 15.0
_OVERLOAD = 2.5  # a swing of so many heights is an electrode coming off
_THROWN, _RECOVERY_S = 1.1, 5.0  # a baseline moved by so many heights blocks its lead for a while
_LIVE = 0.03  # of the envelope between beats: with less, the amplifier records nothing
_ONSET_S, _AFTERMATH_S = 2.5, 900.0  # from the last beat, and from a ventricular rhythm


class _Beat(NamedTuple):
    """A lead's usual complex, and its envelope between the beats."""

    slope: float
    height: float
    floor: float


def asystole_spans(leads: Sequence[LeadReading], beats: Beats, ventricular: Ints) -> Ints:
    """Stretches in which the live leads are far quieter than their own beats.

    One must begin right after a beat, and without an overload, unless it follows one of the
    `ventricular` spans: a shock or resuscitation leaves the signal in any state.
    """
    scale, n_samples = RATE_HZ / beats.rate_hz, len(leads[0].traces.trace)
    if (
        np.diff(beats.samples, append=n_samples / scale).max(
            initial=np.inf if len(ventricular) else 0
        )
        < _LONE_S * beats.rate_hz
    ):
        return NO_SPANS
    busy = merge_spans(_clear_beats(leads, beats)[:, None] + np.array([0, 1]), ventricular)
    ends = np.append(np.rint(busy.ravel()[1:] * scale), n_samples).astype(np.int64)
    silences = ends.reshape(-1, 2) if len(busy) else busy
    aftermath = merge_spans(ventricular + np.array([0, _AFTERMATH_S * beats.rate_hz]))
    found = [NO_SPANS]
    for start, stop in silences[np.diff(silences)[:, 0] >= ASYSTOLE_S * RATE_HZ]:
        quiet, overloaded = _quiet(leads, start, stop)
        runs = spans_of(quiet)
        runs = runs[np.diff(runs)[:, 0] >= (ASYSTOLE_S - _BEAT_S) * RATE_HZ]
        runs = merge_spans(runs, gap=round(_LONGEST_BRIDGE_S * RATE_HZ))
        prompt = (runs[:, 0] < _ONSET_S * RATE_HZ) & (overloaded.cumsum()[runs[:, 0]] == 0)
        runs = runs[prompt | within((start + runs[:, 0]) / scale, aftermath)]
        runs[runs < _BEAT_S * RATE_HZ] = 0
        runs[runs > stop - start - _BEAT_S * RATE_HZ] = stop - start
        found.append(start + runs)
    spans = merge_spans(np.rint(np.vstack(found) / scale))
    return spans[np.diff(spans)[:, 0] >= ASYSTOLE_S * beats.rate_hz]


def _clear_beats(leads: Sequence[LeadReading], beats: Beats) -> Ints:
    """All but the lone, faint ones: those are P waves, or ripples on a still baseline."""
    edges = np.concatenate(
        [[-np.inf], beats.samples, [len(leads[0].traces.trace) * beats.rate_hz / RATE_HZ]]
    )
    lone = np.flatnonzero(
        np.maximum(np.diff(edges)[:-1], np.diff(edges)[1:]) > _LONE_S * beats.rate_hz
    )
    at = np.rint(beats.samples[lone] * RATE_HZ / beats.rate_hz).astype(np.int64)
    sizes = np.array([evidence(lead, at).size for lead in leads])
    faint = sizes.sum(axis=0) < _QUIET_SLOPE * np.count_nonzero(sizes > 0, axis=0)
    return np.delete(beats.samples, lone[faint])


def _quiet(leads: Sequence[LeadReading], start: int, stop: int) -> tuple[Bools, Bools]:
    """For each sample of the traces: whether it is asystolic, and whether some lead overloads."""
    witnessed, overloaded = np.zeros((2, stop - start), bool)
    loudness, n_alive = np.zeros((2, stop - start))
    at = np.arange(start, stop)
    for lead in leads:
        (unfiltered, trace, envelope), scale = lead.traces, lead.rate_hz / RATE_HZ
        alive = covered(lead.dead, (at - _NEAR_DEAD) * scale, (at + _NEAR_DEAD) * scale) == 0
        if not (alive.any() and (usual := _usual_beat(lead))):
            continue
        slope = envelope[start:stop] / usual.slope
        steady = moving_median(slope[::10], 15).repeat(10)[: len(slope)]
        swing = np.abs(trace[start:stop]) / usual.height
        loudness += alive * np.max([slope / _QUIET_SLOPE, steady / _STILL, swing / _QUIET_SWING], 0)
        n_alive += alive
        level = np.median(unfiltered[max(start - 2 * RATE_HZ, 0) : start + 1])
        offset = (unfiltered.take(at, mode="clip") - level) / usual.height
        overloaded |= np.abs(offset) > _OVERLOAD
        baseline = (offset - trace[start:stop] / usual.height)[: round(_ONSET_S * RATE_HZ)]
        blocked = (np.abs(baseline).max() > _THROWN) & (at < start + _RECOVERY_S * RATE_HZ)
        live = np.median(envelope[start:stop][alive]) > _LIVE * usual.floor
        witnessed |= alive & live & ~blocked
    return witnessed & (loudness < n_alive), overloaded


def _usual_beat(lead: LeadReading) -> _Beat | None:
    """From some of the sure beats; None if the lead has too few."""
    sure = (lead.chances[lead.chosen, QRS] > _SURE) & ~within(lead.samples, lead.unusable)
    peaks = lead.peaks[lead.chosen[sure]][:: sure.sum() // _ENOUGH_BEATS + 1, None]
    if len(peaks) < _FEWEST_BEATS:
        return None
    _, trace, envelope = lead.traces
    heights = np.ptp(trace.take(peaks + _COMPLEX, mode="clip"), axis=1)
    floors = envelope.take(peaks + _BEFORE, mode="clip").min(axis=1)
    return _Beat(*np.median([envelope[peaks[:, 0]], heights, floors], axis=1))
