"""Restoring wrapped samples: of all the signals that wrap to them, the smoothest.

A QRS complex can cross the range more than once between two samples, so following the jumps, as
`numpy.unwrap` does, loses count. The Viterbi algorithm weighs every count instead.
"""

from dataclasses import dataclass

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.io.source import Reader

_BLOCK, _MARGIN = 2**13, 2**9  # samples
_MOST_TURNS = 4  # around the range, either way
_CHOICES = 2 * _MOST_TURNS + 1
_PULL = 0.002  # towards the centre, so that a miscount is undone
_HOPELESS = 4.0  # cost above the best path's, in squared ranges
_ROUGH, _ROUGH_SAMPLES = 0.25, 65  # a mean third difference, in ranges, that only noise keeps up


@dataclass(frozen=True)
class Unwrapper:
    """Reads samples stored within half a `period` of `middle`, which truly lie about `centre`.

    The blocks are fixed, so a sample is the same whatever range it is read in.
    """

    reader: Reader
    n_samples: int
    period: float
    middle: float
    centre: float

    def __call__(self, start: int, stop: int) -> Floats:
        firsts = range(start // _BLOCK * _BLOCK, stop, _BLOCK)
        blocks = [self._block(first)[max(start - first, 0) : stop - first] for first in firsts]
        return np.concatenate(blocks)

    def _block(self, first: int) -> Floats:
        low, high = max(first - _MARGIN, 0), min(first + _BLOCK + _MARGIN, self.n_samples)
        x = np.array(self.reader(low, high), dtype=np.float64)
        missing = np.pad(~np.isfinite(x), 1)
        # The lowest value stands for a missing sample in WFDB, and wrapped samples land on it too.
        x[missing[1:-1] & ~missing[:-2] & ~missing[2:]] = self.middle - self.period / 2
        if len(known := np.flatnonzero(np.isfinite(x))) > _ROUGH_SAMPLES:
            turns = (x - self.centre) / self.period
            filled = np.interp(np.arange(len(x)), known, np.unwrap(turns[known], period=1))
            filled -= np.rint(filled)
            filled += _smoothest_turns(filled)
            x += self.period * np.rint(filled - turns)
            roughness = np.abs(np.diff(filled, 3, prepend=filled[[0, 0, 0]]))
            lasting = np.convolve(roughness, np.ones(_ROUGH_SAMPLES) / _ROUGH_SAMPLES, "same")
            x[lasting > _ROUGH] = np.nan
        x[missing[1:-1]] = np.nan
        return x[first - low : first - low + _BLOCK]


@kernel
def _smoothest_turns(x: Floats) -> Ints:
    """The whole numbers to add to `x` that give it the smallest third differences.

    A state is the last three choices, as the digits of a number.
    """
    n_pairs = _CHOICES**2
    n_states = _CHOICES * n_pairs
    oldest = np.zeros((len(x), n_states), np.uint8)
    cost, next_cost = np.zeros(n_states), np.empty(n_states)
    limit = _HOPELESS
    for i in range(3, len(x)):
        next_cost[:] = np.inf
        best = np.inf
        stored = x[i] - 3 * x[i - 1] + 3 * x[i - 2] - x[i - 3]
        for state in range(n_states):
            if cost[state] > limit:
                continue
            third, pair = divmod(state, n_pairs)
            expected = stored - 3 * (pair % _CHOICES) + 3 * (pair // _CHOICES) - third
            for choice in range(_CHOICES):
                value = x[i] + choice - _MOST_TURNS
                total = cost[state] + (expected + choice) ** 2 + _PULL * value * value
                target = pair * _CHOICES + choice
                if total < next_cost[target]:
                    next_cost[target], oldest[i, target] = total, third
                    best = min(best, total)
        cost, next_cost, limit = next_cost, cost, best + _HOPELESS
    turns = np.empty(len(x), np.int64)
    state = int(np.argmin(cost))
    for i in range(len(x) - 1, -1, -1):
        turns[i] = state % _CHOICES - _MOST_TURNS
        state = int(oldest[i, state]) * n_pairs + state // _CHOICES
    return turns
