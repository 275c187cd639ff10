"""Columns of a new table that are, as a whole, unlike those that a model was trained on."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from cardiokit.core.arrays import Floats
from cardiokit.recipes.front_ends.extraction import Extraction
from cardiokit.recipes.front_ends.table import Column

#: How often a sample of the training population may have some column named.
_FALSE_ALARMS = 1e-3
#: A change of unit moves the median by the first factor at least; a pound is 2.2 to the kilogram.
#: From the second, it counts even in a column so skewed that the median stays within its deciles.
_UNIT_FACTOR, _SURE_FACTOR = 1.6, 3.0
#: The share of gaps that any column may have, and that one is given where the model kept none.
_FEWEST_GAPS, _UNKNOWN_GAPS = 0.05, 0.25
_MOST_CODES = 10


def shifted_columns(
    front_end: Extraction, features: pd.DataFrame, typical: Floats | None = None
) -> dict[str, str]:
    """Find columns that are wholly empty, or seem to be in another unit.

    Parameters
    ----------
    front_end : that of a model of tables
    features : the new table, as the model reads it
    typical : the model's typical row, which gives the medians where its front end has none

    Returns
    -------
    For each such column, a phrase that names it and says what is wrong.
    """
    schema, options = front_end.schema, front_end.options
    starts = np.cumsum([0, *(len(column.outputs) for column in schema)])
    shares: Mapping[str, float] = options.get("missing_shares", {})
    found = {}
    for column, start in zip(schema, starts, strict=False):
        name, cells = column.name, features[column.name].dropna()
        if cells.empty:
            gaps = max(shares.get(name, _UNKNOWN_GAPS), _FEWEST_GAPS)
            if min(gaps, 1.0) ** len(features) < _FALSE_ALARMS:
                found[name] = f"{name} is empty in every row"
        elif not column.categories:
            unknown = (column.low, np.nan if typical is None else typical[start], column.high)
            deciles = options.get("deciles", {}).get(name, unknown)
            if _is_shifted(column, cells.to_numpy(), deciles, _FALSE_ALARMS / len(schema)):
                found[name] = (
                    f"{name} may be in another unit (median {cells.median():.4g}, "
                    f"against {deciles[1]:.4g} in training)"
                )
    return found


def _is_shifted(column: Column, values: Floats, deciles: Floats, chance: float) -> bool:
    """Whether the median has moved as a unit would move it, and too surely for sampling."""
    assert column.low is not None and column.high is not None
    (low, usual, high), middle = deciles, float(np.median(values))
    ends = np.array([column.low, usual, column.high])
    if (ends % 1 == 0).all() and np.ptp(ends) <= _MOST_CODES:  # codes have no unit
        return False
    scaled = middle * usual > 0 and low * high >= 0
    factor = max(middle / usual, usual / middle) if scaled else 1.0
    side = np.sign(middle - usual)
    n_beyond = np.sum(side * values > side * (high if side > 0 else low))
    n_past_median = np.sum(side * values > side * usual)
    is_outside = 2 * n_beyond > len(values) and (factor >= _UNIT_FACTOR or not scaled)
    if not (is_outside or factor >= _SURE_FACTOR):
        return False
    by_luck = bdtrc([n_beyond - 1, n_past_median - 1], len(values), [0.1, 0.5])
    return bool(by_luck.min() < chance)
