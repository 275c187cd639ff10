"""Every lead of a recording."""

import re
from dataclasses import dataclass
from datetime import datetime

from cardiokit.core.recording import Recording

STANDARD_LEADS = ("I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6")
_BY_SPELLING = {name.casefold(): name for name in STANDARD_LEADS}
_STANDARD = re.compile(
    r"(?:e[ck]g|lead|[\W_])*(?:d(?=i))?(i{1,3}|av[rlf]|v[1-6])[\W_]*([mµμu]v\W*)?"
)


def standard_name(channel: str) -> str | None:
    """Which of the `STANDARD_LEADS` a name such as "ECG avl" means. A modified lead is none."""
    match = _STANDARD.fullmatch(channel.casefold())
    return _BY_SPELLING[match[1]] if match else None


@dataclass(frozen=True, eq=False)
class Leads:
    """ECG leads of one rate and length, the main one first. A PPG has one.

    `start_time` is that of the first sample, where the file gives it.
    """

    recordings: tuple[Recording, ...]
    start_time: datetime | None = None

    @property
    def main(self) -> Recording:
        return self.recordings[0]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(recording.channel for recording in self.recordings)
