"""Five-nearest-neighbour predictions for many feature subsets of the same folds.

Sixteen validation rows share a vector. Training rows stream past them; the few that beat some
lane's fifth neighbour are shortlisted, then sorted in. Neither step branches on a distance, and no
distance matrix is written to memory.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.core.parallel import map_tasks, n_jobs
from cardiokit.estimators.folds import Part
from cardiokit.signal.decomposition.lanes import any_lane, empty_lanes, filled, load, store, where

N_NEIGHBORS = 5  # `_admit` is written out for this many
_LANES = 16  # float32 values in a vector
_STRIDE = 8  # training rows whose distances add up side by side, to hide the latency of each sum
_STRETCH = 64  # training rows per shortlist
_PAIRS_PER_THREAD = 2_000_000  # less work than this is done before a thread has started


class SubsetNeighbors:
    """Standardises each part by its training rows, then predicts with any subset of columns.

    Labels are class indices. As in scikit-learn, a tied vote goes to the lowest class. Of rows at
    the same distance the earliest counts. Distances are in single precision.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = [_Packed.of(part) for part in parts]
        self._pairs = sum(len(part.y_train) * len(part.y_valid) for part in parts)

    def predict(self, masks: Bools) -> Ints:
        """For each mask, the predicted class of every part's validation rows in turn."""
        n_threads = min(n_jobs(), len(masks), 1 + len(masks) * self._pairs // _PAIRS_PER_THREAD)
        return np.vstack(map_tasks(self._predict, np.array_split(masks, n_threads), local=True))

    def _predict(self, masks: Bools) -> Ints:
        return np.hstack([part.predict(masks) for part in self._parts])


class _Packed(NamedTuple):
    """A part as the kernel reads it."""

    train: Floats  # (n_rows, n_features), padded to whole strides with rows infinitely far away
    labels: Floats
    valid: Floats  # (n_blocks, n_features, _LANES)
    n_valid: int

    @classmethod
    def of(cls, part: Part) -> "_Packed":
        centre, spread = part.X_train.mean(axis=0), part.X_train.std(axis=0)
        spread[np.ptp(part.X_train, axis=0) == 0] = 1
        train = _padded((part.X_train - centre) / spread, _STRIDE)
        valid = _padded((part.X_valid - centre) / spread, _LANES)
        blocks = empty_lanes(len(valid) // _LANES, train.shape[1], np.float32)
        blocks[:] = valid.reshape(len(blocks), _LANES, -1).transpose(0, 2, 1)
        return cls(train, _padded(part.y_train, _STRIDE), blocks, len(part.X_valid))

    def predict(self, masks: Bools) -> Ints:
        predicted = np.empty((len(masks), len(self.valid), _LANES), np.int32)
        columns, listed = np.empty(masks.shape[1], np.uint32), np.empty(_STRETCH, np.uint32)
        scratch = empty_lanes(1, _STRETCH, np.float32)
        _predict(self.train, self.labels, self.valid, masks, columns, listed, scratch, predicted)
        return predicted.reshape(len(masks), -1)[:, : self.n_valid]


def _padded(rows: Floats, multiple: int) -> Floats:
    padded = np.full((len(rows) + -len(rows) % multiple, *rows.shape[1:]), np.inf, np.float32)
    padded[: len(rows)] = rows
    return padded


@kernel
def _predict(
    train: Floats,
    labels: Floats,
    valid: Floats,
    masks: Bools,
    columns: Ints,
    listed: Ints,
    scratch: Floats,
    predicted: Ints,
) -> None:
    for mask in range(len(masks)):
        n_columns = 0
        for column in range(train.shape[1]):
            if masks[mask, column]:
                columns[n_columns] = column
                n_columns += 1
        for block in range(len(valid)):
            zero = filled(load(valid, block, 0), 0)
            nobody = (zero + np.inf, zero - 1)
            near = (nobody, nobody, nobody, nobody, nobody)
            for start in range(0, len(train), _STRETCH):
                n_listed, bound = 0, near[-1][0]
                for stride in range(min(_STRETCH, len(train) - start) // _STRIDE):
                    row = start + stride * _STRIDE
                    first = second = (zero, zero, zero, zero)
                    for k in range(n_columns):
                        query = load(valid, block, columns[k])
                        first = _add_column(first, query, train, row, columns[k])
                        second = _add_column(second, query, train, row + 4, columns[k])
                    for distance in first + second:
                        # Every row is written; the next overwrites it unless it is wanted.
                        store(scratch, 0, n_listed, distance)
                        listed[np.uintp(n_listed)] = row
                        n_listed += any_lane(distance < bound)
                        row += 1
                for k in range(n_listed):
                    near = _admit(near, load(scratch, 0, k), labels[listed[k]])
            for rank in range(N_NEIGHBORS):
                store(scratch, 0, rank, near[rank][1])
            for lane in range(_LANES):
                predicted[mask, block, lane] = _majority(scratch, lane)


@kernel(forceinline=True)
def _add_column(distances: Any, query: Any, train: Floats, row: int, column: int) -> Any:
    """Add one column to the squared distances of four rows."""
    a, b = query - train[row, column], query - train[row + 1, column]
    c, d = query - train[row + 2, column], query - train[row + 3, column]
    return distances[0] + a * a, distances[1] + b * b, distances[2] + c * c, distances[3] + d * d


@kernel(forceinline=True)
def _admit(near: Any, distance: Any, label: float) -> Any:
    """Insert a row into each lane's (distance, label) pairs, nearest first; the last drops out."""
    new = (distance, filled(distance, label))
    a, b, c, d, e = near
    return (
        where(distance < a[0], new, a),
        where(distance < b[0], where(distance < a[0], a, new), b),
        where(distance < c[0], where(distance < b[0], b, new), c),
        where(distance < d[0], where(distance < c[0], c, new), d),
        where(distance < e[0], where(distance < d[0], d, new), e),
    )


@kernel(forceinline=True)
def _majority(votes: Floats, lane: int) -> int:
    """The commonest label, the lowest of a tie. A label of -1 is no neighbour."""
    winner, most = -1, 0
    for rank in range(N_NEIGHBORS):
        label, count = int(votes[0, rank, lane]), 0
        for other in range(N_NEIGHBORS):
            count += votes[0, other, lane] == votes[0, rank, lane]
        if (label >= 0) & ((count > most) | ((count == most) & (label < winner))):
            winner, most = label, count
    return winner
