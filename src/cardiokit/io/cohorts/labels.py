"""Class labels: reading them from a column, and naming the class that means disease."""

import re

import numpy as np
import pandas as pd

from cardiokit.core import limits
from cardiokit.core.arrays import Texts
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.io.tables.cells import as_labels, as_text, try_numbers

_DISEASED = re.compile(
    r"\+|true|yes|y|pos(itive)?|presen(t|ce)|case|sick|ill|abnormal"
    r"|(heart )?diseased?|cvd|chd|cad|af"
)
_HEALTHY = re.compile(
    r"-|false|no|n|neg(ative)?|absen(t|ce)|control|healthy|normal|none|sinus|nsr"
    r"|(no|non|not)[ _-].+"
)


def read_labels(cells: pd.Series) -> pd.Series:
    """The classes in a target column, NaN where missing. A measurement is refused."""
    labels = as_labels(cells)
    n_classes = labels.nunique()
    numbers, other = try_numbers(labels)
    if not other.any() and n_classes > (5 if (numbers % 1 > 0).any() else 20):
        raise CardiokitError(
            f"The target '{cells.name}' is continuous ({n_classes:,} different numbers), and "
            "cardiokit predicts classes. Cut it into classes, or choose another --target."
        )
    limits.CLASSES.check(n_classes, f"The target '{cells.name}'")
    return labels


def choose_positive(labels: Texts, given: str | None) -> tuple[Texts, str | None]:
    """The labels and their positive class, which is None where there are more than two.

    `given` may list several classes with commas; they are merged, and so are the rest.
    """
    classes = np.unique(labels).tolist()
    if len(classes) < 2:
        raise CardiokitError(
            f"Every sample has the label '{classes[0]}'. Two or more classes are needed: "
            "check the target."
        )
    if given is None:
        return labels, _evident_positive(classes) if len(classes) == 2 else None
    by_key = dict(zip(as_text(pd.Series(classes), signs=True), classes, strict=True))
    keys = as_text(pd.Series([str(given), *str(given).split(",")]), signs=True).tolist()
    keys = keys[:1] if keys[0] in by_key else keys[1:]
    if any(key not in by_key for key in keys):
        raise unknown("class", given, classes)
    chosen = [name for name in classes if name in {by_key[key] for key in keys}]
    rest = [name for name in classes if name not in chosen]
    if not rest:
        raise CardiokitError(f"--positive {given} names every class. Leave out the healthy one.")
    positive = ",".join(chosen)
    negative = rest[0] if len(rest) == 1 else f"not {positive}"
    return np.where(np.isin(labels, chosen), positive, negative), positive


def _evident_positive(classes: list[str]) -> str:
    if set(classes) in ({"0", "1"}, {"-1", "1"}):
        return "1"
    first, second = (
        bool(_DISEASED.fullmatch(name.casefold())) - bool(_HEALTHY.fullmatch(name.casefold()))
        for name in classes
    )
    if first == second:
        raise CardiokitError(
            f"The labels are '{classes[0]}' and '{classes[1]}', and it is not evident which means "
            "disease. Name it with --positive."
        )
    return classes[0] if first > second else classes[1]
