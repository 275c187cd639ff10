"""The results of several records, and their table."""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from cardiokit.analysis.amplitudes import AXES, INDICES
from cardiokit.analysis.batch.folders import SUMMARY
from cardiokit.analysis.findings import TITLES
from cardiokit.analysis.intervals import INTERVALS
from cardiokit.analysis.result import Analysis
from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.core.files import atomic_file, inert

_FIGURES = (
    *("kind", "channel", "sampling_rate_hz", "duration_s", "analysable_s"),
    *("heart_rate_bpm", "min_rate_bpm", "max_rate_bpm", "af_burden"),
)
_HRV = ("mean_rr_ms", "sdnn_ms", "rmssd_ms", "pnn50", "lf_ms2", "hf_ms2", "lf_hf_ratio")
_MEASURED = (*INTERVALS, *AXES, *INDICES)
_FIRST = ("record", "source", "folder", "error")
COLUMNS = (
    *(
        *_FIRST,
        "alerts",
        *_FIGURES,
        *(f"beats_{name}" for name in BEAT_CLASSES),
        "premature_burden",
    ),
    *(*(f"{kind}_episodes" for kind in TITLES), "longest_pause_s", *_HRV, *_MEASURED, "findings"),
)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What became of one record: its figures, or the reason why there are none."""

    source: str
    figures: dict[str, Any] = field(default_factory=dict, repr=False)  # see `table_figures`
    error: str | None = None
    folder: Path | None = None
    reused: bool = False  # an earlier run's files were still current
    analysis: Analysis | None = field(default=None, repr=False)  # kept if nothing is written

    @property
    def row(self) -> dict[str, Any]:
        """The record's row of the table, by `COLUMNS`."""
        own = {"source": self.source, "folder": self.folder and self.folder.name}
        return dict.fromkeys(COLUMNS) | self.figures | own | {"error": self.error}


@dataclass(frozen=True, eq=False)
class Batch:
    """An `Outcome` for each record, in the order given."""

    outcomes: tuple[Outcome, ...]
    table: Path | None = None

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    def __getitem__(self, index: int) -> Outcome:
        return self.outcomes[index]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self if outcome.error]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The table, ready for `pandas.DataFrame`."""
        return [outcome.row for outcome in self]


def table_figures(summary: dict[str, Any]) -> dict[str, Any]:
    """The part of a summary that has a column."""
    episodes = summary["episodes"]
    kinds = [episode["kind"] for episode in episodes]
    pauses_s = [round(e["end_s"] - e["start_s"], 2) for e in episodes if e["kind"] == "pause"]
    return {
        **{name: summary[name] for name in ("record", *_FIGURES)},
        **{f"beats_{name}": n for name, n in summary["beat_counts"].items()},
        "premature_burden": summary["ectopic_burden"]["premature"],
        **{f"{kind}_episodes": kinds.count(kind) for kind in TITLES},
        "longest_pause_s": max(pauses_s, default=None),
        **{name: (summary["hrv"] or {}).get(name) for name in _HRV},
        **{name: summary["measurements"][name] for name in _MEASURED},
        "findings": " ".join(finding["kind"] for finding in summary["findings"]),
        "alerts": " ".join(f["kind"] for f in summary["findings"] if f["level"] == "alert"),
    }


def is_table(path: Path) -> bool:
    """Whether a file is a batch's table, and so neither a recording nor the user's own."""
    header = ",".join(_FIRST).encode()
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(header)) == header
    return False


def table_path(out: Path, inputs: Collection[Path]) -> Path:
    """`summary.csv`, or a numbered name if the user has a file of that one."""
    paths = (out / ("summary.csv" if k == 1 else f"summary-{k}.csv") for k in count(1))
    return next(p for p in paths if not p.exists() or (is_table(p) and p.resolve() not in inputs))


def write_table(path: Path, outcomes: Sequence[Outcome]) -> None:
    """Write a row for each outcome, after those of earlier runs that still describe a folder."""
    rows = [{name: inert(cell) for name, cell in outcome.row.items()} for outcome in outcomes]
    folders = {row["folder"] for row in rows}
    failed = {inert(outcome.source) for outcome in outcomes if outcome.error}
    earlier = []
    if path.exists():
        with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
            earlier = [
                row
                for row in csv.DictReader(file)
                if row["folder"]
                and row["folder"] not in folders
                and row["source"] not in failed
                and (path.parent / row["folder"].removeprefix("'") / SUMMARY).exists()
            ]
    with (
        atomic_file(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows([*earlier, *rows])
