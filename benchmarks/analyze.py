"""`cardiokit analyze` against NeuroKit2 and sleepecg, each as a whole process on one long record.

The record is MIT-BIH's records end to end, repeated. cardiokit also types the beats, marks their
waves and looks for rhythms. On one lead, NeuroKit2 gives beats, quality and HRV, and sleepecg only
beats and HRV. NeuroKit2 needs minutes and over 8 GiB for a day: `--hours 1` or `--skip neurokit2`
spares that.
"""

import argparse
import os
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import timed_process
from cardiokit.io import open_leads
from training.tables import print_table

RATE_HZ, GAIN = 360, 200
READ = f"""
import sys, warnings
import numpy as np
warnings.simplefilter("ignore")
rate = {RATE_HZ}
x = np.fromfile(sys.argv[1], "<i2") / {GAIN}
"""
PEERS = {
    "sleepecg": """
import sleepecg
beats_s = sleepecg.detect_heartbeats(x, rate) / rate
length_s = len(x) // rate // 3  # it needs a window with beats at both ends
record = sleepecg.SleepRecord(np.zeros(3), length_s, heartbeat_times=beats_s)
sleepecg.extract_features(
    [record], lookforward=length_s, sleep_stage_duration=length_s,
    feature_selection=["hrv-time", "hrv-frequency"],
)
""",
    "neurokit2": """
import neurokit2 as nk
clean = nk.ecg_clean(x, rate)
peaks = nk.ecg_peaks(clean, rate)[1]["ECG_R_Peaks"]
nk.ecg_quality(clean, peaks, rate)
nk.hrv_time(peaks, rate), nk.hrv_frequency(peaks, rate)
""",
}


def write_record(folder, name, duration_s, n_leads=1):
    """A WFDB record, written piece by piece. Its first lead is each source's main one."""
    n_samples = left = round(duration_s * RATE_HZ)
    headers = sorted(Path(os.environ["CARDIOKIT_DATA"], "mitdb").glob("*.hea"))
    with (folder / f"{name}.dat").open("wb") as file:
        for header in cycle(headers):
            leads = open_leads(header, most=n_leads).recordings
            x = np.column_stack([lead.read(0, left) for lead in leads])
            np.rint(GAIN * (x - np.median(x, axis=0))).astype("<i2").tofile(file)
            if not (left := left - len(x)):
                break
    lines = [f"{name}.dat 16 {GAIN} 16 0 0 0 0 {lead}" for lead in ("MLII", "V1")[:n_leads]]
    header = folder / f"{name}.hea"
    header.write_text("\n".join([f"{name} {n_leads} {RATE_HZ} {n_samples}", *lines, ""]))
    return header


def ours(header, *options):
    out = header.parent / "results"
    return timed_process(
        [sys.executable, "-m", "cardiokit", "analyze", header, "--out", out, *options]
    )


def peer(name, header):
    return timed_process([sys.executable, "-c", READ + PEERS[name], header.with_suffix(".dat")])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument("--days", type=float, nargs="*", default=[7], help="for cardiokit alone")
    parser.add_argument("--skip", nargs="*", default=[], choices=PEERS)
    arguments = parser.parse_args()
    peers = [name for name in PEERS if name not in arguments.skip]

    rows = []
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours(write_record(folder, "warm", 2 * 3600))  # compiles the kernels
        for length, duration_s in [
            ("30 s", 30),
            (f"{arguments.hours:g} h", 3600 * arguments.hours),
        ]:
            header = write_record(folder, "record", duration_s)
            runs = {"cardiokit --no-report": ours(header, "--no-report"), "cardiokit": ours(header)}
            both = write_record(folder, "both", duration_s, n_leads=2)
            runs["cardiokit --no-report, two leads"] = ours(both, "--no-report")
            runs |= {name: peer(name, header) for name in peers}
            base_s = runs["cardiokit --no-report"].wall_s
            rows += [[length, name, *run, run.wall_s / base_s] for name, run in runs.items()]
        for days in arguments.days:
            run = ours(write_record(folder, "record", 86_400 * days), "--no-report")
            rows.append([f"{days:g} days", "cardiokit --no-report", *run, ""])
    print_table(["Length", "Program", "Wall s", "CPU s", "Peak MiB", "Time over ours"], rows)


if __name__ == "__main__":
    main()
