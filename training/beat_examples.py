"""Detected beats with their labels, from ECGs as recorded and from altered copies."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cardiokit.analysis.beat_network import best_rows, stacked
from cardiokit.evaluation import ec57
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.filters import highpass, moving_mean
from cardiokit.signal.qrs.detector import read_lead
from cardiokit.signal.qrs.fusion import fuse
from training import beat_rhythms, labelled_ecg
from training.ecg_leads import read_leads
from training.ecg_noise import log_uniform
from training.ecg_stress import stressed, tremor
from training.ecg_variants import cinc2017_labels, records_of
from training.labelled_ecg import BITS, Labelled, N

N_ALTERED, N_STRIPS, N_SPLICED = 8, 24, 16  # for each annotated record
PLAIN_SHARE = 0.25  # of the PTB-XL records with nothing that could mislead
_MISLEADING = {"SARRH", "CLBBB", "CRBBB", "WPW", "IVCD", "STACH", "SVTAC", "PSVT", "2AVB", "3AVB"}


class Example(NamedTuple):
    """`source` is recorded, altered, strip, spliced, or the name of a weakly labelled set."""

    key: str
    source: str
    rows: np.ndarray  # (leads, beats, columns)
    present: np.ndarray
    labels: np.ndarray
    af: np.ndarray


def example_of(record, source):
    """What `analyze` would show the network; None if that is no beat."""
    cleans = [Cleaned(lead, record.rate_hz) for lead in record.x]
    leads = [read_lead(clean) for clean in cleans]
    beats = fuse(leads)
    if not len(record.samples) or not (shown := best_rows(cleans, leads, beats)):
        return None
    theirs, ours = ec57.match_beats(record.samples / record.rate_hz, beats.time_s)
    rows, present = stacked(shown)
    truth = labelled_ecg.known(record, beats.samples, ours, theirs)
    return Example(record.key, source, rows.astype(np.float16), present[..., 0] > 0, *truth)


def annotated_examples(path, rng):
    record = labelled_ecg.annotated(path)
    yield example_of(record, "recorded")
    for lead in record.x:
        yield example_of(_excerpt(record._replace(x=lead[None]), 900, rng), "recorded")
    for _ in range(N_ALTERED):
        yield example_of(
            _altered(_excerpt(record, log_uniform(rng, 120, 480), rng), rng), "altered"
        )
    for _ in range(N_STRIPS):
        yield example_of(_altered(_excerpt(record, log_uniform(rng, 7, 40), rng), rng), "strip")
    leads = read_leads([path.name])
    for _ in range(N_SPLICED):
        if made := _spliced(record.key, leads, rng):
            if rng.random() < 0.2:
                made = _excerpt(made, log_uniform(rng, 10, 40), rng)
            yield example_of(_altered(made, rng, fastest=1, loudest=0.5), "spliced")


def malignant_examples(path, rng):
    record = labelled_ecg.malignant(path)
    yield example_of(record, "vfdb")
    for _ in range(3):
        yield example_of(_altered(_excerpt(record, 200, rng), rng, loudest=0.3), "vfdb")


def clinical_examples(row, rng):
    """Lead I counts for much, since watches and handheld devices record it."""
    codes = row["codes"]
    n_copies = 4 if row["ectopic"] or codes & {"PACE", "AFLT"} else 2 if "AFIB" in codes else 1
    if n_copies == 1 and not codes & _MISLEADING and rng.random() > PLAIN_SHARE:
        return
    if record := labelled_ecg.clinical(row):
        for _ in range(n_copies):
            chosen = [0] if rng.random() < 0.4 else rng.choice(12, rng.choice([1, 1, 2]), False)
            copy = record._replace(x=record.x[chosen])
            if rng.random() < 0.6:
                copy = copy._replace(x=stressed(copy.x, copy.rate_hz, rng))
            yield example_of(copy, "ptbxl")


def looped_examples(argument, rng):
    """A strip over and over, so that the length of a recording tells nothing of its rhythm."""
    if isinstance(argument, dict):
        codes = argument["codes"]
        n_copies = 4 * ("PACE" in codes) + bool(codes & {"CLBBB", "WPW", "AFLT", "BIGU"})
        n_copies += rng.random() < (0.6 if "AFIB" in codes or argument["ectopic"] else 0.05)
        record = n_copies and labelled_ecg.clinical(argument)
    else:
        rhythm = _rhythms()[argument.name]
        n_copies = int(rng.random() < {"A": 0.7, "O": 0.15, "N": 0.04, "~": 0}[rhythm])
        record = n_copies and labelled_ecg.handheld(argument, rhythm)
    for _ in range(n_copies if record else 0):
        chosen = rng.permutation(len(record.x))[: rng.choice([1, 2])]
        long = _altered(_looped(record._replace(x=record.x[chosen]), rng), rng, 1.1, 0.5)
        if (example := example_of(long, "looped")) and len(example.labels) > 60:
            part = slice(20, 60)
            rows, present, labels, af = example[2:]
            yield Example(
                record.key, "looped", rows[:, part].copy(), present[:, part], labels[part], af[part]
            )


def shaken_examples(path, rng):
    """A tremor as large as the complexes, in every lead."""
    record = labelled_ecg.annotated(path)
    for _ in range(N_ALTERED):
        part = _excerpt(record._replace(x=record.x[: rng.choice([1, 1, 2])]), 45, rng)
        time_s, middle_s = np.arange(part.x.shape[1]) / part.rate_hz, rng.uniform(10, 35)
        shaking = tremor(rng, len(time_s), part.rate_hz) * (
            abs(time_s - middle_s) < rng.uniform(2, 15)
        )
        sizes = [np.quantile(np.abs(highpass(lead, part.rate_hz, 1)), 0.998) for lead in part.x]
        x = part.x + np.outer(sizes * rng.uniform(0.1, 0.7, len(sizes)), shaking)
        yield example_of(part._replace(x=x), "altered")


def swaying_examples(row, rng):
    """More of sinus arrhythmia, which is most easily taken for atrial ectopy."""
    for _ in range(3 if "SARRH" in row["codes"] and not row["ectopic"] else 0):
        yield from clinical_examples(row, rng)


def _looped(record, rng):
    """Stretches from one beat to a later one, joined just before the complex."""
    x, lead_in = (
        np.array([highpass(lead, record.rate_hz, 0.5) for lead in np.nan_to_num(record.x)]),
        round(0.07 * record.rate_hz),
    )
    n_beats, parts, length = len(record.samples), [], 0
    joints = [k for k in range(1, n_beats) if record.labels[k] == record.labels[1]]
    for _ in range(1 + int(log_uniform(rng, 80, 350) / max(joints[-1] - 2, 2))):
        first, last = rng.choice(joints[:2]), rng.choice(joints[-2:])
        start, stop = record.samples[[first, max(last, min(first + 1, n_beats - 1))]] - lead_in
        part = record._replace(x=x).between(start, stop)
        parts.append((part.x, part.samples + length, part.labels, part.af))
        length += stop - start
    x, *beats = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    return Labelled(record.key, x, record.rate_hz, *beats, otherwise=record.otherwise)


def noisy_examples(path, rng):
    """Loud artefact, for the false beats that it makes."""
    record = labelled_ecg.annotated(path)
    for _ in range(N_ALTERED):
        yield example_of(_altered(_excerpt(record, 120, rng), rng, loudest=5), "altered")


def handheld_examples(path, rng):
    rhythm = _rhythms()[path.name]
    if record := labelled_ecg.handheld(path, rhythm):
        yield example_of(record, "cinc2017")
        for _ in range(rng.binomial(2, {"A": 0.9, "O": 0.3}.get(rhythm, 0.1))):
            copy = _excerpt(record, log_uniform(rng, 9, 30), rng)
            yield example_of(_altered(copy, rng, loudest=0.6), "cinc2017")


_rhythms = cache(cinc2017_labels)


def _excerpt(record, duration_s, rng):
    """Usually around a beat that is not normal."""
    n = min(int(duration_s * record.rate_hz), record.x.shape[1])
    odd = record.samples[(record.labels & N) == 0]
    middle = rng.choice(odd if len(odd) and rng.random() < 0.6 else record.samples)
    start = int(np.clip(middle - n * rng.random(), 0, record.x.shape[1] - n))
    return record.between(start, start + n)


def _altered(record, rng, fastest=1.2, loudest=1.2):
    """One or two projections of the heart's vector, at another speed, and under stress."""
    x = record.x
    if len(x) == 2:
        x = (np.eye(2) + rng.uniform(-1, 1, (2, 2)) * (1 - np.eye(2)) * rng.random()) @ x
        x = x[rng.permutation(2)[: rng.choice([1, 2])]]
    x = stressed(x, record.rate_hz, rng, loudest)
    return record._replace(x=x, rate_hz=record.rate_hz * log_uniform(rng, 1 / fastest, fastest))


def _spliced(key, leads, rng):
    if made := beat_rhythms.spliced(leads, rng):
        (first, *_), kinds = made
        x, labels = np.array([lead.x for lead in made[0]]), [BITS[name] for name in first.classes]
        af = moving_mean(kinds == beat_rhythms.NO_P, 9) > 0.6
        return Labelled(key, x, first.rate_hz, first.samples, np.array(labels), af * 1.0)
    return None


def sources():
    """(function, argument) for every record that may be trained on. PTB-XL's are folds 1 to 8."""
    annotated = [*records_of("mitdb"), *records_of("svdb")]
    strips, rows = records_of("cinc2017"), labelled_ecg.ptbxl_table(range(1, 9))
    return [
        *((annotated_examples, path) for path in annotated),
        *((malignant_examples, path) for path in records_of("vfdb")),
        *((handheld_examples, path) for path in strips),
        *((clinical_examples, row) for row in rows),
        *((noisy_examples, path) for path in annotated),
        *((looped_examples, each) for each in (*strips, *rows)),
        *((shaken_examples, path) for path in annotated),
        *((swaying_examples, row) for row in rows),
    ]


def gather_examples(chosen=slice(None)):
    """The examples of the `chosen` sources. Each source has its own seed."""
    return [
        example
        for seed, (make, argument) in list(enumerate(sources()))[chosen]
        for example in filter(None, make(argument, np.random.default_rng(seed)))
    ]
