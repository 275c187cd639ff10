"""What is known of common clinical measurements: their ranges, and which way they point."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import listing
from cardiokit.core.findings import Finding
from cardiokit.io.cohorts.table_columns import words
from cardiokit.io.tables.cells import lines


class Measure(NamedTuple):
    """A column is this measure if its name matches and its median is usual, so units agree."""

    name: str
    usual: tuple[float, float]
    possible: tuple[float, float]
    direction: int = 0  # 1 if cardiovascular disease goes with higher values, -1 with lower


_SYSTOLIC = Measure(
    r"systolic|\bsbp|\bsys ?bp|\bbp sys|ap hi|trestbps|resting ?bp", (90, 190), (40, 300), 1
)
_DIASTOLIC = Measure(r"diastolic|\bdbp|\bdia ?bp|\bbp dia|ap lo", (50, 120), (20, 200), 1)
_HEIGHT = Measure(r"height", (120, 200), (30, 272))
_WEIGHT = Measure(r"weight", (40, 120), (2, 650))
_MEASURES = (
    _SYSTOLIC,
    _DIASTOLIC,
    _HEIGHT,
    _WEIGHT,
    Measure(r"\bage\b", (1, 100), (0, 122), 1),
    Measure(r"\b(tot ?)?chol(esterol)?\b", (120, 350), (20, 1_500)),
    Measure(r"\bbmi\b|body mass", (15, 45), (8, 120)),
    Measure(r"glucose", (60, 250), (10, 2_000), 1),
    Measure(r"thala?ch|max ?(hr|heart)", (90, 200), (30, 300), -1),
    Measure(r"heart ?rate|\bhr\b|\bpulse$", (40, 200), (15, 350)),
    Measure(r"\bsp ?o2|oxygen sat", (80, 100), (30, 100)),
    Measure(r"ejection|\b(lv ?)?ef\b", (20, 80), (3, 100), -1),
    Measure(r"oldpeak|st depression", (0, 3), (-10, 15), 1),
    Measure(r"exang|exercise ?angina", (0, 1), (0, np.inf), 1),
    Measure(r"diabetes|hypertension", (0, 1), (0, np.inf), 1),
)
_SIGNIFICANT_Z = 3.0


def _measures(features: pd.DataFrame) -> Iterator[tuple[pd.Series, Measure]]:
    for name, cells in features.select_dtypes("number").items():
        for measure in _MEASURES:
            if re.search(measure.name, words(str(name))):
                middle = cells[cells != 0].median() if measure.possible[0] > 0 else cells.median()
                if not (middle < measure.usual[0] or middle > measure.usual[1]):
                    yield cells, measure
                break


def zeros_for_missing(features: pd.DataFrame) -> Iterator[Finding]:
    """Zeros in a measure that cannot be zero, or that stand far below all other values."""
    known = {cells.name for cells, measure in _measures(features) if measure.possible[0] > 0}
    numbers = features.select_dtypes("number")
    suspects = [
        name
        for name, cells in numbers.loc[:, (numbers == 0).any()].items()
        if name in known or _stands_apart(cells)
    ]
    if suspects:
        where = (f"'{name}' ({lines(numbers.index[numbers[name] == 0], 3)})" for name in suspects)
        message = f"0 seems to mean missing in {listing(where, 6)}. If so, empty those cells."
        yield Finding("zeros_as_missing", message)


def _stands_apart(cells: pd.Series) -> bool:
    rest = cells[cells != 0].dropna()
    if rest.nunique() < 20 or len(rest) < cells.count() / 2:
        return False
    low, middle, high = rest.quantile([0.25, 0.5, 0.75])
    return bool(rest.min() > 1.2 * (high - low) and middle > 3 * (high - low))


def impossible_values(features: pd.DataFrame) -> Iterator[Finding]:
    """Values that no living person has, alone or together."""
    found, faults = {}, {}
    for cells, measure in _measures(features):
        found[measure] = cells
        low, high = measure.possible
        wrong = ((cells < low) | (cells > high)) & (cells != 0)
        worst = max(cells[wrong], key=abs, default=0)
        faults[f"'{cells.name}' is outside {low:g} to {high:g} (it reaches {worst:g})"] = wrong
    if _SYSTOLIC in found and _DIASTOLIC in found:
        upper, lower = found[_SYSTOLIC], found[_DIASTOLIC]
        faults[f"'{lower.name}' is above '{upper.name}'"] = (lower > upper) & (upper != 0)
    if _HEIGHT in found and _WEIGHT in found:
        height, weight = found[_HEIGHT], found[_WEIGHT]
        index = (weight / (height / 100) ** 2).where((height <= _HEIGHT.possible[1]) & (weight > 0))
        faults[f"'{weight.name}' is far too low for '{height.name}'"] = index < 7
    for fault, wrong in faults.items():
        if wrong.any():
            rows = lines(features.index[wrong], 5)
            message = f"Impossible values: {fault} in {rows}. Correct or empty those cells."
            yield Finding("impossible_values", message)


def inverted_target(cohort: Cohort) -> Iterator[Finding]:
    """A positive class that has the healthier values of known risk factors."""
    if cohort.positive is None:
        return
    diseased = pd.Series(cohort.labels == cohort.positive, cohort.features.index, dtype=float)
    evidence = {
        str(cells.name): measure.direction * cells.rank().corr(diseased) * cells.count() ** 0.5
        for cells, measure in _measures(cohort.features)
        if measure.direction and cells.nunique() > 1 and diseased[cells.notna()].nunique() > 1
    }
    against = [name for name, z in evidence.items() if z < -_SIGNIFICANT_Z]
    if len(against) >= 2 and not any(z > _SIGNIFICANT_Z for z in evidence.values()):
        yield Finding(
            "inverted_target",
            f"The target '{cohort.task}' looks inverted: the class '{cohort.positive}' has the "
            f"healthier {listing(against)}. If the other class means disease, name it with "
            "--positive.",
        )
