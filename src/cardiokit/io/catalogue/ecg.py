"""The catalogue's ECG datasets, all from PhysioNet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, listing
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.io.catalogue.dataset import Dataset
from cardiokit.io.catalogue.publishers import (
    PHYSIONET,
    PHYSIONET_LICENCE,
    or_own_labels,
    partial_copy,
    physionet_files,
)
from cardiokit.io.catalogue.references import DS1, DS2, PACED, read_afdb
from cardiokit.io.cohorts.recordings import Member, annotated_members, assemble, open_recordings
from cardiokit.io.cohorts.tasks import TASKS, choose_task
from cardiokit.io.delimited import open_text

_INTERVALS_PER_ROW = 30
_CINC_RHYTHMS = {"N": "normal", "A": "AF", "O": "other", "~": "noisy"}
_CINC_TASKS = ("rhythm", "af")
_CINC_LABELS = ("REFERENCE-v3.csv", "REFERENCE.csv")  # the revised labels first


@dataclass(frozen=True)
class _Database:
    """WFDB records with `.atr` files, known by their names and rate."""

    name: str
    names: str
    rate_hz: int
    n_records: int
    tasks: tuple[str, ...]

    def matches(self, folder: Path) -> bool:
        headers = self.headers(folder)
        names = [path.stem for path in folder.glob("[!.]*.hea")]
        if not headers or not all(re.fullmatch(self.names, name) for name in names):
            return False
        return f" {self.rate_hz} " in headers[0].read_text("latin-1")

    def headers(self, folder: Path) -> list[Path]:
        return sorted(p for p in folder.glob("[!.]*.hea") if p.with_suffix(".atr").is_file())

    def read(self, folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
        task = choose_task(options.task, tasks, self.tasks)
        return self.cohort(self.headers(folder), options, task)

    def cohort(self, headers: list[Path], options: DataOptions, task: str) -> Cohort:
        marked = {path.stem: (path, path.with_suffix(".atr")) for path in headers}
        members = annotated_members(marked, options, task)
        findings = partial_copy(self.name, len(headers), self.n_records, "records")
        return assemble(self.name, members, task, findings, positive=TASKS[task].positive)


_MITDB = _Database(
    "mitdb",
    "|".join(DS1 + DS2 + PACED),
    360,
    48,
    ("aami", "nine-beats", "abnormal-minute", "af-windows"),
)
_SVDB = _Database("svdb", r"8\d\d", 128, 78, ("aami", "abnormal-minute"))
_AFDB = _Database("afdb", r"0[03-8]\d{3}", 250, 25, ("af-windows", "af-intervals"))
_CUDB = _Database("cudb", r"cu\d\d", 250, 35, ("vf-windows",))


def _read_mitdb(folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
    cohort = _MITDB.read(folder, options, tasks)
    records = cohort.ids["record"]
    train, test = (records.isin(half).to_numpy() for half in (DS1, DS2))
    splits = {"ds1-ds2": (train, test)} if train.any() and test.any() else {}
    if not {"201", "202"} <= set(cohort.patients):
        return replace(cohort, splits=splits)
    finding = Finding("patients", "Records 201 and 202 are one person, and count as one patient.")
    patients = np.where(np.isin(cohort.patients, ("201", "202")), "201+202", cohort.patients)
    return replace(cohort, splits=splits, patients=patients, findings=(*cohort.findings, finding))


def _read_afdb(folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
    """Two records were published without signals, and a copy may hold none at all."""
    signals = [path for path in _AFDB.headers(folder) if path.with_suffix(".dat").is_file()]
    task = choose_task(options.task, tasks if signals else ["af-intervals"], _AFDB.tasks)
    if task == "af-intervals":
        return _af_intervals(_AFDB.headers(folder))
    if not signals:
        raise CardiokitError(
            f"{folder} holds afdb's annotations but no signals. Download them with "
            "'cardiokit datasets afdb', or use --task af-intervals."
        )
    return replace(_AFDB, n_records=23).cohort(signals, options, task)


def _af_intervals(headers: Sequence[Path]) -> Cohort:
    """A table with one row per run of intervals that is wholly in AF or wholly outside it."""
    n, rows, ids = _INTERVALS_PER_ROW, [], []
    for header in headers:
        record = read_afdb(header)
        time_s = record.beats.time_s
        runs = np.arange(0, len(time_s) - n, n)[:, None] + np.arange(n + 1)
        rhythms = record.beat_rhythms[runs]
        in_af = (rhythms == "AFIB").all(axis=1)
        kept = in_af | ~np.isin(rhythms, ("AFIB", "AFL")).any(axis=1)
        rows.append(np.diff(time_s[runs[kept]]))
        start_s, label = time_s[runs[kept, 0]], np.where(in_af[kept], "AF", "not AF")
        ids.append(pd.DataFrame({"record": header.stem, "start_s": start_s, "label": label}))
    intervals_s, known = np.vstack(rows), pd.concat(ids, ignore_index=True)
    names = [f"interval_{i}_s" for i in range(1, n + 1)] + [f"change_{i}_s" for i in range(1, n)]
    table = pd.DataFrame(np.hstack([intervals_s, np.abs(np.diff(intervals_s))]), columns=names)
    note = Finding(
        "intervals_only",
        f"No signal was read: each row holds {n} intervals between the database's own beat times.",
    )
    return Cohort(
        "afdb",
        "table",
        table,
        known[["record", "start_s"]],
        known["record"].to_numpy(str),
        labels=known["label"].to_numpy(str),
        task="af-intervals",
        positive="AF",
        findings=(*partial_copy("afdb", len(headers), _AFDB.n_records, "records"), note),
    )


def _cinc_labels(folder: Path) -> dict[str, str]:
    """Each record's rhythm, or nothing if the folder has no label file of this form."""
    path = next((folder / name for name in _CINC_LABELS if (folder / name).is_file()), None)
    if path is None:
        return {}
    with open_text(path) as file:
        rows = [line.strip().split(",") for line in file if line.strip()]
    if not all(len(row) == 2 and row[1] in _CINC_RHYTHMS for row in rows):
        return {}
    return {name: _CINC_RHYTHMS[code] for name, code in rows}


def _read_cinc2017(folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
    task = choose_task(options.task, tasks, _CINC_TASKS)
    rhythms = _cinc_labels(folder)
    headers = {name: path for name in rhythms if (path := folder / f"{name}.hea").is_file()}
    if stray := sorted(path.stem for path in folder.glob("[!.]*.hea") if path.stem not in rhythms):
        raise CardiokitError(
            f"The REFERENCE file in {folder} has no label for {listing(stray)}. "
            "Add their rows, or move those records out."
        )
    if task == "af":
        rhythms = {name: "AF" if rhythm == "AF" else "not AF" for name, rhythm in rhythms.items()}
    recordings = open_recordings(list(headers.values()), options)
    members = [
        Member.whole(name, recording, name, rhythms[name])
        for name, recording in zip(headers, recordings, strict=True)
    ]
    findings = [
        *partial_copy("cinc2017", len(members), 8_528, "records"),
        Finding("patients", "The publisher names no patients, so each record is taken as one."),
    ]
    return assemble("cinc2017", members, task, findings, positive="AF" if task == "af" else None)


def _entry(name: str, title: str, credit: str, project: str, wanted: str, **how: Any) -> Dataset:
    how["read"] = partial(or_own_labels, how["read"])
    page, remotes = (
        f"{PHYSIONET}/content/{project}/1.0.0/",
        partial(physionet_files, project, wanted),
    )
    return Dataset(name, title, "ecg", credit, PHYSIONET_LICENCE, page, remotes=remotes, **how)


def _database_entry(database: _Database, title: str, credit: str, read: Any = None) -> Dataset:
    wanted = rf"(?:{database.names})\.(?:hea|dat|atr|qrsc?)"
    how = {"matches": database.matches, "read": read or database.read, "tasks": database.tasks}
    return _entry(database.name, title, credit, database.name, wanted, **how)


MITDB = _database_entry(
    _MITDB, "MIT-BIH Arrhythmia, 48 half hours", "Moody and Mark (2001)", _read_mitdb
)
SVDB = _database_entry(
    _SVDB, "MIT-BIH Supraventricular Arrhythmia, 78 half hours", "Greenwald (1990)"
)
AFDB = _database_entry(
    _AFDB, "MIT-BIH Atrial Fibrillation, 25 ten-hour records", "Moody and Mark (1983)", _read_afdb
)
CUDB = _database_entry(
    _CUDB, "Creighton University Ventricular Tachyarrhythmia, 35 records", "Nolle and others (1986)"
)
CINC2017 = _entry(
    "cinc2017",
    "PhysioNet/CinC Challenge 2017, 8,528 short single-lead strips",
    "Clifford and others (2017)",
    "challenge-2017",
    r"training2017\.zip|REFERENCE-v3\.csv",
    matches=lambda folder: bool(_cinc_labels(folder)) and any(folder.glob("*.hea")),
    read=_read_cinc2017,
    tasks=_CINC_TASKS,
)
DATASETS = (MITDB, SVDB, AFDB, CUDB, CINC2017)
