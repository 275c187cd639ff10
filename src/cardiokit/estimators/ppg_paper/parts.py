"""A sample of an inner fold."""

import numpy as np

from cardiokit.estimators.folds import Part
from cardiokit.estimators.sampling import stratified_sample


def sampled(part: Part, max_rows: int, rng: np.random.Generator) -> Part:
    """At most `max_rows` training rows and half as many validation rows, in double precision."""
    train = stratified_sample(part.y_train, max_rows, rng)
    valid = stratified_sample(part.y_valid, max_rows // 2, rng)
    X_train, X_valid = part.X_train[train].astype(float), part.X_valid[valid].astype(float)
    return Part(X_train, part.y_train[train], X_valid, part.y_valid[valid])
