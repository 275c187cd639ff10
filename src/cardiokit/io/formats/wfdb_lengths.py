"""How many frames of a WFDB signal to read, where its header and its file disagree."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.io.formats.lengths import is_padding, length_findings

#: The bits that a sample takes up in each format that is not compressed.
STORED_BITS: dict[str, int | Fraction] = {
    **{"8": 8, "80": 8, "212": 12, "16": 16, "61": 16, "160": 16, "24": 24, "32": 32},
    **dict.fromkeys(("310", "311"), Fraction(32, 3)),
}
_FRAMES_AT_ONCE = 2**20


class StoredSignal(NamedTuple):
    """A signal in its file, whose frames hold `width` samples of all its signals together."""

    path: Path
    offset: int
    format: str
    width: int
    gain: float
    baseline: int
    checksum: int | None


def frames_to_read(
    signal: StoredSignal, stated: int, read_frames: Callable[[int, int], Floats]
) -> tuple[int, tuple[Finding, ...]]:
    """All the frames that the file holds, unless the header describes an excerpt on purpose.

    Parameters
    ----------
    signal : StoredSignal
    stated : int
        The header's count of frames; 0 leaves it open.
    read_frames : callable
        Returns the signal from one frame to another, within the `stated` ones.

    Returns
    -------
    n_frames : int
    findings : tuple of Finding
    """
    frame_bits = STORED_BITS[signal.format] * signal.width
    stored = max(signal.path.stat().st_size - signal.offset, 0) * 8 // frame_bits
    if stated and not stored:
        raise CardiokitError(f"{signal.path.name} is cut short: it is empty. Copy it again.")
    if 0 < stated < stored:
        if is_padding(signal.path, signal.offset - (-stated * frame_bits // 8)):
            return stated, ()
        if _checksum_holds(signal, stated, read_frames):
            message = (
                f"The header and its checksum describe the first {stated:,} of the {stored:,} "
                "samples in the file. Only those were read; set its length to 0 to read all."
            )
            return stated, (Finding("header_excerpt", message),)
    return stored, length_findings(stated, stored, "samples")


def _checksum_holds(
    signal: StoredSignal, n_frames: int, read_frames: Callable[[int, int], Floats]
) -> bool:
    if not signal.checksum:  # many writers leave it at 0
        return False
    total, invalid = 0, -(1 << int(STORED_BITS[signal.format]) - 1)
    for first in range(0, n_frames, _FRAMES_AT_ONCE):
        values = read_frames(first, min(first + _FRAMES_AT_ONCE, n_frames))
        digital = np.rint(values * signal.gain + signal.baseline)
        total += int(np.nan_to_num(digital, nan=invalid).sum())
    return (total - signal.checksum) % 2**16 == 0
