"""The label-free ways of Palanisamy and Rajaguru (2023) to halve each row of a matrix."""

from functools import lru_cache

import numpy as np
from scipy.linalg import orth
from scipy.signal import hilbert

from cardiokit.core.arrays import Floats
from cardiokit.core.jit import kernel

_HARMONICS = 4
_STARTS_HZ = np.linspace(0.5, 3.5, 31)
_MOST_STEPS = 30
_TOLERANCE = 1e-3  # the relative fall in cost that is worth another step
_BLOCK_ROWS = 2_048


def halved(n_columns: int) -> int:
    """How many values a reducer keeps."""
    return (n_columns + 1) // 2


def reduced(name: str | None, rows: Floats, duration_s: float) -> Floats:
    """The rows after the reducer "hilbert" or "regression", or as they are with None."""
    if name == "regression":
        return harmonic_regression(rows, duration_s)
    return hilbert_envelope(rows) if name else rows


def hilbert_envelope(rows: Floats) -> Floats:
    """The magnitude of the analytic signal, averaged over adjacent pairs."""
    envelope = np.abs(hilbert(rows, axis=1))
    envelope = np.pad(envelope, ((0, 0), (0, rows.shape[1] % 2)), mode="edge")
    return (envelope[:, ::2] + envelope[:, 1::2]) / 2


def harmonic_regression(rows: Floats, duration_s: float = 1.0) -> Floats:
    """Fit a line plus four harmonics of a free frequency, and give the fit at even times.

    Levenberg-Marquardt starts from the best frequency of a grid from 0.5 to 3.5 Hz. A row of under
    11 values gets as many harmonics as it can determine.
    """
    n_columns = rows.shape[1]
    n_harmonics = int(np.clip((n_columns - 3) // 2, 0, _HARMONICS))
    bases, solvers = _starts(n_columns, n_harmonics, duration_s)
    step_s, fits = duration_s / n_columns, np.empty((len(rows), halved(n_columns)))
    for first in range(0, len(rows), _BLOCK_ROWS):
        block = np.ascontiguousarray(rows[first : first + _BLOCK_ROWS], dtype=np.float64)
        explained = (block @ bases).reshape(len(block), len(_STARTS_HZ), -1)
        best = np.einsum("ijk,ijk->ij", explained, explained).argmax(axis=1)
        points = np.empty((len(block), 3 + 2 * n_harmonics))
        points[:, -1] = _STARTS_HZ[best]
        for start in np.unique(best):
            points[best == start, :-1] = block[best == start] @ solvers[start]
        _refine(block, points, step_s, fits[first : first + _BLOCK_ROWS])
    return fits


@lru_cache(maxsize=4)
def _starts(n_columns: int, n_harmonics: int, duration_s: float) -> tuple[Floats, Floats]:
    """For each starting frequency, an orthonormal basis of the linear terms and their solver."""
    n_linear = 2 + 2 * n_harmonics
    bases = np.zeros((n_columns, len(_STARTS_HZ), n_linear))
    solvers, terms = [], np.empty((n_linear + 1, n_columns))
    for k, frequency_hz in enumerate(_STARTS_HZ):
        point = np.append(np.zeros(n_linear), frequency_hz)
        _curve(point, duration_s / n_columns, terms, np.empty(n_columns))
        basis = orth(terms[:-1].T, rcond=1e-9)
        bases[:, k, : basis.shape[1]] = basis
        solvers.append(np.linalg.pinv(terms[:-1], rcond=1e-9))
    return bases.reshape(n_columns, -1), np.array(solvers)


@kernel(fastmath=True)
def _curve(point: Floats, step_s: float, jacobian: Floats, values: Floats) -> None:
    """Fill in the curve of (c, d, a1, b1, ..., f) and its derivatives; time 0 is the middle."""
    n, n_harmonics = len(values), (len(point) - 3) // 2
    for i in range(n):
        jacobian[0, i], jacobian[1, i], jacobian[-1, i] = 1.0, (i - (n - 1) / 2) * step_s, 0.0
        values[i] = point[0] + point[1] * jacobian[1, i]
    if n_harmonics == 0:
        return
    angle = 2 * np.pi * point[-1] * step_s
    turn_cos, turn_sin = np.cos(angle), np.sin(angle)
    cos, sin = np.cos(angle * (n - 1) / 2), -np.sin(angle * (n - 1) / 2)
    for i in range(n):
        jacobian[2, i], jacobian[3, i] = cos, sin
        cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
    time_s, first_cos, first_sin, by_frequency = jacobian[1], jacobian[2], jacobian[3], jacobian[-1]
    for k in range(1, n_harmonics + 1):
        cosine, sine, a, b = jacobian[2 * k], jacobian[2 * k + 1], point[2 * k], point[2 * k + 1]
        lower_cos, lower_sin = jacobian[2 * k - 2], jacobian[2 * k - 1]
        for i in range(n if k > 1 else 0):
            cosine[i] = lower_cos[i] * first_cos[i] - lower_sin[i] * first_sin[i]
            sine[i] = lower_sin[i] * first_cos[i] + lower_cos[i] * first_sin[i]
        for i in range(n):
            values[i] += a * cosine[i] + b * sine[i]
            by_frequency[i] += 2 * np.pi * k * time_s[i] * (b * cosine[i] - a * sine[i])


@kernel
def _refine(rows: Floats, points: Floats, step_s: float, fits: Floats) -> None:
    """Levenberg-Marquardt on each row from its point (Marquardt, 1963); writes the `fits`."""
    n, size, n_out = rows.shape[1], points.shape[1], fits.shape[1]
    jacobian, residual, trial = np.empty((size, n)), np.empty(n), np.empty(size)
    normal, work = np.empty((size, size + 1)), np.empty((size, size + 1))
    out_terms, out_step_s = np.empty((size, n_out)), step_s * (n - 1) / max(n_out - 1, 1)
    for row in range(len(rows)):
        point, damping = points[row], 1e-6
        cost = _cost(rows[row], point, step_s, jacobian, residual)
        _normal_equations(jacobian, residual, normal)
        for _ in range(_MOST_STEPS):
            _damped_step(normal, damping, work, trial)
            for j in range(size):
                trial[j] += point[j]
            trial_cost = _cost(rows[row], trial, step_s, jacobian, residual)
            if not trial_cost <= cost:
                damping *= 10
                continue
            for j in range(size):
                point[j] = trial[j]
            if cost - trial_cost <= _TOLERANCE * cost:
                break
            cost, damping = trial_cost, damping / 10
            _normal_equations(jacobian, residual, normal)
        _curve(point, out_step_s, out_terms, fits[row])


@kernel(fastmath={"reassoc", "contract"})
def _cost(y: Floats, point: Floats, step_s: float, jacobian: Floats, residual: Floats) -> float:
    _curve(point, step_s, jacobian, residual)
    cost = 0.0
    for i in range(len(y)):
        residual[i] = y[i] - residual[i]
        cost += residual[i] * residual[i]
    return cost


@kernel(fastmath=True)
def _normal_equations(jacobian: Floats, residual: Floats, normal: Floats) -> None:
    """The upper triangle of J'J, with J'r as one more column."""
    size = len(jacobian)
    for j in range(size):
        for k in range(j, size + 1):
            one, other, total = jacobian[j], jacobian[k] if k < size else residual, 0.0
            for i in range(len(residual)):
                total += one[i] * other[i]
            normal[j, k] = total


@kernel
def _damped_step(normal: Floats, damping: float, work: Floats, step: Floats) -> None:
    """Solve (J'J + damping diag J'J) step = J'r by symmetric elimination."""
    size = len(step)
    for j in range(size):
        for k in range(j, size + 1):
            work[j, k] = normal[j, k]
        work[j, j] = normal[j, j] * (1 + damping) + 1e-12
    for j in range(size):
        for below in range(j + 1, size):
            factor = work[j, below] / work[j, j]
            for k in range(below, size + 1):
                work[below, k] -= factor * work[j, k]
    for j in range(size - 1, -1, -1):
        total = work[j, size]
        for k in range(j + 1, size):
            total -= work[j, k] * step[k]
        step[j] = total / work[j, j]
