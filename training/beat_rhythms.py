"""New rhythms spliced from a training patient's own beats.

The annotated records hold few long or dominant runs of ectopic beats, and few of the innocent
rhythms that mimic them. The labels made here follow from the construction.
"""

from functools import cache

import numpy as np

from cardiokit.core.spans import within
from cardiokit.io import read_annotations
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.signal import filters
from training.ecg_noise import band_noise, log_uniform

BEFORE_S, AFTER_S = 0.3, 0.5  # of a beat's R peak
N_BEATS = 350

# What is spliced in, and its class.
SINUS, ATRIAL, VENTRICULAR, NO_P, BLOCKED_P, BUNDLE_BLOCK, FUSION = range(7)
_CLASSES = np.array(["N", "S", "V", "N", "", "N", "F"])


def sinus_intervals(rng, cycle_s, n, surges=0.1):
    """Intervals that drift, swing with breathing, and jitter."""
    breath = np.sin(np.cumsum(rng.normal(2 * np.pi / rng.uniform(3, 8), 0.3, n)))
    drift = band_noise(rng, n, 1, 0.001, log_uniform(rng, 0.005, 0.05))
    swing = log_uniform(rng, 0.005, 0.13) * min(cycle_s, 1) * breath + rng.uniform(0, 0.08) * drift
    if rng.random() < surges:  # the vagus slows the node at once, and lets go over a few beats
        onsets = (rng.random(n) < rng.uniform(0.04, 0.25)) * rng.uniform(
            0.05, rng.uniform(0.15, 0.45), n
        )
        swing += np.convolve(onsets, rng.uniform(0.2, 0.7) ** np.arange(6))[:n].clip(0, 0.5)
    return cycle_s * np.exp(swing + rng.normal(0, log_uniform(rng, 0.004, 0.025), n))


def ectopic_runs(rng, kind=ATRIAL):
    """Runs of early beats, from single ones to tachycardias, over a normal or a sick sinus node."""
    cycle_s = log_uniform(rng, 0.6, 1.3) if rng.random() < 0.6 else rng.uniform(1.3, 2.4)
    sinus = sinus_intervals(rng, cycle_s, N_BEATS)
    if cycle_s > 1.3:
        sinus *= np.exp(rng.normal(0, rng.uniform(0, 0.2), N_BEATS))
    coupling_s = max(min(cycle_s, 1.3) * rng.uniform(0.4, 0.78 if cycle_s < 1.3 else 0.7), 0.33)
    longest = 40 if kind == ATRIAL and cycle_s < 1.3 else 12
    mean_run, mean_rest = log_uniform(rng, 1, longest), log_uniform(rng, 1, 25 / cycle_s**3)
    if mean_run > 8:
        mean_rest = max(mean_rest, mean_run * rng.uniform(0.1, 2))
    jitter, reset, plan = log_uniform(rng, 0.01, 0.08), rng.uniform(1, 1.3), []
    while len(plan) < N_BEATS:
        for k in range(rng.geometric(1 / max(mean_rest, 1))):
            plan.append((SINUS, sinus[len(plan) % N_BEATS] * (1 if k else reset)))
        cycle = coupling_s * rng.normal(1, jitter)
        plan += [(kind, cycle * rng.normal(1, jitter)) for _ in range(rng.geometric(1 / mean_run))]
    return plan[:N_BEATS]


def tachycardia(rng):
    """Minutes of a fast, regular rhythm that starts and stops abruptly."""
    n = int(log_uniform(rng, 1, 5) * N_BEATS)
    sinus = sinus_intervals(rng, rng.uniform(0.65, 1.1), n)
    fast = rng.uniform(0.3, 0.5) * sinus_intervals(rng, 1, n, surges=0) ** 0.25
    active = (np.arange(n) - rng.integers(n)) % n < rng.uniform(0.1, 0.8) * n
    return list(zip(np.where(active, ATRIAL, SINUS), np.where(active, fast, sinus), strict=True))


def exercise(rng):
    """A sinus tachycardia, which builds up and ebbs over many beats."""
    n = int(log_uniform(rng, 1, 3) * N_BEATS)
    effort = filters.moving_mean(np.cumsum(rng.random(n) < 3 / n) % 2, rng.integers(40, 200))
    intervals_s = sinus_intervals(rng, 1, n, surges=0) ** (1 - 0.8 * effort)
    intervals_s *= np.interp(effort, [0, 1], [rng.uniform(0.7, 1.1), rng.uniform(0.38, 0.6)])
    return [(SINUS, interval_s) for interval_s in intervals_s]


def coupled_beats(rng, kind=ATRIAL):
    """Bigeminy or trigeminy that comes and goes."""
    cycle_s = log_uniform(rng, 0.6, 1.3)
    coupling, period = rng.uniform(0.5, 0.9), rng.choice([2, 2, 3])
    active = np.cumsum(rng.random(N_BEATS) < rng.choice([0, 0.02, 0.1])) % 2 == 0
    early = active & (np.arange(N_BEATS) % period == 0)
    pause = 2 - coupling if kind == VENTRICULAR else rng.uniform(1, 1.2)
    stretch = np.where(
        early, coupling * rng.normal(1, 0.02, N_BEATS), np.where(np.roll(early, 1), pause, 1)
    )
    intervals_s = stretch * sinus_intervals(rng, cycle_s, N_BEATS)
    return list(zip(np.where(early, kind, SINUS), intervals_s, strict=True))


def ventricular_runs(rng):
    """Runs, bigeminy, or a ventricular rhythm no faster than the sinus one."""
    if rng.random() < 0.75:
        return rng.choice([ectopic_runs, ectopic_runs, coupled_beats])(rng, VENTRICULAR)
    active = np.cumsum(rng.random(N_BEATS) < 0.03) % 2 == 1
    intervals_s = sinus_intervals(rng, rng.uniform(0.7, 1.1), N_BEATS)
    intervals_s[active] *= rng.uniform(0.75, 1.4)
    return list(zip(np.where(active, VENTRICULAR, SINUS), intervals_s, strict=True))


def fusions(rng):
    """Late ventricular beats that meet the sinus beat, among earlier ones that do not."""
    kinds = rng.choice([SINUS, FUSION, VENTRICULAR], N_BEATS, p=rng.dirichlet([16, 2, 2]))
    kinds[np.roll(kinds, 1) != SINUS] = SINUS
    early = np.select([kinds == FUSION, kinds == VENTRICULAR], [0.06, 0.25]) * rng.uniform(0.4, 1.4)
    intervals_s = sinus_intervals(rng, rng.uniform(0.55, 1.1), N_BEATS)
    return list(zip(kinds, intervals_s * (1 - early + np.roll(early, 1)), strict=True))


def dropped_beats(rng):
    """Second-degree block, or sinus pauses that may end in a junctional escape."""
    sinus, plan = sinus_intervals(rng, rng.uniform(0.6, 1.1), N_BEATS), []
    if rng.random() < 0.6:
        enter, leave, blocking = log_uniform(rng, 0.01, 0.3), log_uniform(rng, 0.03, 1), False
        for interval_s in sinus:
            blocking = rng.random() > leave if blocking else rng.random() < enter
            plan += [(BLOCKED_P, interval_s)] * blocking + [(SINUS, interval_s)]
        return plan
    chance, escapes = log_uniform(rng, 0.005, 0.05), rng.random()
    for interval_s in sinus:
        if rng.random() < chance:
            plan.append(
                (NO_P if rng.random() < escapes else SINUS, interval_s * rng.uniform(1.3, 3))
            )
        plan.append((SINUS, interval_s))
    return plan


def fibrillation(rng):
    """Irregular beats without P waves, throughout or after sinus rhythm."""
    cycle_s, n_sinus = log_uniform(rng, 0.36, 1.1), rng.choice([0, rng.integers(N_BEATS - 50)])
    irregular = cycle_s * (0.45 + 0.55 * rng.lognormal(0, rng.uniform(0.2, 0.5), N_BEATS - n_sinus))
    plan = [(SINUS, s) for s in sinus_intervals(rng, rng.uniform(0.7, 1.1), N_BEATS)[:n_sinus]]
    return (plan + [(NO_P, max(s, 0.26)) for s in irregular])[:: rng.choice([-1, 1])]


def sinus_rhythm(rng):
    """Sinus arrhythmia, perhaps with a bundle branch block that comes and goes."""
    sinus = sinus_intervals(rng, log_uniform(rng, 0.45, 1.3), N_BEATS, surges=0.7)
    blocked = np.cumsum(rng.random(N_BEATS) < rng.choice([0, 0.01, 0.04])) % 2
    return list(zip(np.where(blocked, BUNDLE_BLOCK, SINUS), sinus, strict=True))


@cache
def _holter_stretches():
    """Plans from the labelled intervals of ltafdb, mostly around atrial ectopy, and of nsrdb."""
    rng, plans = np.random.default_rng(0), {"ltafdb": [], "nsrdb": []}
    for name, stretches in plans.items():
        for path in sorted(dataset_folder(name).glob("*.atr")):
            marks = read_annotations(path)
            (spans, rhythms), classes = marks.rhythms(), marks.beat_classes
            in_af = within(marks.beat_samples, spans[rhythms == "AFIB"])
            kinds = np.select([classes == "V", in_af, classes == "S"], [VENTRICULAR, NO_P, ATRIAL])
            intervals_s = np.diff(marks.beat_time_s, prepend=0)
            atrial = np.flatnonzero(kinds == ATRIAL)
            middles = rng.choice(atrial, 24) if len(atrial) > 200 else []
            for middle in [*middles, *rng.integers(len(kinds), size=8 if name == "ltafdb" else 40)]:
                part = slice(max(middle - N_BEATS // 2, 1), middle + N_BEATS // 2)
                if 0.25 < intervals_s[part].min() <= intervals_s[part].max() < 3:
                    stretches.append((kinds[part], intervals_s[part]))
    return plans


def holter_rhythm(rng):
    """A patient's own timing of atrial ectopy and fibrillation."""
    stretches = _holter_stretches()["ltafdb"]
    return list(zip(*stretches[rng.integers(len(stretches))], strict=True))


def healthy_rhythm(rng):
    """A healthy person's intervals, with swings as wide as a child's or deep breathing's."""
    stretches = _holter_stretches()["nsrdb"]
    kinds, intervals_s = stretches[rng.integers(len(stretches))]
    usual_s = filters.moving_median(intervals_s, 61)
    widened_s = usual_s * (intervals_s / usual_s) ** rng.uniform(1, 1.8)
    return list(zip(kinds, widened_s.clip(0.35), strict=True))


def _any_rhythm(rng, ventricular):
    rhythms = [ectopic_runs, holter_rhythm] * 5 + [sinus_rhythm, healthy_rhythm, dropped_beats] * 2
    rhythms += [coupled_beats, fibrillation] + ([ventricular_runs] * 4 + [fusions]) * ventricular
    return rng.choice([tachycardia, exercise] if rng.random() < 0.08 else rhythms)(rng)


def spliced(leads, rng, plan=None):
    """A record's leads with a new rhythm, and each beat's kind; None if it lacks the beats for it.

    `plan` lists each beat's kind and the seconds before it; by default one is drawn.
    """
    lead = leads[0]
    rate_hz, samples, classes = lead.rate_hz, lead.samples[1:-1], lead.classes[1:-1]
    before_s, after_s = (
        np.diff(lead.samples)[side] / rate_hz for side in (slice(-1), slice(1, None))
    )
    steady = (np.minimum(before_s, after_s) > 0.68) & (np.abs(np.log(before_s / after_s)) < 0.08)
    sinus, ectopic = samples[steady & (classes == "N")], samples[(after_s > 0.7) & (classes == "V")]
    if len(sinus) < max(200, 0.5 * np.sum(np.minimum(before_s, after_s) > 0.68)):
        return None
    plan = plan or _any_rhythm(rng, len(ectopic) > 15)
    kinds, intervals_s = map(np.array, zip(*plan, strict=True))
    if not len(ectopic) and (kinds == VENTRICULAR).any():
        return None
    sources = sinus[(rng.integers(len(sinus)) + np.arange(len(kinds))) % len(sinus)]
    others = rng.choice(ectopic if len(ectopic) else sinus, len(kinds))
    made = [_assembled(lead, kinds, intervals_s, sources, others, rng) for lead in leads]
    return made, kinds[kinds != BLOCKED_P]


def _assembled(lead, kinds, intervals_s, sources, others, rng):
    """One lead from the sinus beats at `sources` and, where needed, the ventricular `others`."""
    x, rate_hz = filters.highpass(lead.x, lead.rate_hz, 0.5), lead.rate_hz
    offsets = np.arange(-int(BEFORE_S * rate_hz), int(AFTER_S * rate_hz))
    beats = x[np.clip(sources[:, None] + offsets, 0, len(x) - 1)]
    if (wide := np.isin(kinds, [VENTRICULAR, FUSION])).any():
        theirs = x[np.clip(others[wide, None] + offsets, 0, len(x) - 1)]
        after_p = np.interp(offsets / rate_hz, [-0.1, -0.06], [0, 1])
        fused = rng.uniform(0.25, 0.55, (wide.sum(), 1)) * after_p
        beats[wide] += np.where(kinds[wide, None] == FUSION, fused, 1) * (theirs - beats[wide])
    beats = _reshaped(beats, kinds, intervals_s, offsets / rate_hz, rng)

    at = np.rint((1 + np.cumsum(intervals_s)) * rate_hz).astype(int)
    x = np.bincount((at[:, None] + offsets).ravel(), beats.ravel(), at[-1] + int(rate_hz))
    hiss = np.median(np.abs(np.diff(beats[:, : int(0.08 * rate_hz)])))
    x += 0.5 * hiss * rng.standard_normal(len(x))
    if np.mean(kinds == NO_P) > 0.1:
        waves = band_noise(rng, len(x), rate_hz, 4, 8) * np.interp(
            np.arange(len(x)), at, kinds == NO_P
        )
        x += log_uniform(rng, 0.003, 0.04) * np.ptp(beats.mean(axis=0)) * waves
    real = kinds != BLOCKED_P
    return lead._replace(
        x=x, samples=at[real], classes=_CLASSES[kinds[real]], flutter=lead.flutter[:0]
    )


def _reshaped(beats, kinds, intervals_s, time_s, rng):
    """Beats that start and end at zero, with the P wave or complex that their kind calls for."""

    def ramp(start_s, stop_s):
        return np.interp(time_s, [start_s, stop_s], [0, 1])

    first, last = beats[:, time_s < -0.27].mean(axis=1), beats[:, time_s > 0.46].mean(axis=1)
    beats = beats - first[:, None] - (last - first)[:, None] * ramp(-0.285, 0.48)
    beats *= ramp(-0.3, -0.27) * (1 - ramp(0.44, 0.5))
    beats[kinds == VENTRICULAR] *= ramp(-0.16, -0.1)
    template = beats[kinds != VENTRICULAR].mean(axis=0)
    p_wave = template * (1 - ramp(-0.09, -0.06))
    # The sinus P wave itself flattens somewhat as the node slows.
    slowing = np.log(intervals_s / np.median(intervals_s)).clip(-0.25, 0.25)
    beats[kinds == SINUS] -= rng.uniform(0, 1.5) * slowing[kinds == SINUS, None] * p_wave
    beats[kinds == NO_P] -= p_wave
    beats[kinds == BLOCKED_P] *= 1 - ramp(-0.09, -0.06)

    foci = []
    for _ in range(rng.choice([1, 1, 2, 3])):
        phase = (time_s + rng.uniform(0.1, 0.21)) / rng.uniform(0.016, 0.03)
        bump = np.exp(-0.5 * phase**2) * np.cos(0.7 * phase + rng.uniform(0, 2 * np.pi))
        foci.append(rng.uniform(0.2, 1.2) * np.ptp(p_wave) * bump - rng.uniform(0.4, 1) * p_wave)
    beats[kinds == ATRIAL] += rng.choice(foci, np.sum(kinds == ATRIAL))

    # A block leaves the start of the complex as it was, and adds a late, slow wave.
    late = np.exp(-0.5 * ((time_s - rng.uniform(0.03, 0.07)) / rng.uniform(0.015, 0.03)) ** 2)
    late -= 0.25 * np.exp(-0.5 * ((time_s - 0.27) / 0.06) ** 2)
    beats[kinds == BUNDLE_BLOCK] *= 1 - rng.uniform(0, 0.6) * ramp(-0.06, -0.03)
    beats[kinds == BUNDLE_BLOCK] += (
        rng.choice([-1, 1]) * rng.uniform(0.2, 0.7) * np.ptp(template) * late
    )
    return beats
