"""One series of beats from all leads, each trusted as far as it is clean at that moment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS, common_spans, merge_spans, subtract_spans, within
from cardiokit.signal.filters import moving_mean, moving_median
from cardiokit.signal.qrs.candidates import RATE_HZ
from cardiokit.signal.qrs.context import strongest
from cardiokit.signal.qrs.detector import NOISE, OTHER_WAVE, QRS, LeadReading

_SAME_BEAT = 14  # samples of the trace by which two leads' peaks of one wide complex can differ
_SUREST, _AGAINST = 6.0, 3.0  # the most log odds that one lead can give for a beat, and against it
_SHOWING = 0.4  # a lead with this share of its beats' envelope there does not vote against a beat
_OVERRULED = 1e-3  # the trust of an unusable lead, which counts only where all are
_READABLE = 0.5  # of the most usable beats that any lead has
_KEPT_TRUST = 0.5  # of the best lead's; with less, the main lead does not time the beat


class Evidence(NamedTuple):
    """What one lead shows at each of some moments."""

    vote: Floats  # log odds of a beat
    trust: Floats  # from 0 to 1
    noise: Floats  # the chance of it at the nearest peak
    noise_around: Floats
    size: Floats  # the slope envelope, relative to the lead's beats nearby
    background: Floats  # the same between the beats


def fuse(leads: Sequence[LeadReading]) -> Beats:
    """The beats that the leads support together. Time is unusable only if it is so in all."""
    unusable, rate_hz = common_spans(*(lead.unusable for lead in leads)), leads[0].rate_hz
    if len(leads) == 1:
        return leads[0].beats
    peaks = np.concatenate([lead.peaks[lead.chosen] for lead in leads])
    order = np.argsort(peaks, kind="stable")
    owner = np.repeat(np.arange(len(leads)), [len(lead.chosen) for lead in leads])[order]
    samples, peaks = np.concatenate(_in_step(leads))[order], peaks[order]
    seen = [evidence(lead, peaks) for lead in leads]
    trust = np.array([each.trust for each in seen])
    support = (trust * [each.vote for each in seen]).sum(axis=0)
    own = trust[owner, np.arange(len(owner))] / np.maximum(trust.max(axis=0), 1e-9)
    # Changing from lead to lead would add jitter, so the first that is good enough times the beat.
    merit = np.where(own >= _KEPT_TRUST, 2 - owner / len(leads), own)
    supported = support > 0
    samples = np.unique(samples[strongest(peaks, supported * merit)])
    samples = samples[samples >= 0]
    return Beats(samples[~within(samples, unusable)], unusable, rate_hz)


def reopened(lead: LeadReading, spans: Ints) -> LeadReading:
    """The lead with `spans` no longer taken for noise; its dead stretches stay unusable."""
    unusable = merge_spans(subtract_spans(lead.unusable, spans), lead.dead, NO_SPANS)
    return lead._replace(unusable=unusable)


def evidence(lead: LeadReading, at: Ints) -> Evidence:
    """What a lead shows at positions of its trace."""
    if not len(lead.chosen):
        return Evidence(*np.zeros((len(Evidence._fields), len(at))))
    chances, beats, envelope = lead.chances, lead.peaks[lead.chosen], lead.traces.envelope
    nearest = _nearest(beats, at)
    usual = moving_median(envelope[beats], 15)[nearest]
    size = envelope.take(at + np.arange(-8, 9, 4)[:, None], mode="clip").max(axis=0) / usual
    sides = envelope.take(at + np.array([-55, -40, -25, 25, 40, 55])[:, None], mode="clip")
    odds = np.log((chances[:, QRS] + 1e-4) / (chances[:, OTHER_WAVE] + 1e-4))[lead.chosen]
    against = -_AGAINST * np.clip(1 - size / _SHOWING, 0.1, 1)
    found = np.abs(beats[nearest] - at) <= _SAME_BEAT
    peak = _nearest(lead.peaks, at)
    noise_around = moving_mean(chances[:, NOISE], 7)[peak]
    sure = moving_mean(chances[lead.chosen, QRS], 5)[nearest]
    usable = ~within(at * (lead.rate_hz / RATE_HZ), lead.unusable)
    return Evidence(
        np.where(found, np.minimum(odds[nearest], _SUREST), against),
        (1 - noise_around) ** 2 * sure**4 * np.where(usable, 1, _OVERRULED),
        chances[peak, NOISE],
        noise_around,
        size,
        sides.mean(axis=0) / usual,
    )


def _in_step(leads: Sequence[LeadReading]) -> list[Ints]:
    """Each lead's R peaks, less their usual delay after those of the first readable lead."""
    counts = np.array([len(lead.beats.samples) for lead in leads])
    first = leads[int(np.argmax(counts >= _READABLE * counts.max()))].samples
    moved = []
    for lead in leads:
        delays = (
            lead.samples[:0]
            if not len(first)
            else lead.samples - first[_nearest(first, lead.samples)]
        )
        delays = delays[np.abs(delays) <= _SAME_BEAT * lead.rate_hz / RATE_HZ]
        moved.append(lead.samples - (round(np.median(delays)) if len(delays) else 0))
    return moved


def _nearest(ascending: Ints, at: Ints) -> Ints:
    return np.searchsorted((ascending[1:] + ascending[:-1]) / 2, at)
