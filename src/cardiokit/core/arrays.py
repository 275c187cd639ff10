"""Names for the array types that signatures use, and an even sample of an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Texts = NDArray[np.str_]


def thinned(values: NDArray[Any], most: int) -> NDArray[Any]:
    """At most `most` of the values, evenly spread."""
    return values[:: max(-(-len(values) // most), 1)]
