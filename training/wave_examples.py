"""Beats for the wave network to learn from, and the ways in which they are varied.

LUDB and the QT Database give boundaries. PTB-XL gives only whether there are P waves, by the
rhythm of the whole record. Its beats are model-labelled: a first network marks their boundaries.
"""

from typing import NamedTuple

import numpy as np

from cardiokit.core import waves
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.delineation.groups import group_beats
from cardiokit.signal.delineation.network import CENTRE, COMPLEX, LENGTH, mark_beats
from cardiokit.signal.filters import highpass, resample
from cardiokit.signal.templates import cut_beats
from training import ecg_noise, labelled_ecg
from training.wave_references import marks_of

FINE, SPAN = 2, 104  # examples are stored this much finer, and so many samples to either side
_KNOTS = np.array([-SPAN, -24, -7, 8, 20, SPAN])  # of the time warp, in samples from the R peak
_STRETCH = np.array([0.15, 0.22, 0.12, 0.25, 0.15])  # SD of the log of each part's change
_ONSETS = np.isin(np.arange(len(waves.BOUNDARIES)), [waves.P_ONSET, waves.QRS_ONSET])
_WITHOUT_P, _WITH_P = {"AFIB", "AFLT"}, {"SR", "SBRAD", "STACH", "SARRH"}
_UNUSUAL = {"1AVB", "STACH", "CLBBB", "CRBBB", "IVCD", "LNGQT"}
_HALVES, _AGREEMENT = ([0, 1, 6, 7, 9, 11], [2, 3, 4, 5, 8, 10]), np.array([2.5, 2.5, 2, 2, 4])
_GRAFTED = 0.4  # of the beats get another's P wave, and as many another's T wave


class Examples(NamedTuple):
    """Single beats and means of beats. Boundaries count samples from the centre; NaN is unknown."""

    beats: np.ndarray  # (n, leads, 2 * FINE * SPAN)
    boundaries: np.ndarray  # (n, leads, 5)
    has_p: np.ndarray  # (n, leads)
    weight: np.ndarray
    fold: np.ndarray


def joined(parts):
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _grouped(x, rate_hz, voters):
    """The beats of a record in groups, as `delineate` has them, and each beat's stored waveform."""
    traces = [Cleaned(lead, rate_hz).monitor for lead in x]
    at = labelled_ecg.found_beats(x[voters], rate_hz) * MONITOR_HZ / rate_hz
    if len(at) < 3:
        return np.empty(0, int), at, None
    groups = group_beats([traces[k] for k in voters], at, np.ones((len(voters), len(at)), bool))
    fine = [resample(t / (t.std() + 1e-9), 1, FINE, 0.7) for t in traces]
    starts = FINE * (groups.centres - SPAN)
    rows = np.stack([cut_beats(trace, starts, 2 * FINE * SPAN) for trace in fine], axis=1)
    return groups.group, groups.centres, rows.astype(np.float16)


def _known_mean(values):
    n_known = np.isfinite(values).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(n_known, n_known, np.nan)


def marked_examples(record, rng):
    """Each marked beat of a record, and its mean with some of its like."""
    voters = [1, 7, 10] if len(record.x) > 2 else [0, 1]
    group, centres, rows = _grouped(record.x, record.rate_hz, voters)
    marks = np.stack([marks_of(centres / MONITOR_HZ, each) for each in record.marks_s], axis=1)
    marks = marks * MONITOR_HZ - centres[:, None, None]
    marked = np.isfinite(marks[..., waves.QRS_ONSET])
    # In LUDB the marks begin with a complex, so nothing is known of its P wave.
    told = marked & (marked.cumsum(axis=0) > 1)
    has_p = np.where(told, np.isfinite(marks[..., waves.P_ONSET]), np.nan)
    examples = []
    for k in np.flatnonzero(marked.any(axis=1)):
        like = np.flatnonzero(group == group[k])
        usual = _known_mean(marks[like])
        examples.append((rows[k], (marks[k] + usual) / 2, has_p[k]))
        for most in (4, 30):
            some = rng.permutation(like)[:most]
            examples.append((rows[some].mean(axis=0), usual, _known_mean(has_p[like])))
    n = len(examples)
    return Examples(
        *map(np.array, zip(*examples, strict=True)), np.full(n, 1 / n), np.full(n, record.fold)
    )


def rhythm_examples(row, rng):
    """One group's mean from a PTB-XL record that surely has P waves, or surely none."""
    without = bool(row["codes"] & _WITHOUT_P)
    group, _, rows = _grouped(*labelled_ecg.read_signals(row["path"]), [0, 7, 10])
    if not len(group):
        return None
    chosen = [np.bincount(group).argmax(), rng.choice(group[1:])]
    beats = np.array([rows[group == k].mean(axis=0) for k in chosen])
    unknown = np.full((*beats.shape[:2], len(waves.BOUNDARIES)), np.nan)
    return Examples(
        beats, unknown, np.full(beats.shape[:2], 1.0 - without), np.ones(2), np.full(2, -1)
    )


def rhythm_rows(n_each, rng):
    """PTB-XL records of folds 1 to 8: without P waves, with them, and with them but unusual."""
    table = [r for r in labelled_ecg.ptbxl_table(range(1, 9)) if not r["codes"] & {"PACE", "3AVB"}]
    without = [row for row in table if row["codes"] & _WITHOUT_P]
    sinus = [
        r for r in table if r["codes"] & _WITH_P and not (r["ectopic"] or r["codes"] & _WITHOUT_P)
    ]
    rare = [row for row in sinus if row["codes"] & _UNUSUAL]
    shares = (without, n_each), (sinus, n_each // 2), (rare, n_each)
    return [rows[k] for rows, n in shares for k in rng.permutation(len(rows))[:n]]


def model_labelled(examples, network):
    """Twelve-lead examples with the boundaries on which two sets of six leads agree.

    Each lead's own answer is kept within a sample of the median over the leads.
    """
    window = slice(FINE * (SPAN - CENTRE), FINE * (SPAN - CENTRE + LENGTH), FINE)
    beats = examples.beats[..., window].astype(np.float32).swapaxes(0, 1)

    def marked(leads):
        present = np.ones((len(leads), beats.shape[1]), bool)
        return mark_beats(beats[leads], present, [network]).positions - CENTRE

    doubtful = np.abs(np.subtract(*map(marked, _HALVES))) > _AGREEMENT
    doubtful[examples.has_p[:, 0] == 0, waves.P_WAVE] = True
    each = np.stack([marked([lead]) for lead in range(len(beats))], axis=1)
    median = np.median(each, axis=1, keepdims=True)
    boundaries = np.where(doubtful[:, None], np.nan, median + (each - median).clip(-1, 1))
    return examples._replace(boundaries=boundaries)


def noise_bank(rng, n_samples=3000, n_kinds=150):
    """Artefacts in the monitor band, end to end, each with unit spread."""
    kinds = (
        ecg_noise.white,
        ecg_noise.muscle,
        ecg_noise.motion,
        ecg_noise.recorded,
        ecg_noise.wander,
    )
    noises = [
        highpass(kinds[k % len(kinds)](rng, n_samples, MONITOR_HZ), MONITOR_HZ, 0.8)
        for k in range(n_kinds)
    ]
    return np.concatenate([noise / noise.std() for noise in noises]).astype(np.float32)


def varied(examples, chosen, n_leads, noises, rng):
    """(n, leads, LENGTH) beats as other hearts and devices might give them, with their labels."""
    n = len(chosen)
    leads = rng.random((n, examples.beats.shape[1])).argsort(axis=1)
    own = chosen[:, None], leads[:, :n_leads]
    beats = examples.beats[own].astype(np.float32)
    other = examples.beats[chosen[:, None], leads[:, ::-1][:, :n_leads]].astype(np.float32)
    beats += other * (rng.normal(0, 0.25, (n, n_leads, 1)) * (rng.random((n, 1, 1)) < 0.4))
    boundaries = _across_leads(examples.boundaries[own])
    beats, boundaries = _warped(beats, boundaries, rng)
    beats /= np.ptp(beats[..., COMPLEX], axis=2, keepdims=True) + 1e-6
    has_p = np.fmax.reduce(examples.has_p[own], axis=1)
    takers, givers = _graft(beats, boundaries, waves.QRS_ONSET, rng)
    has_p[takers] = has_p[givers]
    _graft(beats, boundaries, waves.QRS_END, rng)

    at = np.arange(LENGTH) - CENTRE
    before, after = 1 / (1 + np.exp((at + 8) / 1.5)), 1 / (1 + np.exp((14 - at) / 3))
    level = beats[..., COMPLEX.start + 2 : COMPLEX.start + 5].mean(axis=2, keepdims=True)
    gains = rng.normal(0, 0.3, (2, n, n_leads, 1))
    beats = (beats - level) * np.exp(gains[0] * before + gains[1] * after)
    beats[..., 1:-1] += rng.uniform(-0.1, 0.2, (n, 1, 1)) * np.diff(beats, 2)
    return with_noise(beats, noises, rng), boundaries, has_p


def with_noise(x, noises, rng):
    """(n, leads, samples) with more or less noise in each lead, and of either polarity."""
    each, length = (*x.shape[:2], 1), x.shape[2]
    loudness = np.exp(rng.normal(-4.8, 1.2, each)) * np.ptp(x, axis=2, keepdims=True)
    x += loudness * noises[rng.integers(len(noises) - length, size=each) + np.arange(length)]
    return (x * rng.choice([-1, 1], each)).astype(np.float32)


def _across_leads(boundaries):
    """The earliest onsets and latest ends; among many leads, the next to those."""
    signs = np.where(_ONSETS, 1, -1)
    ordered = np.sort(boundaries * signs, axis=1)
    return ordered[:, int(boundaries.shape[1] > 3)] * signs


def _warped(beats, boundaries, rng):
    """Each part of a beat is stretched by its own factor, and the R peak moves a little."""
    n = len(beats)
    logs = rng.normal(0, _STRETCH, (n, len(_STRETCH))) + rng.normal(0, 0.08, (n, 1))
    knots = np.pad(
        (np.diff(_KNOTS) * np.exp(logs * rng.uniform(0.3, 1.1, (n, 1)))).cumsum(axis=1),
        [(0, 0), (1, 0)],
    )
    knots += CENTRE - knots[:, 2:4].mean(axis=1, keepdims=True) + rng.normal(0.5, 1.6, (n, 1))
    source = np.array([np.interp(np.arange(LENGTH), each, _KNOTS) for each in knots])
    boundaries = np.array(
        [np.interp(b, _KNOTS, each) for b, each in zip(boundaries, knots, strict=True)]
    )
    source = (FINE * (source + SPAN)).clip(0, beats.shape[2] - 1.001)[:, None]
    left, right = (np.take_along_axis(beats, source.astype(int) + k, 2) for k in (0, 1))
    inside = (boundaries > 0) & (boundaries < LENGTH - 1)
    return left + (right - left) * (source % 1), np.where(inside, boundaries, np.nan)


def _graft(beats, boundaries, seam, rng):
    """Give some beats another's signal before the QRS onset, or after the QRS end. Returns both."""
    known = np.flatnonzero(np.isfinite(boundaries[:, seam]))
    takers, givers = (rng.permutation(known)[: int(_GRAFTED * len(known))] for _ in range(2))
    side, moved = (-1, waves.P_WAVE) if seam == waves.QRS_ONSET else (1, slice(waves.T_END, None))
    shift = np.rint(boundaries[takers, seam] - boundaries[givers, seam]).astype(int)[:, None]
    beyond = side * (np.arange(LENGTH) - boundaries[takers, seam, None, None])
    source = (np.arange(LENGTH) - shift).clip(0, LENGTH - 1)[:, None]
    given = np.take_along_axis(beats[givers], source, 2)
    near = np.exp(-0.5 * (beyond - 2) ** 2)
    step = ((beats[takers] - given) * near).sum(2, keepdims=True) / near.sum(2, keepdims=True)
    given += step * np.exp(-np.abs(beyond) / (30 if side < 0 else 15))
    beats[takers] += (given - beats[takers]) * ((beyond - 0.5) / 2).clip(0, 1)
    taken = boundaries[givers, moved] + shift
    boundaries[takers, moved] = np.where((taken > 0) & (taken < LENGTH - 1), taken, np.nan)
    return takers, givers
