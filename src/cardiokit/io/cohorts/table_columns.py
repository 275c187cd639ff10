"""Telling a table's identifiers from its features."""

import re

import numpy as np
import pandas as pd

from cardiokit.io.tables.cells import as_text
from cardiokit.io.tables.quantities import Quantities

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
_NUMBERED = re.compile(r"(.+ )?(no|nr|num|number|key)")
#: Long codes of letters and digits, such as pseudonyms and hashes.
_TOKEN = r"[a-z0-9_-]{6,}"


def words(name: str) -> str:
    """A column name as lower-case words: "PatientID" and "patient_id" give "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("#", " no "))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def names_a_person(name: str) -> bool:
    """Whether a column's name says that it identifies a person."""
    return _PERSON_ID.fullmatch(words(name)) is not None


def may_name_a_stay(name: str) -> bool:
    """Whether a `name` for a person's ID is also used for one admission, as "case_no" is."""
    return re.match(r"case|record|id", words(name)) is not None


def names_a_place(name: str) -> bool:
    """Whether a column's name says that it identifies a hospital or a source of data."""
    return _PLACE.fullmatch(words(name)) is not None


def named_as_id(name: str) -> bool:
    """Whether the name alone says that a column identifies something."""
    return names_a_person(name) or _OTHER_ID.fullmatch(words(name)) is not None


def is_id(cells: pd.Series, read: Quantities) -> bool:
    """Whether the `cells` that were `read` are identifiers or row numbers, by name or by value."""
    if named_as_id(str(cells.name)):
        return cells.nunique() > 2
    numbers, fewest = read.values, min(20, max(len(cells), 10))
    if read.other.any():
        text = as_text(cells).dropna()
        if (n_distinct := text.nunique()) < fewest:
            return False
        prefixes = text.str.extract(r"^([a-z]+)[ _-]?\d+$")[0]  # codes such as P001, P002
        if prefixes.notna().all() and prefixes.nunique() == 1:
            return True
        mixed = (
            text.str.contains(r"\d") & text.str.contains("[a-z]") & ~text.str.contains("-[a-z]{3}-")
        )
        return bool(
            n_distinct == len(text) and text.str.fullmatch(_TOKEN).all() and mixed.mean() > 0.9
        )
    if not ((numbers % 1 == 0) & read.bare).all() or len(np.unique(numbers)) < max(
        fewest, len(numbers)
    ):
        return False
    dense = np.ptp(numbers) < 1.5 * len(numbers)
    numbered = numbers.min() >= 1_000 and _NUMBERED.fullmatch(words(str(cells.name)))
    return bool(dense or numbered or (np.diff(numbers) > 0).all())


def may_be_patient(cells: pd.Series) -> bool:
    """Whether an ID column repeats as a patient's would."""
    name, present = words(str(cells.name)), as_text(cells).dropna()
    if present.is_unique or names_a_place(name) or name in {"unnamed 0", "index", "row"}:
        return False
    return names_a_person(name) or present.nunique() >= max(10, len(cells) ** 0.5)
