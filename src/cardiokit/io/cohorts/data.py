"""From DATA, in any of its forms, to a cohort."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, listing, unknown
from cardiokit.core.options import DataOptions
from cardiokit.core.table import Table
from cardiokit.io.catalogue.dataset import Dataset
from cardiokit.io.catalogue.registry import CATALOGUE, by_layout, dataset_folder, is_present
from cardiokit.io.catalogue.tables import TableFiles
from cardiokit.io.cohorts.folders import read_folder
from cardiokit.io.cohorts.labels import choose_positive
from cardiokit.io.cohorts.tables import table_cohort
from cardiokit.io.tables.margins import without_margins
from cardiokit.io.tables.reading import load_table, refuse_sheet

Data: TypeAlias = str | Path | pd.DataFrame | Table | Cohort


def load_cohort(data: Data, options: DataOptions, tasks: Sequence[str] = ()) -> Cohort:
    """Read labelled data. `tasks` are the labellings that the recipe prefers."""
    cohort = _read(data, options, tasks)
    assert cohort.labels is not None
    labels, positive = choose_positive(cohort.labels, options.positive or cohort.positive)
    return replace(cohort, labels=labels, positive=positive, raw_labels=cohort.labels)


def load_test_cohort(data: Data, options: DataOptions, training: Cohort) -> Cohort:
    """Read an outside set with the columns and classes of `training`."""
    tasks = (training.task,)
    cohort = _read(data, options, tasks, training)
    if cohort.kind != training.kind:
        raise CardiokitError(
            f"--test holds {cohort.kind} data, but the training set holds {training.kind} data."
        )
    assert training.raw_labels is not None and training.labels is not None
    raw, first = np.unique(training.raw_labels, return_index=True)
    classes = dict(zip(np.char.lower(raw), training.labels[first], strict=True))
    labels = pd.Series(cohort.labels).str.lower().map(classes)
    if labels.isna().any():
        unseen = np.unique(np.asarray(cohort.labels)[labels.isna()])
        raise CardiokitError(
            f"{cohort.name} has labels that the training set lacks: {listing(unseen)}. "
            f"Use the same ones in both ({listing(raw)})."
        )
    return replace(cohort, labels=labels.to_numpy(dtype=str), positive=training.positive)


def locate(data: str | Path) -> tuple[Path, Dataset | None]:
    """The path that DATA means, and the catalogue dataset it holds, if any."""
    path = Path(data).expanduser()
    if path.exists():
        return path, by_layout(path) if path.is_dir() else None
    if (dataset := CATALOGUE.get(str(data).casefold())) is None:
        if path.suffix or len(path.parts) > 1:
            raise CardiokitError(f"There is no file or folder {path}. Check the path.")
        raise unknown("file, folder or dataset", data, CATALOGUE)
    if not is_present(dataset):
        raise CardiokitError(
            f"{dataset.name} is not in {dataset_folder(dataset.name)}. Get it with 'cardiokit "
            f"datasets {dataset.name}', or set CARDIOKIT_DATA to the folder that holds it."
        )
    return dataset_folder(dataset.name), dataset


def open_table(
    data: str | Path | pd.DataFrame | Table,
    task: str | None = None,
    sheet: str | None = None,
    usual_sheet: str | None = None,
) -> Table | None:
    """Open DATA if it is a table.

    Parameters
    ----------
    data : a path, a catalogue name or a table
    task : the labelling of a catalogue table
    sheet, usual_sheet : as for `load_table`

    Returns
    -------
    The table, or None for a folder of recordings.
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return load_table(data, sheet)
    path, dataset = locate(data)
    if dataset is not None and isinstance(dataset.read, TableFiles):
        refuse_sheet(sheet, dataset.name)
        return dataset.read.table(path, task)
    if path.is_dir():
        return None
    for files in (entry.read for entry in CATALOGUE.values()):
        if isinstance(files, TableFiles) and files.headerless and path.match(files.pattern):
            refuse_sheet(sheet, path)
            return files.open(path, task)
    if task is not None:
        raise CardiokitError("--task is for datasets. Name a table's label with --target.")
    return without_margins(load_table(path, sheet, usual_sheet))


def refuse_table_options(options: DataOptions) -> None:
    """Stop if `options` for the cells of a table were given with recordings."""
    sheet = options.labels is None and options.sheet  # a label file may be a workbook
    given = {"--sheet": sheet, "--categorical": options.categorical, "--missing": options.missing}
    if used := [option for option, value in given.items() if value]:
        raise CardiokitError(f"Recordings have no cells for {listing(used)}. Leave that out.")


def _read(
    data: Data, options: DataOptions, tasks: Sequence[str], training: Cohort | None = None
) -> Cohort:
    if isinstance(data, Cohort):
        return data
    learnt = None if training is None else training.reading
    sheet, usual_sheet = (options.sheet, None) if learnt is None else (None, learnt.sheet)
    if (table := open_table(data, options.task, sheet, usual_sheet)) is not None:
        if options.labels is not None:
            raise CardiokitError("--labels is for a folder of recordings. A table takes --target.")
        return table_cohort(table, options, learnt)
    refuse_table_options(options)
    assert isinstance(data, str | Path)
    path, dataset = locate(data)
    return (read_folder if dataset is None else dataset.read)(path, options, tasks)
