"""Strips for the P-wave network: real ones without block, and rhythms built from real waves.

All are model-labelled: the wave network says where each P wave lies.
"""

from typing import NamedTuple

import numpy as np

from cardiokit.core import waves
from cardiokit.signal import delineate
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.delineation.groups import usual_height
from cardiokit.signal.delineation.network import FOLD
from cardiokit.signal.filters import highpass
from training import labelled_ecg
from training.ecg_variants import cinc2017_labels, records_of

LENGTH, N_LEADS = 880, 3  # samples of the monitor band
_STEPS = FOLD * np.arange(LENGTH // FOLD) + (FOLD - 1) / 2
_LONGEST_PR = 42  # from the middle of a P wave to an R peak
_UNSURE = {"2AVB", "3AVB", "PACE", "AFLT", "SVTAC", "PSVT"}


class Heart(NamedTuple):
    """One person's waves in each lead, with complexes near 1 in height."""

    p_wave: np.ndarray
    beat: np.ndarray  # from the QRS onset to the next P wave
    qt: int
    pr: float  # from the middle of the P wave


class Strips(NamedTuple):
    x: np.ndarray  # (n, N_LEADS, LENGTH)
    labels: np.ndarray  # (n, steps, 2); NaN is unknown


def real_paths(rng, n_each):
    """Records without block, and whether each is in sinus rhythm. No strip has an odd number."""
    table = [row for row in labelled_ecg.ptbxl_table(range(1, 9)) if not row["codes"] & _UNSURE]
    for codes in ({"SBRAD"}, {"NORM"}, {"SR"}, {"SARRH", "1AVB"}, {"AFIB", "PVC", "LNGQT"}):
        rows = [row for row in table if row["codes"] & codes and "PAC" not in row["codes"]]
        for row in (rows[k] for k in rng.permutation(len(rows))[:n_each]):
            yield row["path"], not (row["ectopic"] or "AFIB" in row["codes"])
    labels = cinc2017_labels()
    strips = [
        p for p in records_of("cinc2017") if labels[p.name] == "N" and int(p.name[1:]) % 2 == 0
    ]
    yield from ((strips[k], True) for k in rng.permutation(len(strips))[:n_each])


def read_real(path, sinus, rng):
    """A real strip with its labels, and its `Heart` if all its P waves are clear."""
    x, rate_hz = labelled_ecg.read_signals(path)
    x = x[rng.permutation(len(x))[:6] if len(x) > 1 else [0]][:, -round(20 * rate_hz) :]
    found = np.array(delineate(x, rate_hz)) * MONITOR_HZ
    traces = [Cleaned(lead, rate_hz).monitor for lead in x]
    if found.shape[1] < 4 or len(traces[0]) < LENGTH + 100:
        return None, None
    traces = np.array([trace / usual_height(trace, found[0]) for trace in traces])
    marks = found[1:, 1:-1]
    clear = sinus and np.isfinite(marks).all()
    labels = _labels(found[1:][waves.P_WAVE].mean(axis=0) - 60, np.empty(0))
    labels[:, 0] = labels[:, 0] if clear else np.nan
    strip = np.resize(traces[:, 60 : 60 + LENGTH], (N_LEADS, LENGTH)), labels
    return strip, _heart(traces, marks) if clear else None


def _heart(traces, marks):
    onsets = np.rint(marks[waves.QRS_ONSET]).astype(int)
    p_onset, p_end, _, _, t_end = np.rint(np.median(marks - onsets, axis=1)).astype(int)
    length = min(int(np.diff(onsets).min()) + p_onset, t_end + 40)
    if length < t_end:
        return None
    mean = traces.take(onsets[:, None] + np.arange(p_onset - 1, length), 1, mode="clip").mean(
        axis=1
    )
    p_wave, beat = _levelled(mean[:, : p_end - p_onset + 3]), _levelled(mean[:, -p_onset:])
    return Heart(p_wave, beat, t_end, -(p_onset + p_end) / 2)


def _levelled(rows):
    return rows - np.linspace(rows[:, 0], rows[:, -1], rows.shape[1]).T


def built(hearts, rng):
    """A strip of sinus rhythm, second-degree block or complete block, with its labels."""
    atria, ventricles = (hearts[k] for k in rng.integers(len(hearts), size=2))
    ventricles = atria if rng.random() < 0.6 else ventricles
    p_at, beats_at = _rhythm(atria.pr, ventricles.qt, rng)
    leads = rng.permutation(6)[:N_LEADS]
    beat = ventricles.beat.take(leads, 0, mode="wrap")
    if rng.random() < 0.5:  # a U wave
        beat = np.pad(beat, [(0, 0), (0, 30)])
        since = np.arange(beat.shape[1]) - ventricles.qt - rng.uniform(4, 12)
        width = np.where(since < 0, rng.uniform(3, 5), rng.uniform(4, 8))
        beat += rng.normal(0, 0.05, (N_LEADS, 1)) * np.exp(-0.5 * (since / width) ** 2)
    x, p_wave = np.zeros((N_LEADS, LENGTH)), atria.p_wave.take(leads, 0, mode="wrap")
    p_wave = p_wave * np.exp(rng.normal(0.1, 0.3))
    _add(x, p_wave, p_at - (p_wave.shape[1] - 1) / 2, 1.0, rng)
    _add(x, beat, beats_at, rng.uniform(0.95, 1.3), rng)
    lead_in = np.subtract.outer(beats_at + 4, p_at)
    lone = ~((lead_in > -10) & (lead_in < _LONGEST_PR)).any(axis=0)
    return np.array([highpass(lead, MONITOR_HZ, 0.8) for lead in x]), _labels(p_at, p_at[lone])


def _rhythm(pr, qt, rng):
    """The middles of the P waves and the onsets of the complexes, from before the strip's start."""
    kind = rng.choice(["sinus", "fixed", "wenckebach", "complete"], p=[0.35, 0.25, 0.15, 0.25])
    period = rng.uniform(qt + 40, 190) if kind == "sinus" else rng.uniform(48, 115)
    count = np.arange(int(1.3 * (LENGTH + 400) / period))
    swing = rng.uniform(0, 0.08) * np.sin(count * rng.uniform(0.7, 2) + rng.uniform(0, 7))
    p_at = (period * (1 + swing + rng.normal(0, 0.02, len(count)))).cumsum() - rng.uniform(200, 400)
    if kind == "complete":
        return p_at, np.arange(-rng.uniform(0, 200), LENGTH, rng.uniform(110, 230))
    cycle = rng.integers(3, 7)
    place = (count + rng.integers(cycle)) % cycle
    delay = pr + rng.exponential(3) + (kind == "wenckebach") * rng.uniform(3, 9) * np.sqrt(place)
    conducted = (place < cycle - 1) | (kind == "sinus")
    if kind == "fixed" and rng.random() < 0.7:
        conducted = count % rng.choice([2, 2, 2, 3]) == 0
    return p_at, (p_at + np.minimum(delay, _LONGEST_PR - 6))[conducted]


def _add(x, wave, starts, stretch, rng):
    for start in starts:
        at = np.arange(max(int(start), 0), min(int(start + stretch * wave.shape[1]) + 1, LENGTH))
        for lead, row in zip(x, wave * rng.normal(1, 0.06), strict=True):
            lead[at] += np.interp((at - start) / stretch, np.arange(len(row)), row, 0, 0)


def _labels(*sets):
    """For each set of positions, a bump at the steps near them."""
    distances = [
        np.abs(np.subtract.outer(_STEPS, at[np.isfinite(at)])).min(1, initial=99) for at in sets
    ]
    return np.clip(1.75 - np.transpose(distances) / FOLD, 0, 1)


def stacked(strips):
    return Strips(*(np.array(each, np.float32) for each in zip(*strips, strict=True)))
