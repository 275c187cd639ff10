"""Joining the samples of many recordings into a cohort."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Bools, Texts
from cardiokit.core.cohort import Cohort, Excerpts
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.core.parallel import map_tasks
from cardiokit.core.recording import Recording
from cardiokit.io.cohorts.tasks import TASKS
from cardiokit.io.formats.wfdb_marks import Marks, read_annotations
from cardiokit.io.recordings import open_recording

_COMPARED_SAMPLES = 2_000  # from the middle of each recording, to find copies


@dataclass(frozen=True, eq=False)
class Member:
    """One recording's share of a cohort. `labels` has one entry per sample."""

    name: str
    excerpts: Excerpts
    patient: str
    labels: Texts | None = None
    site: str | None = None

    @classmethod
    def whole(
        cls,
        name: str,
        recording: Recording,
        patient: str,
        label: str | None = None,
        site: str | None = None,
    ) -> "Member":
        """A recording that is a single sample."""
        excerpts = Excerpts(recording, np.array([0]), np.array([recording.n_samples]))
        return cls(name, excerpts, patient, None if label is None else np.array([label]), site)

    def keep(self, kept: Bools) -> "Member":
        start, stop = self.excerpts.start[kept], self.excerpts.stop[kept]
        labels = None if self.labels is None else self.labels[kept]
        return replace(self, excerpts=replace(self.excerpts, start=start, stop=stop), labels=labels)


def open_recordings(paths: Sequence[Path], options: DataOptions) -> list[Recording]:
    """Open each file with the user's --fs, --kind and --channel."""

    def open_one(path: Path) -> Recording:
        return open_recording(path, fs=options.fs, kind=options.kind, channel=options.channel)

    return map_tasks(open_one, paths, "Opening recordings", local=True)


def assemble(
    name: str, members: Sequence[Member], task: str, findings: Iterable[Finding] = (), **about: Any
) -> Cohort:
    """The cohort of all members that have samples. `about` holds further fields of `Cohort`."""
    filled = [member for member in members if len(member.excerpts)]
    if not filled:
        raise CardiokitError(
            f"No recording in {name} has a sample for the task '{task}'. "
            "They may be too short, or lack the annotations that it needs."
        )
    kinds = {member.excerpts.recording.kind: member.name for member in filled}
    if len(kinds) > 1:
        raise CardiokitError(
            f"{name} mixes ECG ({kinds['ecg']}) and PPG ({kinds['ppg']}). Choose one with --kind."
        )
    cuts, sizes = tuple(m.excerpts for m in filled), [len(m.excerpts) for m in filled]
    of_beats = cuts[0].context is not None
    ids: dict[str, Any] = {"record": np.repeat([member.name for member in filled], sizes)}
    ids["time_s" if of_beats else "start_s"] = np.concatenate(
        [cut.start / cut.recording.rate_hz for cut in cuts]
    )
    if not of_beats:
        ids["end_s"] = np.concatenate([cut.stop / cut.recording.rate_hz for cut in cuts])
    labels = [member.labels for member in filled if member.labels is not None]
    sites = [member.site for member in filled if member.site is not None]
    return Cohort(
        name,
        "beats" if of_beats else next(iter(kinds)),
        cuts,
        pd.DataFrame(ids),
        np.repeat([member.patient for member in filled], sizes),
        labels=np.concatenate(labels) if labels else None,
        sites=np.repeat(sites, sizes) if sites else None,
        task=task,
        findings=(*findings, *_member_findings(members)),
        **about,
    )


def annotated_members(
    marked: Mapping[str, tuple[Path, Path]], options: DataOptions, task_name: str
) -> list[Member]:
    """Cut and label records, given by name as their signal and annotation files."""
    task, members = TASKS[task_name], []
    recordings = open_recordings([signal for signal, _ in marked.values()], options)
    for (name, (_, path)), recording in zip(marked.items(), recordings, strict=True):
        marks = _aligned(read_annotations(path, fs=recording.rate_hz), recording)
        excerpts = task.cut(recording, marks.beat_samples)
        labels = task.label(marks, excerpts.start, excerpts.stop)
        members.append(Member(name, excerpts, name, labels).keep(labels != ""))
    return _undersampled(members) if task.balanced else members


def join_copies(members: Sequence[Member]) -> tuple[list[Member], list[Finding]]:
    """Make one patient of those who share a recording, which would else be in two folds."""
    copies: dict[tuple[int, bytes], list[Member]] = defaultdict(list)
    for member in members:
        recording = member.excerpts.recording
        middle = recording.n_samples // 2
        values = recording.read(middle, middle + _COMPARED_SAMPLES)
        if len(np.unique(values)) > 2:  # flat stretches are alike in anyone
            copies[recording.n_samples, values.tobytes()].append(member)
    groups = [group for group in copies.values() if len(group) > 1]
    if not groups:
        return list(members), []
    patient = {member.patient: member.patient for member in members}
    for group in groups:
        same = {patient[member.patient] for member in group}
        patient = {own: min(same) if now in same else now for own, now in patient.items()}
    pairs = listing((" = ".join(member.name for member in group) for group in groups), most=8)
    message = f"Some recordings are copies of each other, and count as one patient: {pairs}."
    joined = [replace(member, patient=patient[member.patient]) for member in members]
    return joined, [Finding("duplicate_recordings", message)]


def _aligned(marks: Marks, recording: Recording) -> Marks:
    """The marks inside the recording, at its rate: a fast channel has several samples a frame."""
    samples = np.rint(marks.samples * (recording.rate_hz / marks.rate_hz)).astype(np.int64)
    inside = (samples >= 0) & (samples < recording.n_samples)
    return Marks(samples[inside], marks.symbols[inside], marks.notes[inside], recording.rate_hz)


def _undersampled(members: Sequence[Member]) -> list[Member]:
    """The draw is fixed, so that every recipe and seed meets the same samples."""
    labels = np.concatenate([np.asarray(member.labels) for member in members])
    classes, counts = np.unique(labels, return_counts=True)
    rng, kept = np.random.default_rng(0), np.zeros(len(labels), bool)
    for name in classes:
        kept[rng.choice(np.flatnonzero(labels == name), counts.min(), replace=False)] = True
    shares = np.split(kept, np.cumsum([len(member.excerpts) for member in members])[:-1])
    return [member.keep(share) for member, share in zip(members, shares, strict=True)]


def _member_findings(members: Sequence[Member]) -> list[Finding]:
    """The recordings' own findings, once for each kind, and what differs between them."""
    affected: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for member in members:
        for finding in member.excerpts.recording.findings:
            affected[finding.kind].append((member.name, finding.message))
    findings = [
        Finding(kind, f"{listing((name for name, _ in cases), most=1)}: {cases[0][1]}")
        for kind, cases in affected.items()
    ]
    channels = Counter(member.excerpts.recording.channel for member in members)
    if len(channels) > 1:
        counts = listing((f"{name} in {n}" for name, n in channels.most_common()), most=5)
        findings.append(Finding("mixed_channels", f"The channel differs by recording: {counts}."))
    if empty := [member.name for member in members if not len(member.excerpts)]:
        message = f"These recordings yield no sample for the task: {listing(empty, most=8)}."
        findings.append(Finding("no_samples", message))
    return findings
