"""How to read DATA: the options that evaluate, train and audit share."""

from dataclasses import dataclass
from pathlib import Path

from cardiokit.core.recording import SignalKind


@dataclass(frozen=True)
class DataOptions:
    """One field per command-line option of the same name."""

    target: str | None = None
    positive: str | None = None
    group: str | None = None
    site: str | None = None
    drop: tuple[str, ...] = ()
    sheet: str | None = None
    categorical: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    labels: Path | None = None
    task: str | None = None
    fs: float | None = None
    kind: SignalKind | None = None
    channel: str | None = None
