"""The weights that ship with cardiokit. The scripts in `training/` rebuild them."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class Weights(NamedTuple):
    """One shipped file. `inputs` names the definition of what it reads, with a version."""

    name: str
    inputs: str

    @property
    def path(self) -> Path:
        return Path(__file__).parents[1] / "weights" / f"{self.name}.npz"

    def parts(self) -> dict[str, Arrays]:
        """The arrays of each named part, such as one network or one set of trees."""
        return _load(self)


@cache
def _load(weights: Weights) -> dict[str, Arrays]:
    parts: dict[str, Arrays] = {}
    with np.load(weights.path) as arrays:
        if arrays["inputs"] != weights.inputs:
            raise RuntimeError(f"{weights.path} does not read {weights.inputs}. Train it again.")
        for part, name in (key.split(".", 1) for key in arrays if key != "inputs"):
            parts.setdefault(part, {})[name] = arrays[f"{part}.{name}"]
    return parts
