"""The catalogue's PPG datasets."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.io.catalogue.dataset import Dataset, Remote
from cardiokit.io.catalogue.ppg_files import (
    PPG_BP_RATE_HZ,
    PPG_BP_TABLE,
    liu_files,
    liu_members,
    ppg_bp_files,
)
from cardiokit.io.catalogue.publishers import partial_copy
from cardiokit.io.cohorts.folders import read_folder, refuse_columns
from cardiokit.io.cohorts.recordings import Member, assemble, join_copies, open_recordings
from cardiokit.io.cohorts.tasks import choose_task
from cardiokit.io.tables.cells import as_numbers, as_text, find_column
from cardiokit.io.tables.reading import read_table

_COIN_TOSS = "coin-toss"
_LIU_TASKS = ("rhythm", "af", "arrhythmia")
_LIU_REPOSITORY = "https://github.com/zdzdliu/PPGArrhythmiaDetection"
_LIU_COMMIT = "f663225f7b866ba780c249e356de936a8e06d25b"
_DIAGNOSES = ("diabetes", "cerebral-infarction", "cerebrovascular-disease")
_PPG_BP_TASKS = ("hypertension", "hypertension-stages", *_DIAGNOSES)


def _capnobase_files(folder: Path) -> list[Path]:
    return list(folder.glob("[0-9]*_8min.mat"))


def _read_capnobase(folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
    if options.labels is None and options.task == _COIN_TOSS:
        return _tossed(sorted(_capnobase_files(folder)))
    if options.labels is None:
        raise CardiokitError(
            "CapnoBase holds no cardiovascular diagnosis, so there is nothing to classify. "
            "Use a labelled PPG dataset (liu2022 for rhythms, ppg-bp for hypertension), "
            "or give your own labels with --labels."
        )
    kind = options.kind or (None if options.channel else "ppg")
    cohort = read_folder(folder, replace(options, kind=kind), tasks)
    partial = partial_copy("capnobase", len(_capnobase_files(folder)), 42, "cases")
    return replace(cohort, findings=(*partial, *cohort.findings))


def _tossed(files: list[Path]) -> Cohort:
    """Half the cases at random are "heads". Any score above chance is then a leak."""
    sides = np.random.default_rng(0).permutation(np.resize(["heads", "tails"], len(files)))
    members = [
        Member.whole(recording.name, recording, recording.name, side)
        for recording, side in zip(
            open_recordings(files, DataOptions(kind="ppg")), sides, strict=True
        )
    ]
    return assemble("capnobase", members, _COIN_TOSS, [], positive="heads")


def _own_task(name: str, options: DataOptions, tasks: Sequence[str], own: Sequence[str]) -> str:
    if options.labels is not None or options.kind == "ecg":
        raise CardiokitError(f"{name} is PPG with its own labels. Leave out --labels and --kind.")
    refuse_columns(options, name)
    return choose_task(options.task, tasks, own)


def _read_liu2022(folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
    task, files = _own_task("liu2022", options, tasks, _LIU_TASKS), liu_files(folder)
    members = [member for path in files for member in liu_members(path)]
    if bare := sorted({member.patient for member in members if member.labels is None}):
        raise CardiokitError(f"{listing(bare)} in {folder}: there is no variable 'labels'.")
    part = Finding(
        "partial_copy",
        f"This folder holds {len(members):,} segments of {len(files)} patients; "
        "only the study's validation and test patients are published.",
    )
    cohort = assemble("liu2022", members, task, [part])
    if task == "af":
        labels = np.where(cohort.labels == "AF", "AF", "not AF")
        return replace(cohort, labels=labels, positive="AF")
    if task == "arrhythmia":
        labels = np.where(cohort.labels == "sinus", "sinus", "arrhythmia")
        return replace(cohort, labels=labels, positive="arrhythmia")
    return cohort


def _ppg_bp_labels(subjects: pd.DataFrame, task: str) -> tuple[pd.Series, str | None]:
    if task in _DIAGNOSES:
        name = task.replace("-", " ")
        diagnosed = as_text(subjects[find_column(subjects, name)]).notna()
        return diagnosed.map({True: name, False: f"no {name}"}), name
    stages = as_text(subjects[find_column(subjects, "Hypertension")])
    if task == "hypertension-stages":
        return stages, None
    raised = stages.str.startswith("stage")
    return raised.map({True: "hypertension", False: "no hypertension"}), "hypertension"


def _read_ppg_bp(folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
    """The pressures define the hypertension classes, so they are not even covariates."""
    task, files = _own_task("ppg-bp", options, tasks, _PPG_BP_TASKS), ppg_bp_files(folder)
    table = read_table(folder / PPG_BP_TABLE)
    table = table.set_index(as_text(table[find_column(table, "subject_ID")]))
    owners = [path.stem.split("_")[0] for path in files]
    if stray := [
        p.name for p, owner in zip(files, owners, strict=True) if owner not in table.index
    ]:
        raise CardiokitError(f"{PPG_BP_TABLE} has no row for {listing(stray)}. Move those out.")
    subjects = table.loc[owners].reset_index(drop=True)
    labels, positive = _ppg_bp_labels(subjects, task)
    recordings = open_recordings(files, DataOptions(fs=options.fs or PPG_BP_RATE_HZ, kind="ppg"))
    members, copies = join_copies(
        [
            Member.whole(recording.name, recording, owner, label)
            for recording, owner, label in zip(recordings, owners, labels, strict=True)
        ]
    )
    age = as_numbers(subjects[find_column(subjects, "Age(year)")])
    sex = as_text(subjects[find_column(subjects, "Sex(M/F)")])
    return assemble(
        "ppg-bp",
        members,
        task,
        [*partial_copy("ppg-bp", len(set(owners)), 219, "subjects"), *copies],
        positive=positive,
        covariates=pd.DataFrame({"age": age, "sex": sex}),
        baseline=("age",),
    )


CAPNOBASE = Dataset(
    "capnobase",
    "CapnoBase, 42 eight-minute cases with marked pulses and no diagnosis",
    "ppg",
    "Karlen and others (2013)",
    "no redistribution",
    "https://doi.org/10.5683/SP2/NLB8IT",
    matches=lambda folder: bool(_capnobase_files(folder)),
    read=_read_capnobase,
    manual="Open https://doi.org/10.5683/SP2/NLB8IT and download the *_8min.mat files.",
)
LIU2022 = Dataset(
    "liu2022",
    "Six rhythms in ten-second PPG segments of ablation patients",
    "ppg",
    "Liu and others (2022)",
    "no redistribution",
    _LIU_REPOSITORY,
    matches=lambda folder: bool(liu_files(folder)),
    read=_read_liu2022,
    tasks=_LIU_TASKS,
    remotes=lambda fetch: [Remote(f"{_LIU_REPOSITORY}/archive/{_LIU_COMMIT}.zip", "liu2022.zip")],
)
PPG_BP = Dataset(
    "ppg-bp",
    "Fingertip PPG and hypertension, 219 people",
    "ppg",
    "Liang and others (2018)",
    "CC0",
    "https://figshare.com/articles/dataset/PPG-BP_Database_zip/5459299",
    matches=lambda folder: (folder / PPG_BP_TABLE).is_file() and bool(ppg_bp_files(folder)),
    read=_read_ppg_bp,
    tasks=_PPG_BP_TASKS,
    remotes=lambda fetch: [
        Remote(
            "https://ndownloader.figshare.com/files/9441097",
            "ppg-bp.zip",
            "md5:3b8eae44f45799aeb3c5f55af8589828",
        )
    ],
)
DATASETS = (CAPNOBASE, LIU2022, PPG_BP)
