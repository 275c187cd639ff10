"""`cardiokit.predict`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cardiokit.api.inputs import DataKeywords, data_options, output_file
from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError
from cardiokit.core.files import write_csv
from cardiokit.core.options import DataOptions
from cardiokit.core.parallel import single_threaded_libraries, workers
from cardiokit.core.recording import SignalKind
from cardiokit.evaluation.rare_outcomes import LOW_SENSITIVITY
from cardiokit.evaluation.results import beside_ids, probability_columns
from cardiokit.io.cohorts.data import locate, open_table, refuse_table_options
from cardiokit.io.cohorts.folders import read_unlabelled
from cardiokit.io.cohorts.tables import check_missing, unlabelled_cohort
from cardiokit.io.tables.cells import find_column, match_column
from cardiokit.models.explanation import shapley_values
from cardiokit.models.model import Model
from cardiokit.models.model_file import load_model
from cardiokit.models.table_flags import shifted_columns
from cardiokit.recipes.front_ends.front_end import Rows
from cardiokit.recipes.front_ends.table import reading_of
from cardiokit.recipes.problem import sample_means

Source: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path]
_N_REASONS = 3


def predict(
    model: Model | str | Path,
    data: Source,
    out: str | Path | None = None,
    *,
    explain: bool = False,
    sheet: str | None = None,
    categorical: str | Sequence[str] = (),
    missing: str | float | Sequence[str | float] = (),
    fs: float | None = None,
    kind: SignalKind | None = None,
    channel: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Apply a model to a table or to recordings; also write the result as CSV to `out`.

    Parameters
    ----------
    model : a model or its file
    data : a table, or recordings and folders of them
    out : the CSV file to write
    explain : add `explanation` and, for each input, `effect_<name>`: how far it moved the
        probability of the positive (or else the predicted) class from `typical_probability`
    sheet, categorical, missing : how to read a table, beyond what the model remembers
    fs, kind, channel : how to read recordings
    jobs, scheduler : where to compute

    Returns
    -------
    The rows in order, with their ID columns, `predicted`, `probability_<class>` and `flags`, which
    names values unlike any in training. A sample with no usable signal has only its flag.
    `attrs["notes"]` holds remarks for people.
    """
    path = output_file(out, model, *(data if isinstance(data, list | tuple) else [data]))
    model = model if isinstance(model, Model) else load_model(model)
    cells: DataKeywords = {"sheet": sheet, "categorical": categorical, "missing": missing}
    options = replace(data_options(cells), fs=fs, kind=kind, channel=channel)
    with workers(jobs, scheduler), single_threaded_libraries():
        cohort = _read(model, data, options)
        rows = model.front_end.rows(cohort)
        probabilities = model.pipeline.probabilities(rows.values, rows.owner)
        predicted = model.pipeline.calibration.decide(probabilities)
        answers: dict[str, Any] = {"predicted": np.array(model.classes)[predicted]}
        answers |= probability_columns(model.classes, probabilities)
        reasons = _explanation(model, rows, probabilities, predicted) if explain else {}
        if model.kind == "table":
            flags, notes = _table_flags(model, cohort, rows)
        else:
            flags, notes = _signal_flags(cohort, rows)
            answers, reasons = (
                {name: pd.Series(column).mask(flags != "") for name, column in each.items()}
                for each in (answers, reasons)
            )
    if model.positive is not None:
        answers["positive_class"] = np.full(len(predicted), model.positive)
    table = beside_ids(cohort.ids, answers | {"flags": flags} | reasons)
    table.attrs["notes"] = [*(f.message for f in cohort.findings), *notes, *_model_notes(model)]
    if path is not None:
        write_csv(table, path)
    return table


def _read_table(model: Model, data: Source, options: DataOptions) -> Cohort:
    front_end = model.front_end
    learnt = reading_of(front_end.version, front_end.schema, front_end.options)
    table = None
    if isinstance(data, str | Path | pd.DataFrame):
        table = open_table(data, None, options.sheet, learnt.sheet)
    if table is None:
        raise CardiokitError("This model reads a table. Give it one CSV, xlsx or Parquet file.")
    for name in options.categorical:
        if (match := match_column(learnt.columns, name)) is None:
            find_column(table.cells, name)
        elif match in learnt.ranges:
            raise CardiokitError(
                f"The model learnt '{match}' as numbers. Train it again with --categorical."
            )
    check_missing(table.cells, options.missing)
    learnt = replace(learnt, missing=(*learnt.missing, *options.missing))
    return unlabelled_cohort(table, learnt, model.id_columns)


def _read(model: Model, data: Source, options: DataOptions) -> Cohort:
    if model.kind == "table":
        return _read_table(model, data, options)
    refuse_table_options(options)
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


def _table_flags(model: Model, cohort: Cohort, rows: Rows) -> tuple[Texts, list[str]]:
    """Each row's flags, and notes on them."""
    shifted = shifted_columns(model.front_end, cohort.features, model.reference)
    flags = np.full(len(cohort), "".join(f"{phrase}; " for phrase in shifted.values()), object)
    for column in model.front_end.schema:
        if column.name not in shifted:
            unfamiliar = column.unfamiliar(cohort.features[column.name]).to_numpy()
            usual = "a training category" if column.categories else "within the training range"
            flags[unfamiliar] += f"{column.name} is not {usual}; "
    flags[np.isnan(rows.values).mean(axis=1) > 0.5] += "most features are missing; "
    notes = [f"Check the table before using any prediction: {each}." for each in shifted.values()]
    if n_flagged := np.count_nonzero(flags != ""):
        notes.append(f"{n_flagged:,} row(s) are unlike the training data: see flags.")
    return np.array([flag.removesuffix("; ") for flag in flags], dtype=object), notes


def _signal_flags(cohort: Cohort, rows: Rows) -> tuple[Texts, list[str]]:
    """Why each sample gets no prediction, if it gets none, and a note on those."""
    from cardiokit.models.signal_flags import unusable_reasons

    missing = sample_means(np.isnan(rows.values).mean(axis=1, keepdims=True), rows.owner)[:, 0]
    flags = [
        f"no usable signal: {reason}" if reason else "no usable signal" * empty
        for reason, empty in zip(unusable_reasons(cohort), (missing == 1).tolist(), strict=True)
    ]
    n_flagged = sum(map(bool, flags))
    note = f"{n_flagged:,} sample(s) have no usable signal, and so no prediction: see flags."
    return np.array(flags, dtype=object), [note] if n_flagged else []


def _model_notes(model: Model) -> list[str]:
    match model.performance:
        case {"metrics": {"sensitivity": {"value": float(found)}}} if (
            model.positive is not None and found < LOW_SENSITIVITY
        ):
            return [
                f"On new patients this model's threshold found {found:.0%} of the cases. Go by the "
                "probabilities, or train it again with --set decision=balanced."
            ]
    return []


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
