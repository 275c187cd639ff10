"""Writing the weights that `cardiokit.core.weights` loads."""

import numpy as np

from cardiokit.core.files import atomic_file


def save_weights(weights, **parts):
    """Replace a shipped file. A part is a dict or named tuple of arrays, or of lists of arrays."""
    arrays = {}
    for part, fields in parts.items():
        for field, value in (fields if isinstance(fields, dict) else fields._asdict()).items():
            each = dict(enumerate(value)) if isinstance(value, list) else {"": value}
            arrays |= {f"{part}.{field}{k}": array for k, array in each.items()}
    with atomic_file(weights.path) as scratch:
        np.savez_compressed(scratch, inputs=weights.inputs, **arrays)
