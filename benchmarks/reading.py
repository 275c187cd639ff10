"""Reading one lead of a recording, in a fresh process, against the usual reader of each format.

Run: python -m benchmarks.reading
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import edfio
import numpy as np

from benchmarks.timing import timed_process
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.io.recordings import open_recording
from training.tables import print_table

RATE_HZ = 360
OURS = """
from cardiokit.io.recordings import open_recording
recording = open_recording(path)
for start in range(0, recording.n_samples, 2**19):
    recording.read(start, start + 2**19)
"""
PEERS = {
    ".hea": ("wfdb", "import wfdb; wfdb.read_record(path, layout='uniform', channels=[0])"),
    ".edf": ("edfio", "import edfio; edfio.read_edf(path).signals[0].data"),
    ".csv": ("pandas", "import pandas; pandas.read_csv(path)"),
}


def write_files(folder):
    """MIT-BIH record 100, cut to 30 s or repeated for hours."""
    record = dataset_folder("mitdb") / "100"
    lead = open_recording(record).read()
    for name, n in (("30 s", 30 * RATE_HZ), ("24 h", 86_400 * RATE_HZ)):
        stem = name.replace(" ", "")
        np.resize(np.fromfile(f"{record}.dat", np.uint8), 3 * n).tofile(folder / f"{stem}.dat")
        signals = "".join(f"{stem}.dat 212 200 11 1024 0 0 0 {lead}\n" for lead in ("MLII", "V5"))
        (folder / f"{stem}.hea").write_text(f"{stem} 2 {RATE_HZ} {n}\n{signals}")
        yield f"WFDB, {name}", folder / f"{stem}.hea"
    signal = edfio.EdfSignal(np.resize(lead, 86_400 * RATE_HZ), RATE_HZ, label="ECG")
    edfio.Edf([signal]).write(folder / "day.edf")
    yield "EDF, 24 h", folder / "day.edf"
    for name, n in (("30 s", 30 * RATE_HZ), ("2 h", 7_200 * RATE_HZ)):
        rows = (f"{i / RATE_HZ:.4f},{x:.3f}\n" for i, x in enumerate(np.resize(lead, n).tolist()))
        (folder / "export.csv").write_text("time,ecg\n" + "".join(rows))
        yield f"CSV with times, {name}", folder / "export.csv"


def run(script, path):
    """Seconds and MiB of the fastest of three processes."""
    command = [sys.executable, "-c", f"path = {str(path)!r}\n{script}"]
    fastest = min(timed_process(command) for _ in range(3))
    return fastest.wall_s, round(fastest.result)


def main():
    rows = []
    with TemporaryDirectory() as scratch:
        for name, path in write_files(Path(scratch)):
            peer, script = PEERS[path.suffix]
            (ours_s, ours_mib), (peer_s, peer_mib) = run(OURS, path), run(script, path)
            rows.append([name, peer, ours_s, peer_s, peer_s / ours_s, ours_mib, peer_mib])
    print_table(["file", "peer", "our s", "peer s", "ratio", "our MiB", "peer MiB"], rows)


if __name__ == "__main__":
    main()
