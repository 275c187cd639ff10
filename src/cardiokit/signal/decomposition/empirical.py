"""Empirical mode decomposition (EMD) and its ensemble form (EEMD)."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.jit import kernel
from cardiokit.signal.decomposition.lanes import empty_lanes, load, store
from cardiokit.signal.decomposition.sifting import N_SLOTS, VALUE, sift

_NOISE_SD = 0.2
# Single precision is twice as fast. Past these, its rounding would add extrema to slow modes, or
# could not count the samples.
_MOST_SINGLE_MODES = 6
_MOST_SINGLE_SAMPLES = 2**24


def emd(x: ArrayLike, n_imfs: int = 4, n_sifts: int = 10) -> Floats:
    """Split `x` into `n_imfs` intrinsic mode functions, fastest first, and then the rest.

    The rows sum to `x`, and modes that `x` lacks are zeros. A matrix is decomposed row by row,
    into shape (n_rows, n_imfs + 1, n_samples).

    Source: Huang and others (1998). Departures: each mode gets exactly `n_sifts` sifts (Wu and
    Huang, 2009). The cubic envelopes are mirrored about the end samples, where they take the
    value of the nearest extremum, or of the end sample if that lies outside it.
    """
    x = _checked(x, n_imfs=n_imfs, n_sifts=n_sifts)
    rows = np.array(x, ndmin=2)
    for row in rows:
        _mark_flat_extrema(row)
    no_noise = np.zeros((1, rows.shape[1]), dtype=np.float32)
    return _with_rest(x, _mean_modes(rows, no_noise, 1, n_imfs, n_sifts, np.float64))


def eemd(
    x: ArrayLike, n_imfs: int = 4, n_trials: int = 20, n_sifts: int = 10, seed: int | None = 0
) -> Floats:
    """The modes of `emd` averaged over `n_trials` noisy copies of `x`, and then the rest.

    The rows sum to `x`. Each row of a matrix gets the result that it would get alone.

    Source: Wu and Huang (2009), with white noise of 0.2 SD. Departure: each draw of noise is
    added to one copy and subtracted from the next, so that it cancels (Yeh and others, 2010).
    """
    x = _checked(x, n_imfs=n_imfs, n_trials=n_trials, n_sifts=n_sifts)
    rows = np.atleast_2d(x)
    rows = rows - rows.mean(axis=1, keepdims=True)
    sd = rows.std(axis=1, keepdims=True)
    rows /= np.where(sd > 0, sd, 1)
    n_samples = rows.shape[1]
    noise = np.random.default_rng(seed).standard_normal(
        ((n_trials + 1) // 2, n_samples), dtype=np.float32
    )
    single = n_imfs <= _MOST_SINGLE_MODES and n_samples <= _MOST_SINGLE_SAMPLES
    modes = _mean_modes(rows, noise, n_trials, n_imfs, n_sifts, "f4" if single else "f8")
    modes *= sd[:, None]
    return _with_rest(x, modes)


def _checked(x: ArrayLike, **counts: int) -> Floats:
    for name, count in counts.items():
        if not isinstance(count, Integral) or count < 1:
            raise CardiokitError(f"{name} is {count!r}; give a whole number from 1 up.")
    x = np.asarray(x, dtype=np.float64, order="C")
    if x.ndim not in (1, 2) or x.shape[-1] == 0:
        raise CardiokitError(f"x has shape {x.shape}; pass one signal, or one in each row.")
    if not np.isfinite(x).all():
        raise CardiokitError("x has NaN or infinite values; fill the gaps, or split it at them.")
    return x


def _mark_flat_extrema(x: Floats) -> None:
    """Move the middle of each flat peak or trough outward by one bit, to put its knot there."""
    steps = np.flatnonzero(x[1:] != x[:-1])
    rises = x[steps + 1] > x[steps]
    turns = np.flatnonzero((rises[1:] != rises[:-1]) & (np.diff(steps) > 1))
    middles = np.round((steps[turns] + 1 + steps[turns + 1]) / 2).astype(np.intp)
    x[middles] = np.nextafter(x[middles], np.where(rises[turns], np.inf, -np.inf))


def _mean_modes(
    rows: Floats, noise: Floats, n_trials: int, n_imfs: int, n_sifts: int, dtype: DTypeLike
) -> Floats:
    """The modes of each row, followed by a row of zeros for the rest."""
    n_rows, n_samples = rows.shape
    modes = np.zeros((n_rows, n_imfs + 1, n_samples))
    if n_samples > 2:
        work, rest = empty_lanes(n_samples, N_SLOTS, dtype), empty_lanes(n_samples, 1, dtype)
        _run_trials(rows, noise, int(n_trials), int(n_sifts), work, rest, modes)
    return modes


def _with_rest(x: Floats, modes: Floats) -> Floats:
    modes[:, -1] = x - modes.sum(axis=1)
    return modes if x.ndim == 2 else modes[0]


@kernel
def _run_trials(
    rows: Floats,
    noise: Floats,
    n_trials: int,
    n_sifts: int,
    work: Floats,
    rest: Floats,
    modes: Floats,
) -> None:
    """Give each trial of each row a lane, and add its share to `modes`."""
    n_samples, _, n_lanes = work.shape
    n_jobs = len(rows) * n_trials
    row_of, draw_of = np.empty(n_lanes, dtype=np.uint64), np.empty(n_lanes, dtype=np.uint64)
    gain_of = np.empty(n_lanes)
    for first in range(0, n_jobs, n_lanes):
        for lane in range(n_lanes):  # spare lanes repeat the last trial
            row_of[lane], trial = divmod(min(first + lane, n_jobs - 1), n_trials)
            draw_of[lane] = trial // 2
            gain_of[lane] = -_NOISE_SD if trial % 2 else _NOISE_SD
        for i in range(n_samples):
            for lane in range(n_lanes):
                rest[i, 0, lane] = rows[row_of[lane], i] + gain_of[lane] * noise[draw_of[lane], i]
        share = 1 / n_trials
        for mode in range(modes.shape[1] - 1):
            for i in range(n_samples):
                store(work, i, VALUE, load(rest, i, 0))
            for _ in range(n_sifts):
                sift(work)
            for i in range(n_samples):
                store(rest, i, 0, load(rest, i, 0) - load(work, i, VALUE))
                for lane in range(min(n_lanes, n_jobs - first)):
                    modes[row_of[lane], mode, i] += share * work[i, VALUE, lane]
