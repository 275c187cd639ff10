"""The shipped AF and VF detectors on patients who had no part in making them.

python -m benchmarks.rhythm_accuracy
"""

import numpy as np

from cardiokit.analysis.atrial_fibrillation import detect_af
from cardiokit.analysis.ventricular_fibrillation import detect_vf
from cardiokit.evaluation.ec57 import Figures
from cardiokit.io.catalogue.ppg_files import LIU_RHYTHMS, liu_files, liu_members
from cardiokit.io.catalogue.references import DS2
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.io.recordings import open_recording
from cardiokit.signal.detection import find_beats
from training.atrial_fibrillation import by_duration
from training.rhythm_tracks import read_track
from training.tables import print_table

SCORES = ["Sensitivity", "Positive predictivity", "F1"]


def scores(true, missed, false):
    figures = Figures(true, missed, false)
    return [figures.sensitivity, figures.positive_predictivity, figures.f1]


def ppg_strips():
    """A strip that cannot be judged counts as not AF."""
    members = [m for path in liu_files(dataset_folder("liu2022")) for m in liu_members(path)]
    recordings = [member.excerpts.recording for member in members]
    burden = np.array([detect_af(r, find_beats(r)).burden for r in recordings], dtype=float)
    rhythm, called = np.concatenate([member.labels for member in members]), burden > 0.5
    af = rhythm == "AF"
    counts = np.sum([af & called, af & ~called, ~af & called], axis=1)
    print_table(["", *SCORES], [["liu2022, AF", *scores(*counts)]])
    shares = [
        [r, called[rhythm == r].mean(), np.isnan(burden[rhythm == r]).mean()] for r in LIU_RHYTHMS
    ]
    print_table(["Rhythm", "Called AF", "Not judged"], shares)


def holter_records():
    """Unusable time in AF counts as missed. DS2 holds no ventricular flutter or fibrillation."""
    seconds, alarms = {}, 0
    for name in DS2:
        path = dataset_folder("mitdb") / name
        recording = open_recording(path)
        beats = find_beats(recording)
        seconds[name] = by_duration(read_track(path), detect_af(recording, beats))[:3]
        alarms += len(detect_vf(recording, beats))
    print_table(["", *SCORES], [["DS2, AF by duration", *scores(*sum(seconds.values()))]])
    rows = [[name, *row] for name, row in seconds.items() if row.any()]
    print_table(["Record", "AF found, s", "Missed, s", "False, s"], rows)
    print(f"False VF alarms in DS2: {alarms}")


if __name__ == "__main__":
    ppg_strips()
    holter_records()
