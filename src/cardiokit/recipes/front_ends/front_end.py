"""What a front end for recordings is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.cohort import Excerpts
from cardiokit.recipes.recipe import Plan


class Rows(NamedTuple):
    """Feature rows, with NaN for undefined values.

    `owner` gives each row's sample, ascending, where a sample yields several rows; their
    probabilities are then averaged. Every sample has a row, if need be of NaN alone.
    """

    values: Floats
    columns: Sequence[str]
    owner: Ints | None = None


@dataclass(frozen=True)
class FrontEnd:
    """`extract(excerpts, **options(plan))` makes the `Rows` of one recording, without labels.

    A module of this package holds its `VERSIONS`. A version names the definition of the columns,
    and model files record it. To change a column, add a version and keep the old one computable.
    """

    extract: Callable[..., Rows]
    options: Callable[[Plan], dict[str, Any]] = lambda plan: {}


def all_beats(excerpts: Excerpts) -> tuple[Ints, Ints]:
    """The positions of every beat in the recording, and each sample's place among them."""
    last = excerpts.recording.n_samples - 1
    positions = np.clip(excerpts.start, 0, last)
    context = positions if excerpts.context is None else np.clip(excerpts.context, 0, last)
    samples = np.union1d(context, positions)
    return samples, np.searchsorted(samples, positions)
