"""Cohorts from a user's own recordings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from cardiokit.core.beats import Beats
from cardiokit.core.cohort import Cohort, CohortKind
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.core.parallel import map_tasks
from cardiokit.core.recording import Recording, SignalKind
from cardiokit.io.catalogue import ppg_files
from cardiokit.io.cohorts.label_files import read_label_file
from cardiokit.io.cohorts.recordings import (
    Member,
    annotated_members,
    assemble,
    join_copies,
    open_recordings,
)
from cardiokit.io.cohorts.tasks import TASKS, choose_task
from cardiokit.io.formats.wfdb_marks import ANNOTATORS, annotation_file
from cardiokit.io.recording_files import record_name, recording_files
from cardiokit.io.recordings import recording_path

_OWN_PATIENTS = Finding(
    "patients",
    "Each recording is taken as one patient. If a person has several, results are too good: "
    "give --labels a patient column.",
)


def read_folder(folder: Path, options: DataOptions, tasks: Sequence[str] = ()) -> Cohort:
    """Label whole recordings from `options.labels`, else samples from WFDB annotations.

    `tasks` are the labellings that the recipe prefers, for annotated recordings.
    """
    if options.labels is not None:
        return _read_labelled(folder, options.labels, options)
    files = {record_name(path, folder): path for path in recording_files(folder)}
    marked = {name: (path, at) for name, path in files.items() if (at := annotation_file(path))}
    if not marked:
        raise CardiokitError(
            f"The recordings in {folder} have no labels. Give --labels a CSV file with the "
            f"columns file, label and patient, or add WFDB annotations ({', '.join(ANNOTATORS)})."
        )
    if bare := [name for name in files if name not in marked]:
        raise CardiokitError(
            f"There is no annotation file for {listing(bare)} in {folder}. "
            "Add one for each, or move those recordings out."
        )
    refuse_columns(options, folder.name)
    task = choose_task(options.task, tasks, tuple(TASKS))
    members, copies = join_copies(annotated_members(marked, options, task))
    own = Finding("patients", "Each recording is taken as one patient.")
    return assemble(
        folder.resolve().name, members, task, [own, *copies], positive=TASKS[task].positive
    )


def refuse_columns(options: DataOptions, name: str) -> None:
    """Stop where an option names a column, but the labels come from no table of the user's."""
    given = {"target": options.target, "group": options.group, "site": options.site}
    if used := [f"--{option}" for option, value in given.items() if value is not None]:
        raise CardiokitError(
            f"{name} has no columns for {listing(used)} to name. "
            "Choose a labelling with --task, or give your own with --labels."
        )


def read_unlabelled(
    data: str | PathLike[str] | Sequence[str | PathLike[str]],
    options: DataOptions,
    kind: CohortKind,
    task: str,
    find_beats: Callable[[Recording], Beats],
) -> Cohort:
    """Cut files and folders into samples as a model's `task` did, without any annotations."""
    paths = [Path(data)] if isinstance(data, str | PathLike) else [Path(path) for path in data]
    signal: SignalKind | None = None if kind == "beats" else "ppg" if kind == "ppg" else "ecg"
    if options.kind and signal and options.kind != signal:
        raise CardiokitError(f"The model reads {signal.upper()}, but --kind is {options.kind}.")
    options = replace(options, kind=options.kind or signal or "ecg")
    members = [member for path in paths for member in _uncut(path, options, len(paths) > 1)]

    def cut(member: Member) -> Member:
        recording = member.excerpts.recording
        beats = find_beats(recording).samples if kind == "beats" else None
        return replace(member, excerpts=TASKS[task].cut(recording, beats))

    if task in TASKS:
        members = map_tasks(cut, members, "Cutting recordings", local=True)
    return assemble(listing((path.name for path in paths), most=3), members, task)


def _uncut(path: Path, options: DataOptions, one_of_several: bool) -> list[Member]:
    if path.is_dir():
        files = ppg_files.liu_files(path) or ppg_files.ppg_bp_files(path) or recording_files(path)
        names = [record_name(file, None if one_of_several else path) for file in files]
    else:
        files = [recording_path(path)]
        names = [record_name(files[0], None if one_of_several else path.parent)]
    if ppg_files.is_liu_file(files[0]):
        return [
            replace(member, labels=None) for file in files for member in ppg_files.liu_members(file)
        ]
    if ppg_files.is_ppg_bp_file(files[0]):
        options = replace(options, fs=options.fs or ppg_files.PPG_BP_RATE_HZ)
    recordings = open_recordings(files, options)
    return [Member.whole(name, r, name) for name, r in zip(names, recordings, strict=True)]


def _read_labelled(folder: Path, labels: Path, options: DataOptions) -> Cohort:
    if options.task is not None:
        raise CardiokitError("--task does not go with --labels. Pick a column with --target.")
    if not labels.is_file() and (folder / labels).is_file():
        labels = folder / labels
    rows, target = read_label_file(labels, folder, options)
    recordings = open_recordings(list(rows["path"]), options)
    members = []
    for row, recording in zip(rows.to_dict("records"), recordings, strict=True):
        name = record_name(row["path"], folder)
        patient = row.get("patient", name)
        members.append(Member.whole(name, recording, patient, row["label"], row.get("site")))
    members, findings = join_copies(members)
    findings += [] if "patient" in rows else [_OWN_PATIENTS]
    task = f"{target} column" if target in TASKS else target  # a task's name means cut samples
    return assemble(folder.resolve().name, members, task, findings)
