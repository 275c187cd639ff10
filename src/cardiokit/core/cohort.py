"""Samples with their labels, patients and sites: what is evaluated, trained on or predicted."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from cardiokit.core.arrays import Bools, Ints, Texts
from cardiokit.core.findings import Finding
from cardiokit.core.recording import Recording
from cardiokit.core.table import Reading

if TYPE_CHECKING:
    import pandas as pd

CohortKind = Literal["table", "beats", "ecg", "ppg"]
_BLOCK_SAMPLES = 2**22


@dataclass(frozen=True, eq=False)
class Excerpts:
    """The samples cut from one recording, as [start, stop) spans.

    A beat is the span of length one at its position. `context` then holds the position of every
    beat in the recording, also those that are not samples, for rhythm features.
    """

    recording: Recording
    start: Ints
    stop: Ints
    context: Ints | None = None

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def digest(self) -> bytes:
        """A hash of the signal and the spans, whatever the file is called."""
        recording = self.recording
        digest = hashlib.sha256(f"{recording.kind} {recording.rate_hz} {len(self)}".encode())
        for positions in (self.start, self.stop, self.context):
            digest.update(b"-" if positions is None else positions.astype("int64").tobytes())
        for start in range(0, recording.n_samples, _BLOCK_SAMPLES):
            digest.update(recording.read(start, start + _BLOCK_SAMPLES).data)
        return digest.digest()


@dataclass(frozen=True, eq=False)
class Cohort:
    """Every array has one entry per sample: per table row, or per span of the excerpts in order."""

    name: str
    kind: CohortKind
    samples: pd.DataFrame | tuple[Excerpts, ...]  # a frame holds the feature columns only
    ids: pd.DataFrame  # the columns that identify a sample in output files
    patients: Texts
    labels: Texts | None = None  # None when predicting
    raw_labels: Texts | None = None  # before --positive merged any classes
    sites: Texts | None = None
    task: str = ""  # the target column or the labelling
    positive: str | None = None  # the class that means disease, where there are two
    covariates: pd.DataFrame | None = None  # describe samples (age, sex), but are not features
    baseline: tuple[str, ...] = ()  # covariates whose logistic model stands beside every result
    splits: Mapping[str, tuple[Bools, Bools]] = field(default_factory=dict)  # (train, test)
    findings: tuple[Finding, ...] = ()
    n_left_out: int = 0  # samples that were read but are not here; a finding says why
    reading: Reading | None = None  # of a labelled table

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def features(self) -> pd.DataFrame:
        """The samples of a table."""
        assert not isinstance(self.samples, tuple)
        return self.samples

    @property
    def excerpts(self) -> tuple[Excerpts, ...]:
        """The samples of recordings."""
        assert isinstance(self.samples, tuple)
        return self.samples

    def take(self, keep: Bools) -> Cohort:
        """The cohort of some of the samples."""
        names = ("ids", "patients", "labels", "raw_labels", "sites", "covariates")
        kept = {name: each[keep] for name in names if (each := getattr(self, name)) is not None}
        if isinstance(self.samples, tuple):
            masks = np.split(keep, np.cumsum([len(excerpts) for excerpts in self.samples])[:-1])
            kept["samples"] = tuple(
                replace(excerpts, start=excerpts.start[mask], stop=excerpts.stop[mask])
                for excerpts, mask in zip(self.samples, masks, strict=True)
                if mask.any()
            )
        else:
            kept["samples"] = self.samples[keep]
        splits = {name: (train[keep], test[keep]) for name, (train, test) in self.splits.items()}
        return replace(self, splits=splits, n_left_out=self.n_left_out + (~keep).sum(), **kept)
