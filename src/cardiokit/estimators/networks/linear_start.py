"""A start for a network's last layer from which it already does as well as a linear model."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from cardiokit.core.arrays import Floats
from cardiokit.estimators.networks.layers import Weights
from cardiokit.estimators.networks.objective import Batch
from cardiokit.estimators.sampling import stratified_sample

_MOST_ROWS, _PROBES, _PROBES_PER_COLUMN, _MOST_PROBES = 5_000, 600, 4, 1_500
_LOGIT_VARIANCE = 0.6  # that the regression's prior expects of standardised columns
_SHUFFLED = 0.3  # of the probes' cells, so that the two models also agree between the rows
_RIDGE = 0.002  # of the units' mean sum of squares


def linear_readout(
    weights: Weights, hidden: Callable[[Floats], Floats], rows: Batch, rng: np.random.Generator
) -> Weights:
    """The `output` and `output_bias` that best turn `hidden` into a regression's logits."""
    kept = stratified_sample(rows.y, _MOST_ROWS, rng)
    X, y, share = (each[kept] for each in rows)
    regression = LogisticRegression(C=_LOGIT_VARIANCE / X.shape[1], max_iter=1000, tol=1e-3)
    regression.fit(X, y, sample_weight=share)
    n_probes = np.clip(_PROBES_PER_COLUMN * X.shape[1], _PROBES, _MOST_PROBES)
    probes = X[rng.integers(len(X), size=n_probes)]
    probes = np.where(rng.random(probes.shape) < _SHUFFLED, rng.permuted(probes, axis=0), probes)
    wanted = probes @ regression.coef_.T + regression.intercept_
    if wanted.shape[1] == 1:
        wanted = wanted * [-0.5, 0.5]
    units = hidden(probes.astype(np.float32)).reshape(n_probes, -1)
    penalty = _RIDGE * n_probes * float(units.var(axis=0).mean()) + 1e-12
    fit = Ridge(penalty).fit(units.astype(float), wanted)
    return {"output": fit.coef_.T.reshape(weights["output"].shape), "output_bias": fit.intercept_}
