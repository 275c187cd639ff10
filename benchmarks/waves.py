"""Wave boundaries beside NeuroKit2's `ecg_delineate`, and AV block: `python -m benchmarks.waves`.

The shipped network has seen LUDB and the QT Database. For figures on new patients, run
`python -m training.wave_network --folds DIR` and give the same `--folds DIR` here.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np

import cardiokit
from benchmarks.timing import timed
from cardiokit.core.spans import common_spans, merge_spans, total
from cardiokit.core.waves import BOUNDARIES
from cardiokit.io import read_annotations
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.signal import delineate
from cardiokit.signal.delineation.network import WEIGHTS
from training import wave_references as references
from training.ecg_variants import MITDB_RECORDS, cinc2017_labels, records_of
from training.labelled_ecg import found_beats, ptbxl_table, read_signals
from training.tables import print_table

PARTS = ("accuracy", "speed", "measurements", "block")
NEUROKIT_NAMES = ("P_Onsets", "P_Offsets", "R_Onsets", "R_Offsets", "T_Offsets")
LEAD_II = references.LUDB_LEADS.index("ii")
N_STRIPS = 600
STATED = (
    *(("codes", "NORM", name) for name in ("pr_ms", "qrs_ms", "qtc_ms")),
    ("codes", "1AVB", "pr_ms"), ("codes", "CLBBB", "qrs_ms"), ("codes", "LNGQT", "qtc_ms"),
    *(("heart_axis", label, "qrs_axis_deg") for label in ("MID", "ALAD")),
)  # fmt: skip


def neurokit(x, rate_hz, beats):
    """A function that gives NeuroKit2's boundaries in the first lead, and the cleaning done."""
    import neurokit2

    clean = neurokit2.ecg_clean(x[0], sampling_rate=round(rate_hz))

    def boundaries_s():
        with warnings.catch_warnings(action="ignore"):
            try:
                found = neurokit2.ecg_delineate(clean, beats, sampling_rate=round(rate_hz))[1]
            except (ValueError, IndexError, ZeroDivisionError):
                return np.empty((len(BOUNDARIES), 0))
        return [np.array(found[f"ECG_{name}"], float) / rate_hz for name in NEUROKIT_NAMES]

    return boundaries_s


def marked_part(record, leads):
    """The leads from half a minute before the marks to as long after, and the marks in that."""
    marks_s = record.marks_s[leads[0]]
    first, stop = np.rint((marks_s[[0, -1], 0] + [-30, 30]).clip(0) * record.rate_hz).astype(int)
    return record.x[leads, first:stop], marks_s - first / record.rate_hz


def accuracy(folds):
    def networks(fold):
        return [dict(np.load(folds / f"{WEIGHTS.name}.{fold}.npz"))] if folds else []

    sets = {"LUDB lead II": (references.ludb(), [LEAD_II]), "qtdb": (references.qtdb(), [0, 1])}
    rows = []
    for title, (records, leads) in sets.items():
        records = [record for record in records if record.fold != references.DEVELOPMENT]
        errors, p_in_af = ({"cardiokit": [], "NeuroKit2": []} for _ in range(2))
        for record in records:
            (x, marks_s), rate_hz = marked_part(record, leads), record.rate_hz
            ours = delineate(x, rate_hz, networks=networks(record.fold))
            theirs = neurokit(x, rate_hz, np.rint(ours.time_s * rate_hz).astype(int))()
            for name, found_s in zip(errors, (ours[1:], theirs), strict=True):
                errors[name].append(references.errors_ms(found_s, marks_s))
                p_in_af[name] += [np.isfinite(found_s[0])] * record.af
        for name, each in errors.items():
            means, spreads, _, found = references.score(each)
            cells = [f"{mean:+.1f} ± {sd:.1f}" for mean, sd in zip(means, spreads, strict=True)]
            in_af = f"{np.concatenate(p_in_af[name]).mean():.1%}" if p_in_af[name] else ""
            rows.append([f"{title}, {len(records)}", name, *cells, f"{found:.1%}", in_af])
    print_table(["Records", "Program", *BOUNDARIES, "Found", "P in AF"], rows)
    with_p = [np.isfinite(delineate(*read_signals(path)).p_onset_s) for path in strips("A", 200)]
    print(f"P waves in {len(with_p)} handheld strips of AF: {np.concatenate(with_p).mean():.1%}\n")


def speed():
    """Both get one lead and its beats. Only cardiokit's time includes cleaning the signal."""
    x, rate_hz = read_signals(dataset_folder("mitdb") / "101")
    signals = {"10 s at 500 Hz": (references.ludb()[-1].x[[LEAD_II]], 500)}
    signals |= {f"{n} min at 360 Hz": (x[:1, : round(60 * n * rate_hz)], rate_hz) for n in (5, 30)}
    rows = []
    for title, (x, rate_hz) in signals.items():
        beats = found_beats(x, rate_hz)
        ours = timed(lambda given=(x, rate_hz, beats): delineate(*given), repeats=9).cpu_s
        theirs = timed(neurokit(x, rate_hz, beats), repeats=3 if len(beats) < 100 else 1).cpu_s
        rows.append([title, 1000 * ours, 1000 * theirs, round(theirs / ours)])
    print_table(["Signal", "cardiokit, CPU ms", "NeuroKit2, CPU ms", "Ratio"], rows)


def strips(label, most):
    """Handheld strips that trained neither network."""
    labels = cinc2017_labels()
    return [p for p in records_of("cinc2017") if labels[p.name] == label and int(p.name[1:]) % 2][
        :most
    ]


def measurements():
    """Against what the reports of PTB-XL's fold 9 say, and in LUDB's atrial fibrillation."""
    table, rows = ptbxl_table([9]), []
    for column, label, name in STATED:
        paths = [
            row["path"]
            for row in table
            if label in ([row[column]] if column == "heart_axis" else row[column])
        ][:100]
        values = np.array([cardiokit.analyze(path).measurements[name] for path in paths], float)
        quantiles = "{:.0f}, {:.0f}, {:.0f}".format(*np.nanquantile(values, [0.1, 0.5, 0.9]))
        rows.append([label, name, len(paths), np.isnan(values).sum(), quantiles])
    print_table(["Report", "Measurement", "Records", "Null", "10th, 50th, 90th centile"], rows)
    strips = [(record.x[LEAD_II], record.rate_hz) for record in references.ludb() if record.af]
    with_p = [cardiokit.analyze(x, fs=fs, kind="ecg").waves.p_onset_s > 0 for x, fs in strips]
    print(f"P waves in LUDB's AF, lead II, through analyze: {np.concatenate(with_p).mean():.1%}\n")


def block():
    def having(codes, folds, unless=frozenset({"2AVB", "3AVB"})):
        rows = ptbxl_table(folds)
        return [row["path"] for row in rows if row["codes"] & codes and not row["codes"] & unless]

    mitdb, blocks = (
        dataset_folder("mitdb"),
        having({"2AVB", "3AVB"}, range(1, 10), {"AFIB", "AFLT"}),
    )
    sets = {
        "cinc2017, normal": strips("N", N_STRIPS),
        "PTB-XL fold 9, normal": having({"NORM"}, [9])[:N_STRIPS],
        "PTB-XL fold 9, slow or irregular sinus rhythm": having({"SBRAD", "SARRH"}, [9]),
        "PTB-XL fold 9, premature beats or first degree": having({"PAC", "PVC", "1AVB"}, [9]),
        "MIT-BIH DS1": [mitdb / name for name in MITDB_RECORDS],
        "PTB-XL folds 1-9, second or third degree": blocks,
    }
    rows = []
    for title, paths in sets.items():
        n_called = sum(bool(cardiokit.analyze(path).episodes_of("av_block")) for path in paths)
        rows.append([title, len(paths), n_called])
    print_table(["Records", "Number", "With AV block"], rows)
    found = cardiokit.analyze(mitdb / "231").annotations
    spans, names = read_annotations(mitdb / "231.atr").rhythms(found.n_samples)
    marked, called = merge_spans(spans[names == "BII"]), found.rhythms["av_block"]
    seconds = [total(each) / 360 for each in (marked, called, common_spans(marked, called))]
    print("MIT-BIH 231: {:.0f} s marked, {:.0f} s called, {:.0f} s both".format(*seconds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=Path, help="the networks that lack each fold")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    parts = {"accuracy": lambda: accuracy(arguments.folds), "speed": speed}
    parts |= {"measurements": measurements, "block": block}
    for name in arguments.only:
        parts[name]()


if __name__ == "__main__":
    main()
