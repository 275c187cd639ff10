"""Telling a table's identifiers from its features, and its numbers from its categories."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cardiokit.core.errors import CardiokitError, listing
from cardiokit.io.tables.cells import as_numbers, as_text, match_column, try_numbers

MOST_CATEGORIES = 50

_PERSON = "patient|pat|pt|subject|subj|usubj|participant|person|individual|case|record|rand"
_PERSON_ID = re.compile(
    rf"({_PERSON}) ?(id|no|nr|num|number|code|key|name)|patient|subject|participant|person"
    r"|(p|e|s|u|uu)id|mrn|id|identifier|((first|last|full) )?name|(medical record|nhs) number"
)
_OTHER_ID = re.compile(
    r".+ (id|identifier|uuid)|id .+|unnamed 0|index|row( (no|number))?|s ?no|seqn|record"
    r"|(visit|encounter|sample|study|serial|accession) ?(id|no|nr|number)"
)
_PLACE = re.compile(
    r"(study )?(site|hospital|cent(er|re)|clinic|ward|dataset)( ?(id|name|code|no))?"
)
_DATE = r"\d{1,4}[-/.](?:\d{1,2}|[a-z]{3})[-/.]\d{1,4}.*"


def words(name: str) -> str:
    """A column name as lower-case words: "PatientID" and "patient_id" give "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no "))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def names_a_person(name: str) -> bool:
    """Whether a column's name says that it identifies a person."""
    return _PERSON_ID.fullmatch(words(name)) is not None


def names_a_place(name: str) -> bool:
    """Whether a column's name says that it identifies a hospital or a source of data."""
    return _PLACE.fullmatch(words(name)) is not None


def named_as_id(name: str) -> bool:
    """Whether the name alone says that a column identifies something."""
    return names_a_person(name) or _OTHER_ID.fullmatch(words(name)) is not None


def is_id(cells: pd.Series) -> bool:
    """Whether a column holds identifiers or row numbers, by its name or its values."""
    if named_as_id(str(cells.name)):
        return cells.nunique() > 2
    if cells.nunique() < min(20, max(len(cells), 10)):
        return False
    numbers, other = try_numbers(cells)
    if other.any():  # codes such as P001, P002
        prefixes = as_text(cells).dropna().str.extract(r"^([a-z]+)[ _-]?\d+$")[0]
        return bool(prefixes.notna().all() and prefixes.nunique() == 1)
    whole = bool((numbers % 1 == 0).all())
    dense = numbers.max() - numbers.min() < 1.5 * len(numbers)
    return whole and numbers.is_unique and (dense or numbers.is_monotonic_increasing)


def may_be_patient(cells: pd.Series) -> bool:
    """Whether an ID column repeats as a patient's would."""
    name, present = words(str(cells.name)), as_text(cells).dropna()
    if present.is_unique or names_a_place(name) or name in {"unnamed 0", "index", "row"}:
        return False
    return names_a_person(name) or present.nunique() >= max(10, len(cells) ** 0.5)


def typed(cells: pd.Series) -> pd.Series | str:
    """The column as floats or as categories, or else why it cannot be a feature."""
    numbers, other = try_numbers(cells)
    if not other.any():
        return numbers if numbers.notna().any() else "empty"
    grades = numbers.nunique() <= 10 and other.sum() > max(2, 0.02 * len(cells))  # 0, 1, 2, 3+
    if numbers.count() > other.sum() and not grades:
        return as_numbers(cells)
    text = as_text(cells)
    if text.dropna().str.fullmatch(_DATE).mean() > 0.9:
        return "dates"
    if text.nunique() > min(MOST_CATEGORIES, max(10, len(text) / 2)):
        return "free text or too many categories"
    return text


def conform(cells: pd.DataFrame, numeric: Mapping[str, bool], source: str) -> pd.DataFrame:
    """The named columns of another table, each as numbers or categories as it was in training."""
    found = {name: match_column(cells.columns, name) for name in numeric}
    if absent := [name for name, match in found.items() if match is None]:
        raise CardiokitError(
            f"{source} lacks columns that the model needs: {listing(absent)}. "
            f"It has: {listing(cells.columns)}. Add or rename them; their cells may be empty."
        )
    return pd.DataFrame(
        {
            name: (as_numbers if numeric[name] else as_text)(cells[match])
            for name, match in found.items()
        }
    )


def numeric_columns(features: pd.DataFrame) -> dict[str, bool]:
    """For each typed column, whether it holds numbers."""
    return {str(name): dtype == np.float64 for name, dtype in features.dtypes.items()}
