"""What an evaluation returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.files import plain
from cardiokit.core.findings import NOT_A_DEVICE, Finding
from cardiokit.evaluation.bootstrap import Estimate, Resampled
from cardiokit.evaluation.predictions import Predictions
from cardiokit.recipes.pipeline import Trace

Estimates = dict[str, Estimate]


@dataclass(frozen=True, eq=False)
class Result:
    """How one recipe did under one protocol."""

    recipe: str
    protocol: str
    design: str  # the split, in words
    leaks: tuple[str, ...]  # empty unless the figures are leaky
    settings: dict[str, Any]
    classes: tuple[str, ...]
    positive: str | None
    metrics: Estimates
    per_class: dict[str, Estimates]
    groups: dict[str, dict[str, dict[str, Any]]]  # column, then value: counts and estimates
    side_results: dict[str, Any]
    seconds: float
    findings: tuple[Finding, ...] = field(repr=False)
    cohort: Cohort = field(repr=False)  # the one that was scored
    columns: tuple[str, ...] = field(repr=False)
    scored: Predictions = field(repr=False)
    resampled: Resampled = field(repr=False)
    traces: tuple[Trace, ...] = field(repr=False)

    @property
    def label(self) -> str:
        """The recipe's name, marked wherever its figures are leaky."""
        return f"{self.recipe} (leaky)" if self.leaks else self.recipe

    @property
    def selection_shares(self) -> dict[str, float]:
        """The share of folds that kept each feature, if the recipe selects."""
        kept = [set(trace.selected) for trace in self.traces if trace.selected is not None]
        return {name: sum(name in k for k in kept) / len(kept) for name in self.columns if kept}

    def predictions(self) -> pd.DataFrame:
        """The held-out predictions, one row per sample and repeat."""
        scored, classes = self.scored, np.array(self.classes)
        ids = self.cohort.ids.reset_index(drop=True).convert_dtypes().reindex(scored.sample)
        patients = pd.Series(self.cohort.patients).reindex(scored.sample, fill_value="synthetic")
        ours = {
            "recipe": self.recipe,
            "protocol": f"{self.protocol} (leaky)" if self.leaks else self.protocol,
            "patient": patients.to_numpy(),
            "repeat": scored.repeat,
            "fold": scored.fold,
            "label": classes[scored.truth],
            "predicted": classes[scored.predicted],
        }
        return beside_ids(ids, ours | probability_columns(self.classes, scored.probabilities))

    def to_dict(self) -> dict[str, Any]:
        return plain(
            {
                "recipe": self.recipe,
                "protocol": self.protocol,
                "metrics": self.metrics,
                "leaky": bool(self.leaks),
                "leaks": self.leaks,
                "design": self.design,
                "task": self.cohort.task,
                "classes": self.classes,
                "positive": self.positive,
                "n_samples": len(np.unique(self.scored.sample)),
                "n_patients": len(np.unique(self.scored.patient)),
                "confusion": self.scored.confusion(),
                "per_class": self.per_class,
                "groups": self.groups,
                "selection_shares": self.selection_shares,
                "chosen": [trace.chosen for trace in self.traces if trace.chosen],
                "failed_candidates": sum(trace.n_failed for trace in self.traces),
                "settings": self.settings,
                **self.side_results,
            }
        )


@dataclass(frozen=True)
class Comparison:
    """`recipe` minus `against`, on the same patients."""

    recipe: str
    against: str
    differences: Estimates


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The results of `evaluate`. `report` is the HTML file, if one was written."""

    results: tuple[Result, ...]
    comparisons: tuple[Comparison, ...]
    findings: tuple[Finding, ...]
    provenance: dict[str, Any] = field(repr=False)
    training: Cohort = field(repr=False)
    report: Path | None = None

    def metrics(self) -> pd.DataFrame:
        """One row per recipe and metric."""
        rows = [
            (r.recipe, r.protocol, bool(r.leaks), r.positive, name, e.value, e.low, e.high)
            for r in self.results
            for name, e in r.metrics.items()
        ]
        columns = ["recipe", "protocol", "leaky", "positive", "metric", "value", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def predictions(self) -> pd.DataFrame:
        """Every recipe's held-out predictions."""
        return pd.concat([result.predictions() for result in self.results], ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "results": [result.to_dict() for result in self.results],
            "findings": plain(self.findings),
            "comparisons": plain(self.comparisons),
            "provenance": plain(self.provenance),
            "notice": NOT_A_DEVICE,
        }


def probability_columns(classes: tuple[str, ...], probabilities: Any) -> dict[str, Any]:
    """Output columns, one per class."""
    return {f"probability_{name}": probabilities[:, k] for k, name in enumerate(classes)}


def beside_ids(ids: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """The user's ID columns, then ours. On a clash, theirs keeps the name."""
    ours = {f"cardiokit_{name}" if name in ids else name: v for name, v in columns.items()}
    return pd.concat([ids.reset_index(drop=True), pd.DataFrame(ours)], axis=1)
