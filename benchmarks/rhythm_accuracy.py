"""The shipped AF detector on ten-second PPGs, of which none had a part in making it.

python -m benchmarks.rhythm_accuracy
"""

import numpy as np

from cardiokit.analysis.atrial_fibrillation import detect_af
from cardiokit.io.catalogue.ppg_files import LIU_RHYTHMS, liu_files, liu_members
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.signal.detection import find_beats
from training.scoring import SCORES, scores
from training.tables import print_table


def ppg_strips():
    """A strip that cannot be judged counts as not AF."""
    members = [m for path in liu_files(dataset_folder("liu2022")) for m in liu_members(path)]
    recordings = [member.excerpts.recording for member in members]
    burden = np.array([detect_af(r, find_beats(r)).burden for r in recordings], dtype=float)
    rhythm, called = np.concatenate([member.labels for member in members]), burden > 0.5
    af = rhythm == "AF"
    counts = np.sum([af & called, af & ~called, ~af & called], axis=1)
    print_table(["", *SCORES], [["liu2022, AF", *scores(counts)]])
    shares = [
        [r, called[rhythm == r].mean(), np.isnan(burden[rhythm == r]).mean()] for r in LIU_RHYTHMS
    ]
    print_table(["Rhythm", "Called AF", "Not judged"], shares)


if __name__ == "__main__":
    ppg_strips()
