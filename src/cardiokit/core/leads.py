"""Every lead of a recording."""

from dataclasses import dataclass
from datetime import datetime

from cardiokit.core.recording import Recording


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
