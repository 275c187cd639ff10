"""Reading table cells as numbers or text, and finding columns by name."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from cardiokit.core.errors import CardiokitError, listing, unknown
from cardiokit.io.numbers import MISSING

_PLAIN_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
# Categories in a text column, but gaps among numbers.
_NO_NUMBER = ["none", "unknown", "unk", "nd", "not done", "not measured", "not recorded"]


def name_key(name: object) -> str:
    """A column name without its case, spaces, underscores and dots."""
    return re.sub(r"[\s_.]+", "", str(name).casefold())


def match_column(columns: Iterable[str], name: str) -> str | None:
    """The column called `name`, exactly or else as the only loose match."""
    columns = list(columns)
    if name in columns:
        return name
    matches = [column for column in columns if name_key(column) == name_key(name)]
    return matches[0] if len(matches) == 1 else None


def find_column(columns: Iterable[str], name: str, what: str = "column") -> str:
    """As `match_column`, but an absent name is an error."""
    columns = list(columns)
    if (match := match_column(columns, name)) is None:
        raise unknown(what, name, columns)
    return match


def lines(index: Iterable[object], most: int = 8) -> str:
    """Rows as a message names them."""
    index = list(index)
    return f"row{'s' if len(index) > 1 else ''} {listing(index, most)}"


def by_value(cells: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Convert each distinct cell once."""
    codes, distinct = pd.factorize(cells)
    converted = convert(pd.Series(distinct)).array.take(codes, allow_fill=True)
    return pd.Series(converted, index=cells.index, name=cells.name)


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as comparable text: case and spacing folded, 1.0 as 1, and missing markers as NaN."""
    return by_value(cells, lambda distinct: _tidy(distinct).str.lower())


def as_labels(cells: pd.Series) -> pd.Series:
    """As `as_text`, but each value keeps its commonest spelling."""
    spelt = by_value(cells, _tidy)
    if spelt.nunique() == spelt.str.lower().nunique():
        return spelt
    spellings = spelt.value_counts().sort_index().sort_values(kind="stable").index
    return spelt.str.lower().map(dict(zip(spellings.str.lower(), spellings, strict=True)))


def try_numbers(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The cells as floats, and a mask of those that hold something else."""
    if pd.api.types.is_numeric_dtype(cells):
        numbers = cells.astype(float)
        return numbers.where(np.isfinite(numbers)), np.isinf(numbers)
    text = as_text(cells)
    numbers = by_value(text, _floats)
    other = text.notna() & ~np.isfinite(numbers) & ~text.isin(_NO_NUMBER)
    return numbers.mask(other), other


def as_numbers(cells: pd.Series) -> pd.Series:
    """The cells as floats, NaN where missing. Anything else is an error."""
    numbers, other = try_numbers(cells)
    if other.any():
        raise CardiokitError(
            f"Column '{cells.name}' holds numbers, but has '{cells[other].iloc[0]}' "
            f"({lines(cells.index[other])}). Correct or empty those cells, or --drop the column."
        )
    return numbers


def _tidy(distinct: pd.Series) -> pd.Series:
    text = distinct.astype("str")
    if text.str.isascii().all() and text.str.isalnum().all():  # such as a million IDs
        return text.mask(text.str.lower().isin(MISSING))
    text = text.str.normalize("NFKC").str.replace(r"\s+", " ", regex=True).str.strip()
    text = text.str.replace(r"^([+-]?\d+)\.0*$", r"\1", regex=True)
    return text.mask(text.str.lower().isin(MISSING))


def _floats(distinct: pd.Series) -> pd.Series:
    text = distinct.astype("str").replace(_TRUTH)
    return text.where(text.str.fullmatch(_PLAIN_NUMBER)).astype("float64[pyarrow]").astype(float)
