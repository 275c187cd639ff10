"""HRV against NeuroKit2 and sleepecg, on the same beats.

Each is asked for its time and frequency families, which all three have. The peers return more
figures in them than we do, so the last column gives all four of our families.
"""

import warnings
from functools import partial

import neurokit2 as nk
import numpy as np
import sleepecg

from benchmarks.timing import timed
from cardiokit.features import hrv
from training.tables import print_table

RATE_HZ = 1000


def beat_times_s(duration_s):
    time_s = np.arange(0, 1.1 * duration_s, 0.8)
    swing_s = 0.03 * np.sin(0.6 * time_s) + 0.02 * np.sin(1.6 * time_s)
    beats_s = np.cumsum(swing_s + np.random.default_rng(0).normal(0.8, 0.02, len(time_s)))
    return beats_s[beats_s < duration_s + 4].round(3) - 2  # sleepecg needs beats past both ends


def with_cardiokit(windows):
    for beats_s in windows:
        rr_ms = np.diff(beats_s) * 1000
        hrv.time_domain(rr_ms), hrv.geometric(rr_ms), hrv.frequency_domain(rr_ms, beats_s[1:])


def all_families(windows):
    for beats_s in windows:
        hrv.hrv(np.diff(beats_s) * 1000, beats_s[1:])


def with_neurokit2(windows):
    for beats_s in windows:
        peaks = np.rint(beats_s * RATE_HZ).astype(int)
        nk.hrv_time(peaks, RATE_HZ), nk.hrv_frequency(peaks, RATE_HZ, interpolation_rate=4)


def with_sleepecg(beats_s, n_windows, window_s):
    record = sleepecg.SleepRecord(np.zeros(n_windows), window_s, heartbeat_times=beats_s)
    sleepecg.extract_features(
        [record],
        lookforward=window_s,
        sleep_stage_duration=window_s,
        feature_selection=["hrv-time", "hrv-frequency"],
    )


def main():
    warnings.simplefilter("ignore")
    rows = []
    for name, n_windows, window_s in [
        ("10 minutes in halves", 2, 300),
        ("48 hours by the day", 2, 86_400),
        ("8 hours by the minute", 480, 60),
    ]:
        beats_s = beat_times_s(n_windows * window_s)
        windows = np.split(beats_s, np.searchsorted(beats_s, np.arange(1, n_windows) * window_s))
        ours, neurokit2, sleep, everything = (
            1000 * timed(work, repeats=3).cpu_s
            for work in (
                partial(with_cardiokit, windows),
                partial(with_neurokit2, windows),
                partial(with_sleepecg, beats_s, n_windows, window_s),
                partial(all_families, windows),
            )
        )
        rows.append([name, ours, neurokit2, sleep, min(neurokit2, sleep) / ours, everything])
    header = ["CPU ms", "cardiokit", "NeuroKit2", "sleepecg", "Times faster", "cardiokit, all"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
