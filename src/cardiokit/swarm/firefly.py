"""The firefly algorithm, with uniform or Lévy noise."""

from collections.abc import Callable

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.swarm.levy import levy_steps
from cardiokit.swarm.run import Moves, Run


def firefly(run: Run) -> Moves:
    """Each firefly moves toward every brighter one, the more the nearer it is.

    Source: Yang (2009).
    Departures: squared distances are per coordinate; the brightest is visited last; noise is
    added, and the swarm evaluated, once a round.
    """
    return _fireflies(run, lambda: run.uniform() - 0.5)


def levy_firefly(run: Run) -> Moves:
    """`firefly` with Lévy noise (IFOA).

    Source: Yang (2010).
    Departure: the noise is a tenth as large, except under the published rules.
    """
    scale = 1.0 if run.published_rules else 0.1
    return _fireflies(run, lambda: scale * np.sign(run.uniform() - 0.5) * levy_steps(run))


def steady_firefly(run: Run) -> Moves:
    """`firefly` with the constants of Palanisamy and Rajaguru (2023), on a range of -1 to 1."""
    return _fireflies(run, lambda: 0.1 * (run.uniform() - 0.5), pull=0.65, cooling=1.0)


def _fireflies(
    run: Run, noise: Callable[[], Floats], pull: float = 1.0, cooling: float = 0.97
) -> Moves:
    position = run.uniform()
    while True:
        cost = yield position
        moved = position.copy()
        for bright in np.argsort(-cost, kind="stable"):
            gap = position[bright] - moved
            attraction = pull * np.exp(-np.mean(gap**2, axis=1)) * (cost > cost[bright])
            moved += attraction[:, None] * gap
        position = moved + cooling ** (100 * run.spent) * noise()
