"""Reading table cells as numbers or text, and finding columns by name."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.errors import CardiokitError, listing, unknown
from cardiokit.io.numbers import MISSING

_PLAIN_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
# Categories in a text column, but gaps among numbers.
_NO_NUMBER = ["none", "unknown", "unk", "nd", "not done", "not measured", "not recorded"]
_DASHES = ("-", "−", "–", "—")
#: Results that show a dash in their column to mean negative: +, ++, +/-, and 1+ of a dipstick.
_PLUS = r"\++|\+ ?/? ?-|±|\(\+\)|1\+"
_GAPS = pa.array([*MISSING, *(marker.upper() for marker in MISSING), "NaN"], pa.large_string())


@lru_cache(maxsize=2**15)  # a wide table matches every name against every other
def name_key(name: str) -> str:
    """A column name without its case, spaces, underscores and dots."""
    return re.sub(r"[\s_.]+", "", str(name).casefold())


def match_column(columns: Collection[str], name: str) -> str | None:
    """The column called `name`, exactly or else as the only loose match."""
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


def as_text(cells: pd.Series, signs: bool | None = None, *, whole: bool = True) -> pd.Series:
    """Make cells comparable.

    Parameters
    ----------
    cells : a column
    signs : whether a dash means negative and not missing; by default, if the column has a plus
    whole : whether to write 1.0 as 1

    Returns
    -------
    Text with its case and spacing folded, and NaN for missing markers.
    """
    return by_value(cells, lambda distinct: _tidy(distinct, signs, whole).str.lower())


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
    if (plain := _all_plain(cells)) is not None:
        return pd.Series(plain, cells.index, name=cells.name), pd.Series(False, cells.index)
    text = as_text(cells)
    numbers = by_value(text, _floats)
    other = text.notna() & ~np.isfinite(numbers) & ~text.isin(_NO_NUMBER)
    return numbers.mask(other), other


def as_numbers(cells: pd.Series) -> pd.Series:
    """The cells as floats, NaN where missing. Anything else is an error."""
    numbers, other = try_numbers(cells)
    if other.any():
        raise stray_text(cells, other.to_numpy())
    return numbers


def stray_text(cells: pd.Series, stray: Bools, unit: str = "") -> CardiokitError:
    """The error for the `stray` ones among `cells` that are numbers, in `unit` if they have one."""
    return CardiokitError(
        f"Column '{cells.name}' holds numbers{unit and f' in {unit}'}, but has "
        f"'{cells[stray].iloc[0]}' ({lines(cells.index[stray])}). Correct or empty those cells, "
        "name the value with --missing, or --drop the column."
    )


def _all_plain(cells: pd.Series) -> Floats | None:
    """The quick way, for a column with nothing but plain numbers and gaps."""
    if cells.dtype != "str":
        return None
    text = pa.array(cells.array)
    try:
        text = compute.if_else(compute.is_in(text, _GAPS), None, text)
        numbers = np.array(text.cast("float64"))
    except pa.ArrowInvalid:
        return None
    return numbers if np.isfinite(numbers).sum() + text.null_count == len(numbers) else None


def _tidy(distinct: pd.Series, signs: bool | None = None, whole: bool = True) -> pd.Series:
    text = distinct.astype("str")
    if text.str.isascii().all() and text.str.isalnum().all():  # such as a million IDs
        return text.mask(text.str.lower().isin(MISSING))
    text = text.str.normalize("NFKC").str.replace(r"\s+", " ", regex=True).str.strip()
    if whole:
        text = text.str.replace(r"^([+-]?\d+)\.0*$", r"\1", regex=True)
    present, dash = text.mask(text.str.lower().isin(MISSING)), text.isin(_DASHES)
    if signs is None:
        signs = dash.any() and text.str.fullmatch(_PLUS).any()
    return present.mask(dash, "-") if signs else present


def _floats(distinct: pd.Series) -> pd.Series:
    text = distinct.astype("str").replace(_TRUTH)
    return text.where(text.str.fullmatch(_PLAIN_NUMBER)).astype("float64[pyarrow]").astype(float)
