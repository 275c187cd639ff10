"""The one repair that every optimiser gets when it searches subsets."""

import numpy as np

from cardiokit.swarm.run import Moves, Run
from cardiokit.swarm.spaces import Subset


def probing(moves: Moves, run: Run, space: Subset) -> Moves:
    """Turn each point that repeats the best subset into an untried neighbour, one feature away.

    A swarm that agrees on which side of one half a coordinate lies never crosses back, so it
    would keep a useless feature and spend the rest of its budget on the same subset.
    """
    points, best = next(moves), np.zeros(run.n_dims, dtype=bool)
    while True:
        points = moves.send((yield points))
        previous, best = best, space.snap(run.best[None])[0]
        if (best != previous).any():
            untried = run.rng.permutation(run.n_dims)
        repeats = np.flatnonzero((space.snap(points) == best).all(axis=1))[: len(untried)]
        flipped, untried = untried[: len(repeats)], untried[len(repeats) :]
        points[repeats, flipped] = space.mirrored(points[repeats, flipped], flipped)
