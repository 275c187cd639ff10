"""Ten-second excerpts of one or two leads for the rhythm network, with a label for each step.

A label is a set of rhythms, as bits. A true alarm of cinc2015 says only that its ten seconds hold
the rhythm somewhere; those steps are marked `SOMEWHERE`.
"""

import csv
from typing import NamedTuple

import numpy as np

from cardiokit.analysis import rhythm_network as net
from cardiokit.core.spans import spans_of, within
from cardiokit.io import read_annotations
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.qrs.detector import read_lead
from cardiokit.signal.qrs.fusion import fuse
from training import labelled_ecg
from training.ecg_noise import log_uniform, pure_noise
from training.ecg_stress import artefact, tremor
from training.ecg_variants import cinc2017_labels, records_of
from training.labelled_ecg import read_signals
from training.lookalikes import KINDS, lookalike

OTHER, VT, VF, SOMEWHERE = 1 << np.arange(net.N_RHYTHMS + 1)
ANY = OTHER | VT | VF
HZ, LENGTH = 100, 32 * net.STEP
ALARM_S = 300
# Model-labelled: cu20's episode is never closed, but from here on it plots as wide beats at about
# 55 a minute. That time is left out of training, and still scored as fibrillation.
DOUBTFUL_FROM_S = {"cu20": 295}
_VFDB = {"VT": VT, "VFL": VT | VF, "VF": VF, "VFIB": VF, "HGEA": OTHER | VT, "VER": OTHER | VT}


class Track(NamedTuple):
    """Leads in the monitor band, a label for each sample, and where excerpts are centred."""

    key: str
    ecg: np.ndarray
    labels: np.ndarray
    middles: np.ndarray


def alarms():
    """(path, kind of alarm, whether it was true) for each record of cinc2015."""
    folder = dataset_folder("cinc2015")
    with (folder / "alarms.csv").open(encoding="utf-8") as file:
        return [(folder / r["record"], r["alarm"], r["true"] == "1") for r in csv.DictReader(file)]


def _monitor(x, rate_hz):
    return np.array([Cleaned(lead, rate_hz).monitor for lead in x], np.float32)


def _blank(path):
    ecg = _monitor(*read_signals(path))
    return f"{path.parent.name}/{path.name}", ecg, np.full(ecg.shape[1], OTHER, np.uint8)


def _by_label(key, ecg, labels):
    """A track for each label in a record, so that a long episode counts little more than a short.

    Each comes with whether it may be an ordinary rhythm.
    """
    changes = np.flatnonzero(np.diff(labels))
    for label in set(np.unique(labels)) - {ANY}:
        yield bool(label & OTHER), Track(key, ecg, labels, np.flatnonzero(labels == label)[::25])
    if len(changes := changes[(labels[changes] == OTHER) != (labels[changes + 1] == OTHER)]):
        yield False, Track(key, ecg, labels, changes)


def _marked(path):
    (key, ecg, labels), marks = _blank(path), read_annotations(path.with_suffix(".atr"))
    scale, dataset = HZ / marks.rate_hz, path.parent.name
    spans, names = marks.rhythms(round(len(labels) / scale))
    if dataset in ("vfdb", "cudb"):
        for (start, stop), name in zip((spans * scale).astype(int), names, strict=True):
            labels[start:stop] = _VFDB.get(name, OTHER)
    at = (marks.beat_samples * scale).astype(int)
    if dataset == "cudb":  # its tachycardias are not marked
        for start, stop in np.column_stack([at[:-4], at[4:]])[at[4:] - at[:-4] < 2.3 * HZ]:
            labels[start:stop] |= np.uint8(VT)
    if dataset == "vfdb":  # some of its tachycardias show no separate beats, which is flutter
        unusable = fuse([read_lead(Cleaned(lead, HZ)) for lead in ecg]).unusable
        labels[within(np.arange(len(labels)), unusable) & (labels == VT)] = VT | VF
    for first, after in spans_of(marks.beat_classes == "V") if len(at) else ():
        if (n := after - first) >= 3:
            fast = (at[after - 1] - at[first]) / (n - 1) < 0.57 * HZ
            labels[max(at[first] - 15, 0) : at[after - 1] + 25] = VT if fast else OTHER | VT
    for start, stop in (marks.flutter_spans(round(len(labels) / scale)) * scale).astype(int):
        if dataset == "cudb":  # a tachycardia before the onset is not marked
            labels[max(start - 20 * HZ, 0) : start] |= np.uint8(VT)
        labels[start:stop] = VF if dataset == "cudb" else VT | VF
    labels[DOUBTFUL_FROM_S.get(path.name, 10**6) * HZ :] = ANY
    tracks = list(_by_label(key, ecg, labels))
    if dataset in ("mitdb", "svdb"):
        hurried = at[3:][at[3:] - at[:-3] < 1.75 * HZ]
        tracks += [(True, Track(key, ecg, labels, hurried))] * 2 * (len(hurried) > 5)
    return [(f"{dataset} {'other' if plain else 'event'}", track) for plain, track in tracks]


def _alarm(path, kind, true):
    key, ecg, labels = _blank(path)
    last = slice((ALARM_S - 10) * HZ, ALARM_S * HZ)
    near = Track(key, ecg, labels, np.arange(-6 * HZ, -4 * HZ) + ALARM_S * HZ)
    if true and kind.startswith("Ventricular"):
        labels[:], labels[last] = ANY, ANY | SOMEWHERE
        return [("true alarm", near)]
    labels[ALARM_S * HZ :] = ANY
    if hard := kind.startswith("Ventricular"):  # a false alarm of fibrillation is often tachycardia
        labels[: None if "Fib" in kind else last.start] |= np.uint8(VT)
    earlier = Track(key, ecg, labels, np.arange(5, ALARM_S - 5) * HZ)
    return [
        ("false alarm" if hard else "intensive care", near),
        *[("intensive care", earlier)] * (not hard),
    ]


def _repeated(record, ecg, beat, rng):
    """A strip in which one of its beats repeats, mostly fast, for some seconds or throughout."""
    ecg, labels = ecg.copy(), np.full(ecg.shape[1], OTHER, np.uint8)
    slow, centre = rng.random() < 0.2, record.samples[beat]
    cycle = rng.uniform(68, 90) if slow else rng.uniform(26, 55)
    time = np.arange(-14, 46)
    # The T wave comes sooner at a high rate, and the complex widens a little.
    squeeze = max(52 / cycle, 1) ** 0.6
    source = centre + np.where(time < 8, time, 8 + (time - 8) * squeeze) / rng.uniform(
        0.95, 1.45 if record.labels[beat] == labelled_ecg.V else 1.1
    )
    taper = np.interp(time, [-14, -9, 36 / squeeze, 46 / squeeze], [0, 1, 1, 0])
    wave = np.array([np.interp(source, np.arange(ecg.shape[1]), lead) for lead in ecg]) * taper
    sustained = rng.random() < 0.3
    first = -20 if sustained else rng.choice(record.samples[:-3]) + rng.uniform(38, 60)
    steps = cycle * rng.normal(
        1, log_uniform(rng, 0.005, 0.08), 60 if sustained else rng.integers(4, 14)
    )
    at = np.rint(first + np.cumsum(steps) - steps[0]).astype(int)
    resumes = next((s - 25 for s in record.samples if s > at[-1] + 70), ecg.shape[1] + 99)
    edges = [at[0] - 18, at[0] - 10, resumes - 8, resumes]
    ecg *= np.interp(np.arange(ecg.shape[1]), edges, [1, 0, 0, 1]).astype(np.float32)
    for k in at:
        inside = (k + time >= 0) & (k + time < ecg.shape[1])
        ecg[:, (k + time)[inside]] += rng.normal(1, 0.08) * wave[:, inside]
    if record.labels[beat] == labelled_ecg.V and not slow:
        labels[max(at[0] - 15, 0) : at[-1] + 25] = VT
    return Track(record.key, _monitor(ecg, HZ), labels, np.array([ecg.shape[1] // 2]))


def _clinical(row, rng):
    """Wide, fast and paced beats as they are, and tachycardias made of normal or ectopic ones."""
    wide = row["codes"] & {"CLBBB", "CRBBB", "PACE", "WPW", "STACH", "SVTAC", "PSVT", "AFLT"}
    if not (
        "PVC" in row["codes"] or wide or rng.random() < (0.5 if "AFIB" in row["codes"] else 0.03)
    ):
        return
    if not (record := labelled_ecg.clinical(row)):
        return
    ecg = _monitor(record.x, record.rate_hz)
    labels = np.full(ecg.shape[1], OTHER, np.uint8)
    yield "clinical", Track(record.key, ecg, labels, np.array([ecg.shape[1] // 2]))
    alone = np.append(np.diff(record.samples) > 50, False) & (record.samples > 20)
    for label, name in ((labelled_ecg.V, "made event"), (labelled_ecg.N, "made other")):
        beats = np.flatnonzero(alone & (record.labels == label))
        for _ in range(
            3 if "PVC" in row["codes"] and len(beats) and not (wide and label == 1) else 0
        ):
            yield name, _repeated(record, ecg, rng.choice(beats), rng)


def _lifeless(rng):
    for k in range(600):
        x, rate_hz = lookalike(KINDS[k % len(KINDS)], 20, rng)
        x = x if k % 2 else pure_noise(rng, len(x), rate_hz, (artefact,)) if k % 4 else x.cumsum()
        ecg = _monitor(x[None], rate_hz)
        yield (
            "lifeless",
            Track("", ecg, np.full(ecg.shape[1], OTHER, np.uint8), np.arange(5, 15) * HZ),
        )


SHARES = {
    "vfdb event": 12, "vfdb other": 9, "cudb event": 13, "cudb other": 9, "mitdb event": 2,
    "mitdb other": 3, "svdb event": 1, "svdb other": 4, "true alarm": 7, "false alarm": 9,
    "intensive care": 8, "clinical": 7, "made event": 10, "made other": 4, "handheld": 5,
    "lifeless": 2,
}  # fmt: skip


def gather_tracks(rng):
    """The tracks under each name of `SHARES`."""
    named = [
        t
        for name in ("vfdb", "cudb", "mitdb", "svdb")
        for p in records_of(name)
        for t in _marked(p)
    ]
    named += [track for alarm in alarms() for track in _alarm(*alarm)]
    named += [
        track for row in labelled_ecg.ptbxl_table(range(1, 9)) for track in _clinical(row, rng)
    ]
    rhythms = cinc2017_labels()
    for path in records_of("cinc2017"):
        if rng.random() < {"~": 1, "A": 0.5}.get(rhythms[path.name], 0.12):
            key, ecg, labels = _blank(path)
            named.append(("handheld", Track(key, ecg, labels, np.arange(0, len(labels), HZ))))
    named += _lifeless(rng)
    return {name: [track for kind, track in named if kind == name] for name in SHARES}


def excerpts(tracks, count, rng):
    """(keys, inputs, which of the two leads are present, labels) of `count` altered excerpts."""
    noises = _monitor([artefact(rng, 3 * LENGTH, HZ) for _ in range(3000)], HZ)
    tremors = _monitor([tremor(rng, 3 * LENGTH, HZ) for _ in range(500)], HZ)
    names = rng.choice(list(SHARES), count, p=np.divide([*SHARES.values()], sum(SHARES.values())))
    keys, inputs = [], np.zeros((count, 2, LENGTH // 4, 5), np.float16)
    present, labels = np.zeros((count, 2), bool), np.empty((count, LENGTH // net.STEP), np.uint8)
    for k, name in enumerate(names):
        track = tracks[name][rng.integers(len(tracks[name]))]
        ecg, labels[k] = _excerpt(track, rng)
        if (labels[k] == VF).all():
            ecg = _blended(ecg, _excerpt(track, rng), rng)
        if rng.random() < 0.6:
            ecg = np.array([_coloured(lead, rng) for lead in ecg])
        if name in ("mitdb other", "svdb other", "clinical", "handheld") and rng.random() < 0.2:
            ecg = _shaken(ecg, tremors, rng)
        elif (labels[k] & OTHER == 0).all() and rng.random() < 0.08:
            ecg = _paced(ecg, rng)
        for j, lead in enumerate(_disturbed(ecg, noises, (labels[k] != OTHER).any(), rng)):
            inputs[k, j], present[k, j] = net.levelled(lead), True
        keys.append(track.key)
    return np.array(keys), inputs, present, labels


def _excerpt(track, rng):
    n = track.ecg.shape[1]
    speed = min(log_uniform(rng, 0.82, 1.2), (n - 2) / LENGTH)
    start = rng.choice(track.middles) + rng.uniform(-0.6, -0.4) * LENGTH * speed
    at = np.clip(start, 0, max(n - 2 - LENGTH * speed, 0)) + np.arange(LENGTH) * speed
    # A true alarm may show in one lead only.
    both = (track.labels[at.astype(int)] & SOMEWHERE).any()
    chosen = rng.permutation(len(track.ecg))[: 2 if both or rng.random() < 0.7 else 1]
    whole, part = at.astype(int), (at % 1).astype(np.float32)
    ecg = (
        track.ecg[chosen[:, None], whole] * (1 - part)
        + track.ecg[chosen[:, None], whole + 1] * part
    )
    return ecg, track.labels[whole[net.STEP // 2 :: net.STEP]]


def _blended(ecg, other, rng):
    """Fibrillation stays fibrillation backwards, and added to more of it."""
    ecg, (more, labels) = ecg[:, :: rng.choice([-1, 1])], other
    if (labels == VF).all() and rng.random() < 0.5:
        return ecg + rng.uniform(-1, 1) * more[:1] * ecg.std(axis=1)[:, None] / (
            more[0].std() + 1e-9
        )
    return ecg


def _coloured(lead, rng):
    """Another shape of the same rhythm, by a random filter of both phase and gain."""
    hz = np.fft.rfftfreq(LENGTH, 1 / HZ)
    knots = np.log([1, 2.5, 6, 14, 35])
    gain, phase = (
        np.interp(np.log(hz + 0.1), knots, rng.normal(0, s, len(knots))) for s in (0.35, 0.4)
    )
    return np.fft.irfft(np.fft.rfft(lead) * np.exp(gain + 1j * phase))


def _shaken(ecg, tremors, rng):
    """A tremor as large as the complexes. It looks like flutter, but they march through it."""
    start, (first, last) = rng.integers(2 * LENGTH), np.sort(rng.uniform(-1, 2, 2) * LENGTH)
    shaking = tremors[rng.integers(len(tremors)), start : start + LENGTH]
    shaking = shaking * np.interp(
        np.arange(LENGTH), [first - 9, first, last, last + 9], [0, 1, 1, 0]
    )
    return ecg + np.outer(np.abs(ecg).max(axis=1) * rng.uniform(0.1, 0.8, len(ecg)), shaking)


def _paced(ecg, rng):
    """A pacemaker that goes on firing through the arrhythmia."""
    spikes = np.zeros(LENGTH)
    spikes[np.arange(rng.uniform(0, 70), LENGTH - 1, rng.uniform(70, 100)).astype(int)] = 1
    spikes = np.convolve(spikes, [0.35, 1, rng.uniform(-0.6, 0.3), rng.uniform(-0.3, 0)], "same")
    return ecg + np.outer(ecg.std(axis=1) * rng.uniform(-8, 8, len(ecg)), spikes)


def _disturbed(ecg, noises, is_event, rng):
    """Leads mixed and given noise. An event stays visible in at least one."""
    if len(ecg) == 2 and rng.random() < 0.3:
        ecg = (np.eye(2) + rng.uniform(-0.6, 0.6, (2, 2))) @ (
            ecg / (ecg.std(axis=1)[:, None] + 1e-9)
        )
    for j, lead in enumerate(ecg):
        start, loudest = rng.integers(2 * LENGTH), 6 if j else 0.35 if is_event else 1.5
        noise = noises[rng.integers(len(noises)), start : start + LENGTH]
        size = (rng.random() < 0.4) * log_uniform(rng, 0.05, loudest) * lead.std()
        yield rng.choice([-1, 1]) * (lead + size * noise)
