"""The figures of `analyze` on patients that its two networks never saw.

python -m training.beat_network --folds DIR
python -m training.rhythm_network --folds DIR
python -m training.figures DIR

Each record is read by the networks that were trained without its fold.
"""

import argparse
from pathlib import Path

import numpy as np

from cardiokit.analysis import beat_network, rhythm_network
from cardiokit.analysis.detect import detect
from cardiokit.analysis.ecg_piece import Networks
from cardiokit.analysis.summarise import summarise
from cardiokit.core.spans import within
from cardiokit.evaluation import ec57
from cardiokit.io import open_leads, read_annotations
from training.ecg_variants import cinc2017_labels, key_of, records_of
from training.labelled_ecg import ptbxl_table
from training.networks import N_FOLDS, fold_of
from training.rhythm_examples import ALARM_S, alarms
from training.scoring import SCORES, compared, during, scores, tally
from training.tables import print_table

ALARM_DELAY_S = 10  # an alarm sounds within this time of its event's onset
CINC2017_AF_SHARE = 0.09


def reader(networks):
    """A function that analyses a record with the `networks` of its fold."""

    def read(path, leads=None, key=None):
        own = networks[fold_of(key or key_of(path)) % len(networks)]
        return summarise(detect(leads or open_leads(path, kind="ecg"), own))

    return read


def holter(read):
    rows = []
    for dataset in ("svdb", "mitdb"):
        for most, name in ((None, "both"), (1, "main")):
            paths = records_of(dataset)
            found = [read(path, open_leads(path, most=most)) for path in paths]
            confusions, af = zip(*map(compared, paths, found), strict=True)
            total, grave = ec57.gross(confusions), sum(bool(a.episodes_of("vf")) for a in found)
            f1 = [total.detection.f1, *(total.of(label).f1 for label in "SV")]
            rows.append([dataset, name, *f1, *scores(sum(af))[:2], grave])
    header = ["QRS F1", "S F1", "V F1", "AF sensitivity", "AF predictivity", "Records with VF"]
    print_table(["Set", "Leads", *header], rows)


def malignant(read):
    """Every second counts, also those that the reference calls noise."""
    rows = []
    for dataset, kinds in (("vfdb", ["vt", "vf"]), ("cudb", ["vf"])):
        counts = 0
        for path in records_of(dataset):
            analysis, marks = read(path), read_annotations(path.with_suffix(".atr"))
            (spans, names), time_s = marks.rhythms(), np.arange(0.25, analysis.duration_s, 0.5)
            marked = spans[np.isin(names, ["VT", "VFL", "VF", "VFIB"])]
            truth = within(
                time_s * marks.rate_hz, marked if "vt" in kinds else marks.flutter_spans()
            )
            counts += tally(truth, during(analysis, kinds, time_s))
        rows.append([dataset, " and ".join(kinds), *scores(counts)])
    print_table(["By duration", "Episodes", *SCORES], rows)


def intensive_care(read):
    """An alarm is confirmed by an episode in the ten seconds before it."""
    rows, time_s = [], np.arange(ALARM_S - ALARM_DELAY_S, ALARM_S, 0.1)
    for alarm, kinds in (("Ventricular", ["vt", "vf"]), ("Asystole", ["asystole"])):
        chosen = [(path, true) for path, kind, true in alarms() if kind.startswith(alarm)]
        true = np.array([true for _, true in chosen])
        called = np.array([during(read(path), kinds, time_s).any() for path, _ in chosen])
        rows.append(
            [alarm, true.sum(), called[true].mean(), (~true).sum(), 1 - called[~true].mean()]
        )
    print_table(["cinc2015 alarms", "True", "Found", "False", "Rejected"], rows)


def _strip_row(analysis):
    counts, has = analysis.beat_counts, lambda kind: bool(analysis.episodes_of(kind))
    runs = [has("ventricular_run"), has("supraventricular_run"), has("paced")]
    alert = has("vt") or has("vf") or has("asystole")
    usable = analysis.analysable_s / analysis.duration_s
    return [counts["V"] > 0, counts["S"] > 0, *runs, alert, (analysis.af_burden or 0) > 0.5, usable]


_STRIP_HEADER = [
    "Any V",
    "Any S",
    "V run",
    "S run",
    "Paced",
    "VT, VF or asystole",
    "AF",
    "Time read",
]


def handheld(read, every=1):
    """AF's F1 is weighted to the whole set's share of it."""
    labels, paths = cinc2017_labels(), records_of("cinc2017")[::every]
    truth = np.array([labels[path.name] for path in paths])
    found = np.array([_strip_row(read(path)) for path in paths])
    rows = [[name, (truth == name).sum(), *found[truth == name].mean(axis=0)] for name in "NAO~"]
    print_table(["cinc2017", "Strips", *_STRIP_HEADER], rows)
    true, false = (found[which, -2].mean() for which in (truth == "A", truth != "A"))
    print_table(
        ["", *SCORES], [["AF", *scores([true, 1 - true, false * (1 / CINC2017_AF_SHARE - 1)])]]
    )


def clinical(read, every=1):
    """Lead I of PTB-XL's fold 9, which no network is trained on."""
    groups = {
        "PVC": lambda row: "PVC" in row["codes"],
        "PAC": lambda row: "PAC" in row["codes"],
        "AF": lambda row: "AFIB" in row["codes"],
        "Paced": lambda row: "PACE" in row["codes"],
        "Sinus arrhythmia": lambda row: "SARRH" in row["codes"] and not row["ectopic"],
        "Normal": lambda row: "NORM" in row["codes"] and not row["ectopic"],
    }
    table, rows = ptbxl_table([9]), []
    for name, belongs in groups.items():
        chosen = [row for row in table if belongs(row)][:: every if name == "Normal" else 1]
        leads = [open_leads(row["path"], channels=["I"]) for row in chosen]
        found = [_strip_row(read(None, each, f"ptbxl/{k}")) for k, each in enumerate(leads)]
        rows.append([name, len(found), *np.mean(found, axis=0)])
    print_table(["PTB-XL, lead I", "Strips", *_STRIP_HEADER], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    names = beat_network.WEIGHTS.name, rhythm_network.WEIGHTS.name

    def members(name, fold):
        return [dict(np.load(path)) for path in folder.glob(f"{name}.{fold}.*.npz")]

    networks = [Networks(*(members(name, fold) for name in names)) for fold in range(N_FOLDS)]
    for figures in (holter, malignant, intensive_care, handheld, clinical):
        figures(reader(networks))


if __name__ == "__main__":
    main()
