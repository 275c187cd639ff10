"""The result of comparing two annotation sets over several records."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.core.files import plain
from cardiokit.core.findings import Finding
from cardiokit.evaluation.ec57 import TOLERANCE_S, Confusion, Figures, Mode, gross

MODE_TITLES: dict[Mode, str] = {
    "standard": "EC57 standard: from 5:00, flutter skipped",
    "whole": "Whole records, flutter skipped",
}
CLASS_MAPPING = (
    "de Chazal (2004), with B n r ? as in bxb: "
    "N = N L R e j B, S = A a J S n, V = V E r, F = F, Q = / f Q ?"
)


@dataclass(frozen=True)
class Score:
    """`records[mode][name]` is one record's confusion matrix."""

    records: Mapping[Mode, Mapping[str, Confusion]]
    findings: tuple[Finding, ...] = ()

    def gross(self, mode: Mode) -> Confusion:
        """All records' beats pooled."""
        return gross(self.records[mode].values())

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Ratios are fractions, or None with nothing to count."""
        results = [
            {
                "mode": mode,
                "description": MODE_TITLES[mode],
                "gross": _confusion(self.gross(mode)),
                "records": {name: _confusion(record) for name, record in records.items()},
            }
            for mode, records in self.records.items()
        ]
        about = {"tolerance_s": TOLERANCE_S, "class_mapping": CLASS_MAPPING}
        return dict(plain({"results": results, **about, "findings": self.findings}))


def _confusion(confusion: Confusion) -> dict[str, Any]:
    return {
        "detection": _figures(confusion.detection),
        "classes": {name: _figures(confusion.of(name)) for name in BEAT_CLASSES},
        "confusion": confusion.counts,
    }


def _figures(figures: Figures) -> dict[str, float]:
    ratios = ("sensitivity", "positive_predictivity", "f1")
    return {**{name: getattr(figures, name) for name in ratios}, **asdict(figures)}
