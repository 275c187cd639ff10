"""The file layouts of the PPG datasets, which `predict` also meets without their labels."""

import re
from pathlib import Path

import numpy as np

from cardiokit.core.errors import CardiokitError
from cardiokit.core.recording import Recording
from cardiokit.io.cohorts.recordings import Member
from cardiokit.io.formats.array_files import matlab_variables

LIU_RHYTHMS = ("sinus", "PVC", "PAC", "VT", "SVT", "AF")
LIU_RATE_HZ = 100.0
PPG_BP_RATE_HZ = 1_000.0
PPG_BP_TABLE = "PPG-BP dataset.xlsx"
_PPG_BP_FOLDER = "0_subject"


def is_liu_file(path: Path) -> bool:
    """Whether a file is one patient's matrix of ten-second segments, under any name."""
    if path.suffix != ".mat" or path.with_suffix(".hea").exists():
        return False
    from scipy.io import whosmat

    try:
        return any(name == "ppgseg" for name, _, _ in whosmat(path))
    except Exception:  # any other file, which its own reader reports on
        return False


def liu_files(folder: Path) -> list[Path]:
    """The patients' files. One that bears a patient's name counts even if it is damaged."""
    paths = sorted(folder.glob("[!.]*.mat"))
    return [path for path in paths if path.name.startswith("MPA_") or is_liu_file(path)]


def liu_members(path: Path) -> list[Member]:
    """One recording per segment, since neighbouring rows are not neighbours in time."""
    variables = matlab_variables(path)
    segments = np.atleast_2d(variables.get("ppgseg", []))
    codes = np.ravel(variables["labels"]) if "labels" in variables else None
    known = codes is None or (len(codes) == len(segments) and np.isin(codes, range(6)).all())
    if not (segments.size and known):
        raise CardiokitError(
            f"{path.name} should hold 'ppgseg', with one segment a row, and 'labels', with a "
            "rhythm from 0 to 5 for each. Copy it again."
        )
    members = []
    for row, values in enumerate(segments):
        name = f"{path.stem}:{row + 1}"
        recording = Recording.from_array(values, LIU_RATE_HZ, "ppg", name=name, channel="PPG")
        label = None if codes is None else LIU_RHYTHMS[int(codes[row])]
        members.append(Member.whole(name, recording, path.stem, label))
    return members


def is_ppg_bp_file(path: Path) -> bool:
    """Whether a file is `<subject>_<segment>.txt`, in the publisher's folder or by its table."""
    placed = path.absolute().parent.name == _PPG_BP_FOLDER or path.with_name(PPG_BP_TABLE).exists()
    return placed and re.fullmatch(r"\d+_\d+\.txt", path.name) is not None


def ppg_bp_files(folder: Path) -> list[Path]:
    """The segments' files."""
    paths = [*folder.glob("*.txt"), *folder.glob(f"{_PPG_BP_FOLDER}/*.txt")]
    return sorted({path.name: path for path in paths if is_ppg_bp_file(path)}.values())
