"""Where one wave of a template fits each beat best, in all leads at once."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel

_FLOOR = 0.03  # of a wave's energy: no lead counts as fitting better than this
_STAY = 0.15  # of the wave's energy: what a shift as far as the reach must gain


class Match(NamedTuple):
    """For each beat. All is measured above the straight line that fits the stretch best."""

    shift: Floats  # in samples
    gain: Floats  # the wave's size, relative to the template's
    misfit: Floats  # the energy of the difference, relative to the template's


def match_wave(
    rows: Floats, templates: Floats, group: Ints, windows: Ints, weights: Floats, reach: int
) -> Match:
    """Slide the [start, stop) window of each template along its beats, by up to `reach` samples.

    `rows` are (leads, beats, samples), `templates` (leads, groups, samples) and `weights`
    (leads, beats). A lead counts by its weight, and by how well the wave fits in it.
    """
    out = np.empty((3, len(group)), np.float32)
    _match(rows, templates, group, windows.clip(0, rows.shape[2]), weights, reach, out)
    return Match(*out)


@kernel(fastmath=True)
def _match(
    rows: Floats,
    templates: Floats,
    group: Ints,
    windows: Ints,
    weights: Floats,
    reach: int,
    out: Floats,
) -> None:
    n_leads, n_beats, length = rows.shape
    waves, energies = _levelled(templates, windows)
    costs, products = np.empty(2 * reach + 1), np.empty((2, n_leads, 2 * reach + 1), np.float32)
    sums, shares = np.zeros((3, length + 1)), np.empty(n_leads)
    for k in range(n_beats):
        start, stop = windows[group[k], 0], windows[group[k], 1]
        first, n = max(start - reach, 0), stop - start
        n_lags = min(stop + reach, length) - n - first + 1
        total = 1e-30
        for lag in range(n_lags):
            costs[lag] = 0
        for lead in range(n_leads):
            energy, best = energies[lead, group[k]], np.inf
            for j in range(n_lags + n - 1):
                x = np.float64(rows[lead, k, np.uint64(first + j)])
                sums[0, j + 1], sums[1, j + 1] = sums[0, j] + x, sums[1, j] + x * j
                sums[2, j + 1] = sums[2, j] + x * x
            per_sample, per_tilt, per_energy = 1 / max(n, 1), 12 / max(n**3 - n, 1), 1 / energy
            for lag in range(n_lags):
                product = np.float32(0)
                for j in range(n):
                    at = np.uint64(first + lag + j)
                    product += waves[lead, group[k], np.uint64(j)] * rows[lead, k, at]
                level = sums[0, lag + n] - sums[0, lag]
                tilt = sums[1, lag + n] - sums[1, lag] - level * (lag + (n - 1) / 2)
                own = sums[2, lag + n] - sums[2, lag] - level**2 * per_sample - tilt**2 * per_tilt
                products[0, lead, lag] = product * per_energy
                products[1, lead, lag] = 1 + (own - 2 * product) * per_energy
                best = min(best, products[1, lead, lag])
            shares[lead] = weights[lead, k] / (max(best, 0) + _FLOOR) ** 2
            total += shares[lead]
            for lag in range(n_lags):
                costs[lag] += shares[lead] * products[1, lead, lag]
        chosen = 0
        for lag in range(n_lags):
            costs[lag] = costs[lag] / total + _STAY * ((first + lag - start) / reach) ** 2
            chosen = lag if costs[lag] < costs[chosen] else chosen
        shift, gain, misfit = float(first + chosen - start), 0.0, 0.0
        if 0 < chosen < n_lags - 1:
            left, right = costs[chosen - 1] - costs[chosen], costs[chosen + 1] - costs[chosen]
            shift += 0.5 * (left - right) / (left + right + 1e-30)
        for lead in range(n_leads):
            gain += shares[lead] / total * products[0, lead, chosen]
            misfit += shares[lead] / total * products[1, lead, chosen]
        out[0, k], out[1, k], out[2, k] = shift, gain, misfit


@kernel(fastmath=True)
def _levelled(templates: Floats, windows: Ints) -> tuple[Floats, Floats]:
    """Each template's window less its straight line, from sample 0 on, and the energy of that."""
    waves, energies = np.zeros(templates.shape, np.float32), np.empty(templates.shape[:2])
    for lead in range(templates.shape[0]):
        for k in range(templates.shape[1]):
            start, n = windows[k, 0], windows[k, 1] - windows[k, 0]
            level, tilt, energy = 0.0, 0.0, 1e-12
            for j in range(n):
                level += templates[lead, k, start + j] / n
                tilt += templates[lead, k, start + j] * (j - (n - 1) / 2) * 12 / max(n**3 - n, 1)
            for j in range(n):
                waves[lead, k, j] = templates[lead, k, start + j] - level - tilt * (j - (n - 1) / 2)
                energy += waves[lead, k, j] ** 2
            energies[lead, k] = energy
    return waves, energies
