"""Columns, and patterns of missing cells, that give away the label or the site."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from cardiokit.core.arrays import Bools, Ints
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import listing
from cardiokit.core.findings import Finding
from cardiokit.io.cohorts.table_columns import names_a_place
from cardiokit.io.cohorts.table_times import at_the_visit, ends_with_the_event

_N_BINS = 40
#: How often strangers to a rule may trip it, over all the comparisons that it makes.
_FALSE_ALARMS = 1e-3
#: Youden's index (sensitivity + specificity - 1) from which a column or a gap counts as telling.
_COLUMN_TELLS, _GAP_TELLS_LABEL, _GAP_TELLS_SITE = 0.92, 0.3, 0.6
_SLICE_TELLS, _SLICE_ODDS_RATIO = 0.7, 40
_FEWEST_IN_SLICE, _MOST_SLICED_COLUMNS, _MOST_CODES = 100, 40, 6


def label_giveaways(cohort: Cohort) -> Iterator[Finding]:
    """Features that all but state the label."""
    features, label = cohort.features, pd.factorize(np.asarray(cohort.labels))[0]
    binned = {str(name): _bins(cells) for name, cells in features.items()}
    if leaks := _telling(binned, label, _COLUMN_TELLS, every_class=True):
        yield Finding(
            "label_leak",
            f"The label can be read almost perfectly from {_quoted(leaks)} alone. If that was "
            "derived from the diagnosis or recorded after it, leave it out with --drop.",
        )
    elif label.max() == 1 and len(binned) <= _MOST_SLICED_COLUMNS:
        yield from _giveaways_in_slices(features, binned, label)
    if gaps := _telling(_gaps(features), label, _GAP_TELLS_LABEL):
        yield Finding(
            "missingness_leak",
            f"Whether a cell is missing gives away the label in {_quoted(gaps)}. If new patients' "
            "cells will not be missing for the same reason, leave those columns out with --drop.",
        )


def unnamed_follow_up(cohort: Cohort) -> Iterator[Finding]:
    """Features that behave as follow-up time does, though their names do not say so."""
    if cohort.positive is None:
        return
    cases = np.asarray(cohort.labels) == cohort.positive
    if suspects := [
        str(name)
        for name, cells in cohort.features.select_dtypes("number").items()
        if ends_with_the_event(cells.to_numpy(), cases) and not at_the_visit(str(name))
    ]:
        yield Finding(
            "time_leak",
            f"{_quoted(suspects)} is cut short in the positive class, as follow-up time is. If it "
            "is the time to the outcome, leave it out with --drop.",
        )


def site_giveaways(cohort: Cohort) -> Iterator[Finding]:
    """Features that tell the hospitals apart, so that a model can learn each one's prevalence."""
    features = cohort.features
    if places := [
        name for name in features if names_a_place(name) and features[name].nunique() < 50
    ]:
        message = f"{_quoted(places)} seems to name the site, and is being used as a feature."
        yield Finding("site_leak", f"{message} If it does, give it as --site.")
    if cohort.sites is None:
        return
    site = pd.factorize(cohort.sites)[0]
    binned = {str(name): _bins(cells) for name, cells in features.items()}
    gaps = _telling(_gaps(features), site, _GAP_TELLS_SITE)
    values = [name for name in _telling(binned, site, _COLUMN_TELLS - 0.05) if name not in gaps]
    for names, what in ((gaps, "The missing cells"), (values, "The values")):
        if names:
            yield Finding(
                "site_leak",
                f"{what} of {_quoted(names)} give away the site, so pooled figures may reward "
                "recognising the hospital. Check with --protocol site, or --drop those columns.",
            )


def _quoted(names: list[str]) -> str:
    return listing((f"'{name}'" for name in names), 8)


def _gaps(features: pd.DataFrame) -> dict[str, Ints]:
    return {str(name): gap.to_numpy(int) for name, gap in features.isna().items() if gap.any()}


def _bins(cells: pd.Series) -> Ints:
    """Codes for the values, or for quantile bins of them; -1 where missing."""
    if cells.dtype == np.float64:
        values = cells.to_numpy()
        present = values[~np.isnan(values)]
        if len(np.unique(present)) > _N_BINS:
            n_bins = min(max(len(present) // 12, 2), _N_BINS)
            edges = np.unique(np.quantile(present, np.arange(1, n_bins) / n_bins))
            return np.where(np.isnan(values), -1, np.searchsorted(edges, values, side="right"))
    return pd.factorize(cells)[0]


def _counts(codes: Ints, classes: Ints) -> Ints:
    """Rows by (code, class), over observed cells."""
    seen, width = codes >= 0, classes.max() + 1
    size = (max(codes.max(), 0) + 1) * width
    return np.bincount(codes[seen] * width + classes[seen], minlength=size).reshape(-1, width)


def _youden(counts: Ints, k: int, n_tests: int) -> float:
    """How well the best rule on the codes tells class `k` from the rest; 0 if chance would."""
    table = np.column_stack([counts[:, k], counts.sum(axis=1) - counts[:, k]])
    table = table[table.any(axis=1)]
    if len(table) < 2 or table.sum(axis=0).min() < 10:
        return 0.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if chdtrc(len(table) - 1, ((table - expected) ** 2 / expected).sum()) * n_tests > _FALSE_ALARMS:
        return 0.0
    shares = table / table.sum(axis=0)
    return float(np.abs(shares[:, 0] - shares[:, 1]).sum() / 2)


def _telling(
    columns: dict[str, Ints], classes: Ints, least: float, every_class: bool = False
) -> list[str]:
    """The columns that tell one class from the rest, or all of them on average."""
    n_classes, names = classes.max() + 1, []
    for name, codes in columns.items():
        counts = _counts(codes, classes)
        indices = [_youden(counts, k, len(columns) * n_classes) for k in range(n_classes)]
        if (np.mean if every_class else np.max)(indices) >= least:
            names.append(name)
    return names


def _giveaways_in_slices(
    features: pd.DataFrame, binned: dict[str, Ints], label: Ints
) -> Iterator[Finding]:
    """A column filled in from the diagnosis for some patients is too good among those patients."""
    counts = {name: np.bincount(codes[codes >= 0]) for name, codes in binned.items()}
    coded = [name for name in binned if 2 <= len(counts[name]) <= _MOST_CODES]
    slices = [
        (str(name), value, (cells == value).to_numpy())
        for name, cells in features.items()
        for value, n in cells.value_counts().head(4).items()
        if _FEWEST_IN_SLICE <= n <= len(cells) - _FEWEST_IN_SLICE
    ]
    n_tests = len(coded) * len(slices)
    for name in coded:
        for other, value, inside in slices:
            if other != name and _far_better_inside(binned[name], label, inside, n_tests):
                value = format(value, "g") if isinstance(value, float) else value
                yield Finding(
                    "label_leak",
                    f"In the {inside.sum():,} rows where '{other}' is {value}, '{name}' nearly "
                    "states the label, far better than elsewhere. If it was filled in from the "
                    "diagnosis for those patients, leave it out with --drop.",
                )
                break


def _far_better_inside(codes: Ints, label: Ints, inside: Bools, n_tests: int) -> bool:
    """Whether the column's odds ratio is huge in the slice, and beyond chance from the rest's."""
    within, without = (_counts(np.where(rows, codes, -1), label) for rows in (inside, ~inside))
    if _youden(within, 1, n_tests) < _SLICE_TELLS:
        return False
    within, without = (
        np.pad(c, ((0, codes.max() + 1 - len(c)), (0, 0))) for c in (within, without)
    )
    risky = within[:, 1] * within[:, 0].sum() > within[:, 0] * within[:, 1].sum()
    tables = np.array([[c[risky].sum(axis=0), c[~risky].sum(axis=0)] for c in (within, without)])
    log_odds = np.log(tables + 0.5) @ [-1, 1] @ [1, -1]
    z = (log_odds[0] - log_odds[1]) / np.sqrt((1 / (tables + 0.5)).sum())
    return bool(log_odds[0] > np.log(_SLICE_ODDS_RATIO) and ndtr(-z) * n_tests < _FALSE_ALARMS)
