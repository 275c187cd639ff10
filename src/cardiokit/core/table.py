"""A table as read, before its columns are given roles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cardiokit.core.findings import Finding

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """Cells indexed by row number. A catalogue reader also knows the target and the site."""

    name: str
    cells: pd.DataFrame
    target: str | None = None
    positive: str | None = None
    site: str | None = None
    findings: tuple[Finding, ...] = ()
    categorical: tuple[str, ...] = ()  # columns of codes that the file declares nominal
    english: bool = False  # commas separate its cells, so its decimals are likely to be points


@dataclass(frozen=True)
class Reading:
    """How a training table's features were read, so that other tables are read alike."""

    columns: tuple[str, ...]
    ranges: Mapping[str, tuple[float, float]]  # of the columns of numbers
    categories: Mapping[str, tuple[str, ...]]  # of the others
    sheet: str | None = None
    missing: tuple[str, ...] = ()  # as given with --missing
    units: Mapping[str, str] = field(default_factory=dict)
    codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # found to mean missing
    key: str | None = None  # the patient's column
    version: int = 2  # of the table front end
