"""Heart rate from a wrist PPG in resting, walking and running, against the ECG of BAMI-1.

python -m benchmarks.wrist_pulses [design|other]

Each of the three channels is analysed alone. A window of 8 s starts every 2 s, and its rate is
wrong if it is over 10% off the ECG's. The detector was designed on the odd-numbered people.
"""

import os
import sys
from pathlib import Path

import numpy as np
from scipy.io import loadmat

import cardiokit
from cardiokit.core.spans import covered
from training.tables import print_table

RATE_HZ = 50
WINDOW_S, STEP_S, TOLERANCE = 8, 2, 0.1
PEOPLE = {"design": range(1, 25, 2), "other": range(2, 25, 2)}
USABLE_SHARES = {"all of it": 1.0, "half": 0.5, "any interval": 0.0}  # for a window to be read


def window_rates_bpm(starts_s, ends_s, intervals_s):
    """The mean rate of the intervals that end in each window; NaN if there is none."""
    known = np.isfinite(intervals_s)
    first, stop = np.searchsorted(ends_s[known], [starts_s, starts_s + WINDOW_S])
    elapsed_s = np.append(0, np.cumsum(intervals_s[known]))
    return 60 * (stop - first) / np.where(stop > first, elapsed_s[stop] - elapsed_s[first], np.nan)


def windows(analysis, ecg_s, ecg_bpm):
    """Each window's usable share and relative error, which is NaN if it has no rate."""
    beats = analysis.beats
    starts_s = np.arange(0, analysis.duration_s - WINDOW_S + 1e-6, STEP_S)
    lost = covered(beats.unusable, starts_s * RATE_HZ, (starts_s + WINDOW_S) * RATE_HZ)
    found = window_rates_bpm(starts_s, beats.time_s[1:], beats.intervals_s)
    error = np.abs(found / window_rates_bpm(starts_s, ecg_s, 60 / ecg_bpm) - 1)
    return np.array([1 - lost / (WINDOW_S * RATE_HZ), error])


def main(groups):
    rates, rhythms = [], []
    for group in groups:
        parts, af_s = [], 0.0
        for person in PEOPLE[group]:
            file = loadmat(Path(os.environ["CARDIOKIT_DATA"], "bami", f"Subject_{person}.mat"))
            for x in file["sigPPG"]:
                analysis = cardiokit.analyze(x.astype(float), fs=RATE_HZ, kind="ppg", jobs=1)
                parts.append(windows(analysis, file["timeECG"].ravel(), file["bpmECG"].ravel()))
                af_s += sum(e.end_s - e.start_s for e in analysis.episodes if e.kind == "af")
        usable, error = np.hstack(parts)
        for name, share in USABLE_SHARES.items():
            read = (usable >= share) & np.isfinite(error)
            wrong = error[read] > TOLERANCE
            shares = (~wrong).sum() / len(read), wrong.mean()
            rates.append([group, name, len(read), *(f"{100 * value:.1f}" for value in shares)])
        rhythms.append([group, round(STEP_S * usable.sum()), round(af_s)])
    print_table(["People", "Usable", "Windows", "Right, % of all", "Wrong, % of read"], rates)
    print_table(["People", "Read, s", "Called AF, s"], rhythms)


if __name__ == "__main__":
    main(sys.argv[1:] or PEOPLE)
