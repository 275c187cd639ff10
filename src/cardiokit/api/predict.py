"""`cardiokit.predict`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cardiokit.api.inputs import output_file
from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError
from cardiokit.core.files import write_csv
from cardiokit.core.options import DataOptions
from cardiokit.core.parallel import single_threaded_libraries, workers
from cardiokit.core.recording import SignalKind
from cardiokit.evaluation.results import beside_ids, probability_columns
from cardiokit.io.cohorts.data import locate, open_table
from cardiokit.io.cohorts.folders import read_unlabelled
from cardiokit.io.cohorts.tables import unlabelled_cohort
from cardiokit.models.explanation import shapley_values
from cardiokit.models.model import Model
from cardiokit.models.model_file import load_model
from cardiokit.recipes.front_ends.front_end import Rows
from cardiokit.recipes.problem import sample_means

Source: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path]
_N_REASONS = 3


def predict(
    model: Model | str | Path,
    data: Source,
    out: str | Path | None = None,
    *,
    explain: bool = False,
    fs: float | None = None,
    kind: SignalKind | None = None,
    channel: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Apply a model to a table or to recordings; also write the result as CSV to `out`.

    Rows keep their order and ID columns, and gain `predicted`, `probability_<class>` and `flags`,
    which names values unlike any in training. `explain` adds `explanation` and, for each input,
    `effect_<name>`: how far it moved the probability of the positive (or else the predicted)
    class from `typical_probability`. `attrs["notes"]` of the result holds remarks for people.
    """
    path = output_file(out, model, *(data if isinstance(data, list | tuple) else [data]))
    model = model if isinstance(model, Model) else load_model(model)
    with workers(jobs, scheduler), single_threaded_libraries():
        cohort = _read(model, data, DataOptions(fs=fs, kind=kind, channel=channel))
        rows = model.front_end.rows(cohort)
        probabilities = model.pipeline.probabilities(rows.values, rows.owner)
        predicted = model.pipeline.calibration.decide(probabilities)
        columns = {"predicted": np.array(model.classes)[predicted]}
        columns |= probability_columns(model.classes, probabilities)
        if model.positive is not None:
            columns["positive_class"] = np.full(len(predicted), model.positive)
        columns["flags"] = _flags(model, cohort, rows)
        if explain:
            columns |= _explanation(model, rows, probabilities, predicted)
    table = beside_ids(cohort.ids, columns)
    table.attrs["notes"] = [finding.message for finding in cohort.findings]
    if n_flagged := np.count_nonzero(columns["flags"] != ""):
        table.attrs["notes"].append(
            f"{n_flagged:,} row(s) are unlike the training data: see flags."
        )
    if path is not None:
        write_csv(table, path)
    return table


def _read(model: Model, data: Source, options: DataOptions) -> Cohort:
    if model.kind == "table":
        table = open_table(data) if isinstance(data, str | Path | pd.DataFrame) else None
        if table is None:
            raise CardiokitError("This model reads a table. Give it one CSV, xlsx or Parquet file.")
        numeric = {column.name: not column.categories for column in model.front_end.schema}
        return unlabelled_cohort(table, numeric, model.id_columns)
    if isinstance(data, pd.DataFrame):
        raise CardiokitError("This model reads recordings. Give it their files or their folder.")
    from cardiokit.signal.detection import find_beats

    if (
        isinstance(data, str)
        and data.replace("-", "").isalnum()
        and not Path(f"{data}.hea").exists()
    ):
        data = locate(data)[0]
    return read_unlabelled(data, options, model.kind, model.task, find_beats)


def _flags(model: Model, cohort: Cohort, rows: Rows) -> Any:
    flags = np.full(len(cohort), "", dtype=object)
    for column in model.front_end.schema:
        unfamiliar = column.unfamiliar(cohort.features[column.name]).to_numpy()
        usual = "a training category" if column.categories else "within the training range"
        flags[unfamiliar] += f"{column.name} is not {usual}; "
    missing = sample_means(np.isnan(rows.values).mean(axis=1, keepdims=True), rows.owner)[:, 0]
    if model.kind == "table":
        flags[missing > 0.5] += "most features are missing; "
    else:
        flags[missing == 1] += "no usable signal; "
    return np.array([flag.removesuffix("; ") for flag in flags], dtype=object)


def _explanation(
    model: Model, rows: Rows, probabilities: Floats, predicted: Ints
) -> dict[str, Any]:
    explained = predicted
    if model.positive is not None:
        explained = np.full(len(predicted), model.classes.index(model.positive))
    names, effects = shapley_values(model, rows, explained)
    largest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :_N_REASONS]
    reasons = [
        "; ".join(f"{names[j]} {row[j]:+.2f}" for j in top if abs(row[j]) >= 0.005)
        for row, top in zip(effects, largest, strict=True)
    ]
    typical = probabilities[np.arange(len(explained)), explained] - effects.sum(axis=1)
    each = {f"effect_{name}": effects[:, j] for j, name in enumerate(names)}
    return {"explanation": reasons, "typical_probability": typical, **each}
