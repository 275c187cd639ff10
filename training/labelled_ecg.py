"""ECGs of one or more leads with what is known of each beat: the beat network's raw material.

A label is a set of classes, as bits. MIT-BIH and svdb give one class for each beat. The other sets
label whole records or rhythms, so their beats are model-labelled, by the rules here.
"""

import ast
import csv
from typing import NamedTuple

import numpy as np

from cardiokit.analysis import beat_network as net
from cardiokit.core.spans import NO_SPANS, within
from cardiokit.io import open_leads, read_annotations
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.signal import filters
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.qrs.detector import read_lead
from cardiokit.signal.qrs.fusion import fuse
from cardiokit.signal.templates import cut_beats, template
from training.rhythm_tracks import read_track

N, S, V, F, PACED, NO_BEAT = 1 << np.arange(net.N_CLASSES)
ANY = N | S | V | F | PACED | NO_BEAT
BITS = {"N": N, "S": S, "V": V, "F": F, "Q": PACED}
PTBXL_LEADS = ("I", "II", "III", "AVR", "AVL", "AVF", "V1", "V2", "V3", "V4", "V5", "V6")
_ECTOPIC = {"PVC", "PAC", "BIGU", "TRIGU", "PRC(S)", "SVARR"}
_UNCLEAR = {"SVTAC", "PSVT", "SVARR", "2AVB", "3AVB"}


class Labelled(NamedTuple):
    """`af` is 1 in fibrillation, 2 in flutter, 0 in neither and NaN if unknown.

    A detection that matches no beat has the label `otherwise`; one in `skipped` has none.
    """

    key: str
    x: np.ndarray  # (leads, samples)
    rate_hz: float
    samples: np.ndarray
    labels: np.ndarray
    af: np.ndarray
    skipped: np.ndarray = NO_SPANS
    otherwise: int = NO_BEAT

    def between(self, start, stop):
        kept = (self.samples >= start) & (self.samples < stop)
        beats = self.samples[kept] - start, self.labels[kept], self.af[kept], self.skipped - start
        return Labelled(self.key, self.x[:, start:stop], self.rate_hz, *beats, self.otherwise)


def read_signals(path, channels=()):
    """Every ECG lead as a row, the main one first, or those named; and their rate."""
    leads = open_leads(path, kind="ecg", channels=channels)
    return np.array([lead.read() for lead in leads.recordings]), leads.main.rate_hz


def found_beats(x, rate_hz):
    return fuse([read_lead(Cleaned(lead, rate_hz)) for lead in x]).samples


def annotated(path):
    """A record of MIT-BIH or svdb."""
    marks, (x, rate_hz) = read_annotations(path.with_suffix(".atr")), read_signals(path)
    labels = np.array([BITS[name] for name in marks.beat_classes])
    labels[marks.beat_symbols == "Q"] = ANY
    reference = marks.beat_samples, labels, read_track(path).af, marks.flutter_spans(x.shape[1])
    return Labelled(f"{path.parent.name}/{path.name}", x, rate_hz, *reference)


def malignant(path):
    """A record of vfdb, which marks rhythms only, and those coarsely."""
    marks, (x, rate_hz) = read_annotations(path.with_suffix(".atr")), read_signals(path)
    (spans, names), samples = marks.rhythms(x.shape[1]), found_beats(x, rate_hz)
    labels, af = np.full(len(samples), ANY), np.full(len(samples), np.nan)
    for span, name in zip(spans + np.array([1, -1]) * round(0.5 * rate_hz), names, strict=True):
        inside = (samples >= span[0]) & (samples < span[1])
        if name == "VT":
            labels[inside] = V | NO_BEAT
        elif name in ("N", "NSR", "AFIB", "SVTA", "BI", "PM") and inside.sum() > 30:
            alike = _likeness(x, rate_hz, samples[inside]) > 0.9
            labels[inside] = np.where(alike, {"AFIB": N, "PM": PACED}.get(name, N | S), ANY)
            af[inside] = 1 if name == "AFIB" else np.nan
    return Labelled(f"vfdb/{path.name}", x, rate_hz, samples, labels, af, otherwise=ANY)


def ptbxl_table(folds):
    """The rows of the given folds, each with its `codes`, and `ectopic` if any beat may be."""
    with (dataset_folder("ptbxl") / "ptbxl_database.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if int(row["strat_fold"]) in folds]
    for row in rows:
        row["codes"] = set(ast.literal_eval(row["scp_codes"]))
        row["ectopic"] = bool(row["codes"] & _ECTOPIC or row["extra_beats"])
        row["path"] = dataset_folder("ptbxl") / row["filename_lr"]
    return rows


def clinical(row):
    """A PTB-XL record, with its leads in the order of `PTBXL_LEADS`; all twelve give the labels."""
    leads = open_leads(row["path"], channels=PTBXL_LEADS)
    x, rate_hz = np.array([lead.read() for lead in leads.recordings]), leads.main.rate_hz
    codes, samples = row["codes"], found_beats(x[[1, 7, 10]], rate_hz)
    af = 2 if "AFLT" in codes else 1 if "AFIB" in codes else 0
    if len(samples) < 5:
        return None
    if "PACE" in codes or row["pacemaker"]:
        labels = np.where(_likeness(x, rate_hz, samples) > 0.9, PACED, ANY)
        steady = np.median(np.abs(np.diff(np.log(np.diff(samples))))) < 0.02
        labels, af = labels if steady else np.full(len(samples), ANY), np.nan
    elif codes & _UNCLEAR:
        labels, af = np.where(_likeness(x, rate_hz, samples) > 0.9, N | S, ANY), af or np.nan
    elif row["ectopic"]:
        atrial = "PAC" in codes or "SVES" in row["extra_beats"]
        ventricular = "PVC" in codes or not atrial
        labels = _by_shape_and_time(x, rate_hz, samples, ventricular, atrial, af > 0)
    else:
        labels = np.where(_likeness(x, rate_hz, samples) > 0.8, N, N | NO_BEAT)
    key, edge = f"ptbxl/{row['patient_id']}", round(0.15 * rate_hz)
    skipped = np.array([[0, edge], [x.shape[1] - edge, x.shape[1]]])
    return Labelled(key, x, rate_hz, samples, labels, np.full(len(samples), af, float), skipped)


def handheld(path, rhythm):
    """A strip of cinc2017. One with ectopic beats was meant to be labelled O, so N has none."""
    x, rate_hz = read_signals(path)
    samples = found_beats(x, rate_hz)
    if len(samples) < 5:
        return None
    likeness = _likeness(x, rate_hz, samples)
    otherwise = {"N": N | NO_BEAT, "A": ANY - S - PACED, "~": N | NO_BEAT}.get(rhythm, ANY)
    labels = np.where(likeness > 0.9, N, otherwise)
    if rhythm == "N":
        before = _earliness(samples)
        labels[(np.abs(before - 1) < 0.12) & (np.abs(np.roll(before, -1) - 1) < 0.12)] = N
        # The sure premature beats of these strips were overlooked, and are no normal ones.
        sure = _by_shape_and_time(x, rate_hz, samples, True, True, False, clean_only=True)
        labels[(sure == S) | (sure == V)] = ANY
    elif rhythm in "OA":
        labels = _by_shape_and_time(x, rate_hz, samples, True, True, rhythm == "A", clean_only=True)
        labels &= otherwise
    af = np.full(len(samples), float(rhythm == "A"))
    return Labelled(f"cinc2017/{path.name}", x, rate_hz, samples, labels, af, otherwise=otherwise)


def _by_shape_and_time(x, rate_hz, samples, ventricular, atrial, in_af, clean_only=False):
    """Early and unlike the others is V; early and like them is S; like them and on time is N.

    With `clean_only`, a beat counts as ectopic only between two clean ones, and before a pause.
    """
    likeness, before = _likeness(x, rate_hz, samples), _earliness(samples)
    after, alike = np.append(before[1:], np.nan), likeness > 0.9
    labels = np.where(alike, N if in_af else N | S, ANY)
    labels[alike & (before > 0.93) & ~(after > 1.2)] = N
    sure = np.ones(len(samples), bool)
    if clean_only:
        sure = np.roll(alike, 1) & np.roll(alike, -1) & (after > 1.02) & (before + after > 1.6)
    if ventricular:
        early = ~(before > (1.1 if in_af else 0.92))
        labels[sure & early & (likeness < (0.6 if clean_only else 0.75))] = V
    if atrial and not in_af:
        abrupt = before < 0.85 * np.roll(before, 1)
        labels[sure & alike & abrupt & (before < (0.78 if clean_only else 0.87))] = S
    return labels


def _earliness(samples):
    """Each beat's interval over the usual one nearby; NaN for the first."""
    intervals = np.diff(samples, prepend=np.nan)
    return intervals / filters.moving_median((intervals + np.roll(intervals, 1)) / 2, 11)


def _likeness(x, rate_hz, samples):
    """Each complex's best correlation, over all leads, with those that end the longer intervals."""
    traces = [Cleaned(lead, rate_hz).monitor for lead in x]
    starts = samples * MONITOR_HZ / rate_hz - 14
    wide = np.stack([cut_beats(trace, starts, 34) for trace in traces], axis=1)
    shifts = np.lib.stride_tricks.sliding_window_view(wide, 26, axis=2).transpose(2, 0, 1, 3)
    shifts = (shifts - shifts.mean(axis=3, keepdims=True)).reshape(len(shifts), len(samples), -1)
    shifts /= np.linalg.norm(shifts, axis=2, keepdims=True) + 1e-12
    intervals = np.diff(samples, prepend=samples[0])
    usual = template(shifts[len(shifts) // 2, intervals >= np.median(intervals)])
    return (shifts @ usual).max(axis=0) / (np.linalg.norm(usual) + 1e-12)


def known(record, samples, matched, reference):
    """The labels and rhythms of detected `samples`, of which `matched` are `reference` beats."""
    labels = np.full(len(samples), record.otherwise)
    labels[matched] = record.labels[reference]
    labels[within(samples, record.skipped)] = ANY
    af = record.af[np.searchsorted(record.samples, samples).clip(max=len(record.af) - 1)]
    return labels, af
