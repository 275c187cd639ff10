"""Excerpts of annotated ECG under stress, with the truth about every position."""

from dataclasses import dataclass

import numpy as np

from cardiokit.core.spans import within
from cardiokit.signal import filters
from cardiokit.signal.qrs.candidates import find_candidates, to_signal
from cardiokit.signal.qrs.detector import NOISE, OTHER_WAVE, QRS
from cardiokit.signal.quality import bridge
from training import ecg_noise
from training.ecg_noise import log_uniform

UNKNOWN = -1


@dataclass
class Excerpt:
    """`region` says for each sample what a peak that is no beat would be."""

    x: np.ndarray
    rate_hz: float
    beats: np.ndarray
    region: np.ndarray

    def candidates(self):
        x, dead = bridge(self.x, self.rate_hz)
        return find_candidates(x, self.rate_hz, dead)

    def labels(self, candidates, reach_s=0.13):
        """The largest peak near a beat is its QRS complex; the others there are not judged."""
        at = np.clip(to_signal(candidates.peaks, self.rate_hz), 0, len(self.x) - 1)
        labels = self.region[at].astype(int)
        if len(self.beats):
            nearest = np.searchsorted((self.beats[1:] + self.beats[:-1]) / 2, at)
            distance_s = np.abs(at - self.beats[nearest]) / self.rate_hz
            near = np.flatnonzero((distance_s < reach_s) & (labels == OTHER_WAVE))
            merit = candidates.envelope[candidates.peaks[near]] * (1.3 * reach_s - distance_s[near])
            near = near[np.lexsort((-merit, nearest[near]))]
            labels[near] = np.where(np.diff(nearest[near], prepend=-1) > 0, QRS, UNKNOWN)
            labels[_unseen(candidates, labels) & (labels != NOISE)] = UNKNOWN
        return labels


def _unseen(candidates, labels):
    """Where the reference's beats do not stand out in this lead; they were marked in the other."""
    sizes = candidates.envelope[candidates.peaks]
    beats, others = (np.where(labels == kind, sizes, np.nan) for kind in (QRS, OTHER_WAVE))
    return filters.moving_median(beats, 31) < filters.moving_quantile(others, 31, 0.75)


def cut(lead, start=0, stop=None):
    """Part of a lead as it was recorded."""
    x = lead.x[start:stop].copy()
    beats = lead.samples[(lead.samples >= start) & (lead.samples < start + len(x))] - start
    region = np.where(within(np.arange(len(x)) + start, lead.flutter), UNKNOWN, OTHER_WAVE)
    return Excerpt(x, lead.rate_hz, beats, region.astype(np.int8))


def stressed(leads, rng):
    """A random excerpt with random faults, or noise alone."""
    duration_s = rng.choice([6, 10, 30, 30, 45])
    if rng.random() < 0.2:
        rate_hz = rng.choice([100, 128, 250, 360])
        x = ecg_noise.pure_noise(rng, duration_s * rate_hz, rate_hz)
        return Excerpt(x, rate_hz, np.empty(0, int), np.full(len(x), NOISE, np.int8))
    lead = leads[rng.integers(len(leads))]
    ventricular, n = lead.samples[lead.classes == "V"], int(duration_s * lead.rate_hz)
    middle = rng.choice(ventricular if len(ventricular) and rng.random() < 0.5 else lead.samples)
    start = int(np.clip(middle - n * rng.random(), 0, len(lead.x) - n))
    excerpt = cut(lead, start, start + n)
    if len(excerpt.beats) < 3:
        return excerpt
    band = filters.moving_max(ecg_noise.in_qrs_band(excerpt.x, lead.rate_hz), 0.1 * lead.rate_hz)
    size = np.median(band[excerpt.beats])
    for fault, chance in _FAULTS:
        if rng.random() < chance:
            fault(excerpt, size, rng)
    excerpt.rate_hz *= log_uniform(rng, *((0.45, 2.6) if rng.random() < 0.12 else (0.8, 1.35)))
    return excerpt


def _stretch(excerpt, rng, shortest_s, longest_s):
    n = int(log_uniform(rng, shortest_s, longest_s) * excerpt.rate_hz)
    start = rng.integers(-n // 2, len(excerpt.x) - n // 2)
    return slice(max(start, 0), max(start + n, 1))


def _tall_waves(excerpt, size, rng):
    """Peaked T waves, or less often P waves."""
    rate_hz, interval_s = excerpt.rate_hz, np.median(np.diff(excerpt.beats)) / excerpt.rate_hz
    delay_s = rng.uniform(0.22, 0.36) * np.sqrt(interval_s)
    width_s, height = rng.uniform(0.025, 0.06), rng.uniform(0.7, 4)
    if rng.random() < 0.2:
        delay_s, width_s, height = -rng.uniform(0.14, 0.25), rng.uniform(0.015, 0.03), height / 6
    offsets = np.arange(-int(4 * width_s * rate_hz), int(4 * width_s * rate_hz) + 1)
    at = excerpt.beats[:, None] + int(delay_s * rate_hz) + offsets
    wave = rng.choice([-1, 1]) * height * size * np.exp(-0.5 * (offsets / rate_hz / width_s) ** 2)
    inside = (at >= 0) & (at < len(excerpt.x))
    np.add.at(excerpt.x, at[inside], np.broadcast_to(wave, at.shape)[inside])


def _conduction(excerpt, size, rng):
    """A late, blunted echo widens and notches the complexes, in all of the excerpt or in part."""
    delay = int(rng.uniform(0.02, 0.12) * excerpt.rate_hz)
    blunt = filters.lowpass(
        excerpt.x - np.median(excerpt.x), excerpt.rate_hz, log_uniform(rng, 6, 30)
    )
    echo = rng.choice([-1, 1]) * log_uniform(rng, 0.4, 2) * np.pad(blunt, (delay, 0))[:-delay]
    chosen = np.maximum(rng.random(len(excerpt.beats)) < rng.random(), rng.random() < 0.5)
    excerpt.x += echo * np.interp(np.arange(len(echo)), excerpt.beats + delay, chosen)
    excerpt.beats = excerpt.beats + delay // 3


def _pacing(excerpt, size, rng):
    """A pacemaker's spike before some or all beats."""
    beats = excerpt.beats[rng.random(len(excerpt.beats)) < rng.uniform(0.3, 1.5)]
    jolts = np.zeros(len(excerpt.x))
    jolts[np.clip(beats - int(rng.uniform(0.03, 0.11) * excerpt.rate_hz), 0, len(jolts) - 1)] = 1
    spikes = filters.lowpass(jolts, excerpt.rate_hz, rng.uniform(25, 60))
    excerpt.x += (
        rng.choice([-1, 1]) * log_uniform(rng, 0.7, 4) * size * spikes / (spikes.max() or 1)
    )


def _pause(excerpt, size, rng):
    """Beats drop out, and their P waves may stay as in heart block."""
    x, rate_hz, beats = excerpt.x, excerpt.rate_hz, excerpt.beats
    first = rng.integers(len(beats) - 1)
    last = min(first + int(log_uniform(rng, 1, 20)), len(beats) - 1)
    groups = [(first, last)] if rng.random() < 0.4 else [(k, k + 1) for k in range(first, last)]
    before = int((0.08 if len(groups) > 1 else 0.25) * rate_hz)
    for a, b in groups:
        start, stop = max(beats[a] - before, 0), beats[b] - int(0.22 * rate_hz)
        if stop > start:
            x[start:stop] = np.linspace(x[start], x[stop], stop - start)
    x += log_uniform(rng, 0.004, 0.05) * size * ecg_noise.muscle(rng, len(x), rate_hz)
    excerpt.beats = np.delete(beats, np.arange(first, last))


def _noise(excerpt, size, rng):
    """Noise that leaves the beats readable."""
    n, rate_hz = len(excerpt.x), excerpt.rate_hz
    noise = rng.choice(
        [ecg_noise.muscle, ecg_noise.motion, ecg_noise.gait, ecg_noise.white, ecg_noise.recorded]
    )(rng, n, rate_hz)
    level = np.quantile(ecg_noise.in_qrs_band(noise, rate_hz), 0.99)
    part = _stretch(excerpt, rng, 1, 100)
    excerpt.x[part] += log_uniform(rng, 0.12, 0.85) * size / level * noise[part]
    excerpt.x += log_uniform(rng, 0.05, 3) * size * ecg_noise.wander(rng, n, rate_hz)


def _outage(excerpt, size, rng):
    """Noise that drowns or replaces the ECG."""
    n, rate_hz, part = len(excerpt.x), excerpt.rate_hz, _stretch(excerpt, rng, 2.5, 25)
    noise = ecg_noise.pure_noise(rng, n, rate_hz, ecg_noise.LOUD)
    noise = noise[part] * size / np.quantile(ecg_noise.in_qrs_band(noise, rate_hz), 0.6)
    if rng.random() < 0.5:
        excerpt.x[part] += log_uniform(rng, 0.5, 6) * noise
    else:
        excerpt.x[part] = np.median(excerpt.x) + log_uniform(rng, 0.06, 2) * noise
    excerpt.region[part] = NOISE


def _spike(excerpt, size, rng):
    """An electrode pops, often as the recording starts. Beats under its tail are not judged."""
    rate_hz = excerpt.rate_hz
    at = rng.integers(int(0.5 * rate_hz) if rng.random() < 0.4 else len(excerpt.x))
    since_s = np.arange(len(excerpt.x) - at) / rate_hz
    decay_s = log_uniform(rng, 0.003, 0.3)
    shape = np.exp(-since_s / decay_s) if rng.random() < 0.6 else since_s < decay_s
    excerpt.x[at:] += rng.choice([-1, 1]) * log_uniform(rng, 10, 200) * size * shape
    hidden = np.abs(excerpt.beats - at) < 0.15 * rate_hz
    for beat in excerpt.beats[hidden]:
        excerpt.region[max(beat - int(0.15 * rate_hz), 0) : beat + int(0.15 * rate_hz)] = UNKNOWN


def _gain_step(excerpt, size, rng):
    excerpt.x -= np.median(excerpt.x)
    excerpt.x[_stretch(excerpt, rng, 4, 40)] *= log_uniform(rng, 0.2, 5)


def _gap(excerpt, size, rng):
    excerpt.x[_stretch(excerpt, rng, 0.1, 10)] = np.nan


_FAULTS = (
    (_conduction, 0.15),
    (_pacing, 0.06),
    (_tall_waves, 0.18),
    (_pause, 0.15),
    (_noise, 0.5),
    (_outage, 0.2),
    (_spike, 0.1),
    (_gain_step, 0.06),
    (_gap, 0.06),
)
