"""Pulse detection on CapnoBase's expert peaks, beside NeuroKit2's Elgendi detector.

Also the RMSSD of the pulses against that of the simultaneous ECG.
"""

import os
from functools import partial
from pathlib import Path

import neurokit2 as nk
import numpy as np

import cardiokit
from benchmarks.timing import timed
from cardiokit.core.recording import Recording
from cardiokit.core.spans import within
from cardiokit.evaluation.ec57 import compare, gross
from cardiokit.io.recordings import open_recording
from cardiokit.signal.detection import find_beats
from training.references import read_capnobase
from training.tables import print_table

TUNING_CASES = {"0009", "0029", "0103", "0123", "0142", "0311", "0329"}
THINNED_HZ = 25


def ours(x, rate_hz):
    return find_beats(Recording.from_array(x, rate_hz, "ppg")).samples


def elgendi(x, rate_hz):
    return nk.ppg_findpeaks(nk.ppg_clean(x, int(rate_hz)), int(rate_hz))["PPG_Peaks"]


def confusion(reference, found):
    """Matches within 150 ms, outside the labelled artefacts."""
    return compare(
        *(
            samples[~within(samples, reference.unusable)] / reference.rate_hz
            for samples in (reference.samples, found)
        )
    )


def rmssd_ms(recording):
    return cardiokit.analyze(recording, jobs=1).hrv["rmssd_ms"]


def variability(data):
    """How far `analyze` puts a PPG's RMSSD from the ECG's, in the recordings without AF."""
    opened = {
        "capnobase": (lambda path, kind: read_capnobase(path, kind)[0], "*.mat"),
        "mimic-perform-af": (open_recording, "*non_af*.hea"),
    }
    rows = []
    for name, (read, pattern) in opened.items():
        errors = []
        for path in sorted((data / name).glob(pattern)):
            ppg = read(path, kind="ppg")
            x = ppg.read()[:: round(ppg.rate_hz / THINNED_HZ)]
            found = [rmssd_ms(ppg), rmssd_ms(Recording.from_array(x, THINNED_HZ, "ppg"))]
            errors.append(np.abs(np.array(found) - rmssd_ms(read(path, kind="ecg"))))
        rows.append([name, len(errors), *np.median(errors, axis=0)])
    print_table(["Median RMSSD error (ms)", "Records", "As recorded", f"At {THINNED_HZ} Hz"], rows)


def detection(data):
    paths = sorted((data / "capnobase").glob("*.mat"))
    recordings, references = zip(*map(read_capnobase, paths), strict=True)
    signals, rate_hz = [recording.read() for recording in recordings], recordings[0].rate_hz
    tuning = np.array([path.name[:4] in TUNING_CASES for path in paths])
    day = np.resize(np.concatenate(signals), int(86_400 * rate_hz))
    accuracy, speed = [], []
    for name, detect in {"cardiokit": ours, "NeuroKit2 Elgendi": elgendi}.items():
        run = timed(lambda detect=detect: [detect(x, rate_hz) for x in signals], repeats=3)
        confusions = list(map(confusion, references, run.result))
        for cases, chosen in {"tuning": tuning, "other": ~tuning, "all": tuning | True}.items():
            figures = gross([confusions[k] for k in np.flatnonzero(chosen)]).detection
            counts = figures.true, figures.missed, figures.false
            accuracy.append([name, cases, *counts, f"{100 * figures.f1:.2f}"])
        whole_day = timed(partial(detect, day, rate_hz))
        speed.append([name, run.wall_s, run.cpu_s, whole_day.wall_s, whole_day.cpu_s])
    print_table(["Detector", "Cases", "Found", "Missed", "False", "F1 (%)"], accuracy)
    print_table(["Detector", f"{len(paths)} cases (s)", "CPU (s)", "24 h (s)", "CPU (s)"], speed)


if __name__ == "__main__":
    detection(Path(os.environ["CARDIOKIT_DATA"]))
    variability(Path(os.environ["CARDIOKIT_DATA"]))
