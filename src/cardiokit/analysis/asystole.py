"""Seconds without a heartbeat, told from a lead that has come off."""

from collections.abc import Sequence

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
_FEWEST_BEATS, _SURE = 3, 0.9  # that a lead needs to show how large its complexes are
_QUIET_SLOPE, _QUIET_SWING = 0.2, 0.35  # shares of the complexes' envelope and height
_STILL = 0.08  # the same for the envelope of a whole second
_LONE_S, _LONGEST_BRIDGE_S = 1.8, 15.0
_OVERLOAD = 2.5  # a swing of so many heights is an electrode coming off
_LIVE = 0.1  # of the envelope between beats: with less, the amplifier records nothing
_ONSET_S, _AFTERMATH_S = 2.5, 900.0  # from the last beat, and from a ventricular rhythm


def asystole_spans(leads: Sequence[LeadReading], beats: Beats, ventricular: Ints) -> Ints:
    """Stretches in which every live lead is far quieter than its own beats.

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
    faint = np.max([evidence(lead, at).size for lead in leads], axis=0) < _QUIET_SLOPE
    return np.delete(beats.samples, lone[faint])


def _quiet(leads: Sequence[LeadReading], start: int, stop: int) -> tuple[Bools, Bools]:
    """For each sample of the traces: whether it is asystolic, and whether some lead overloads."""
    witnessed, loud, overloaded = np.zeros((3, stop - start), bool)
    for lead in leads:
        (unfiltered, trace, envelope), scale = lead.traces, lead.rate_hz / RATE_HZ
        sure = (lead.chances[lead.chosen, QRS] > _SURE) & ~within(lead.samples, lead.unusable)
        peaks = lead.peaks[lead.chosen[sure]]
        if len(peaks) < _FEWEST_BEATS:
            continue
        peaks = peaks[:: len(peaks) // 200 + 1]
        height = np.median(
            np.ptp(trace.take(peaks[:, None] + np.arange(-8, 9), mode="clip"), axis=1)
        )
        floor = np.median(
            envelope.take(peaks[:, None] + np.arange(-60, -20, 4), mode="clip").min(1)
        )
        at = np.arange(start, stop)
        alive = covered(lead.dead, (at - 5) * scale, (at + 5) * scale) == 0
        slope, swing = envelope[start:stop], np.abs(trace[start:stop])
        witnessed |= alive & (np.median(slope[alive]) > _LIVE * floor if alive.any() else False)
        size = np.median(envelope[peaks])
        loud |= alive & (
            (slope > _QUIET_SLOPE * size)
            | (moving_median(slope[::10], 15).repeat(10)[: len(slope)] > _STILL * size)
        )
        loud |= alive & (swing > _QUIET_SWING * height)
        level = unfiltered.take(at, mode="clip")
        overloaded |= (
            np.abs(level - np.median(unfiltered[max(start - 200, 0) : start + 1]))
            > _OVERLOAD * height
        )
    return witnessed & ~loud, overloaded
