"""Where one wave of a template fits each beat best, in all leads at once."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel

_LANES = 64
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
    order = np.argsort(group.astype(np.uint16), kind="stable")
    _match(rows, templates, group, order, windows.clip(0, rows.shape[2]), weights, reach, out)
    return Match(*out)


@kernel(fastmath=True)
def _match(
    rows: Floats,
    templates: Floats,
    group: Ints,
    order: Ints,
    windows: Ints,
    weights: Floats,
    reach: int,
    out: Floats,
) -> None:
    """Beats of one group go side by side through the processor's vector registers."""
    waves, energies = _levelled(templates, windows)
    n_leads, length = len(rows), rows.shape[2]
    x = np.zeros((length, _LANES), np.float32)
    gains, misfits = np.zeros((2, n_leads, 2 * reach + 1, _LANES), np.float32)
    first, shares = 0, np.zeros((n_leads, _LANES), np.float32)
    while first < len(order):
        own, count = group[order[first]], 1
        while count < min(_LANES, len(order) - first) and group[order[first + count]] == own:
            count += 1
        start, n = windows[own, 0], windows[own, 1] - windows[own, 0]
        low, high = max(start - reach, 0), min(start + n + reach, length)
        for lead in range(n_leads):
            for lane in range(count):
                row = rows[lead, order[first + lane], low:high]
                for j in range(high - low):
                    x[j, lane] = row[j] - row[0]
            wave, energy = waves[lead, own, :n], energies[lead, own]
            _slide(x[: high - low], wave, energy, gains[lead], misfits[lead])
            for lane in range(count):
                shares[lead, lane] = weights[lead, order[first + lane]]
        n_lags = high - low - n + 1
        _join(gains, misfits, shares, n_lags)
        for lane in range(count):
            lag, fraction = _cheapest(misfits[0, :n_lags, lane], low - start, reach)
            k = order[first + lane]
            out[0, k] = low - start + lag + fraction
            out[1, k], out[2, k] = gains[0, lag, lane], misfits[0, lag, lane]
        first += count


@kernel(fastmath=True)
def _slide(x: Floats, wave: Floats, energy: float, gains: Floats, misfits: Floats) -> None:
    """Fill in the gain and misfit of a levelled wave at each lag of (samples, lanes)."""
    n = len(wave)
    per_sample, per_tilt = np.float32(1 / max(n, 1)), np.float32(12 / max(n**3 - n, 1))
    per_energy, sums = np.float32(1 / energy), np.empty((4, _LANES), np.float32)
    for lag in range(len(x) - n + 1):
        sums[:] = 0
        for j in range(n):
            tap, ramp = wave[j], np.float32(j - (n - 1) / 2)
            for lane in range(_LANES):
                value = x[np.uint64(lag + j), lane]
                sums[0, lane] += tap * value
                sums[1, lane] += value
                sums[2, lane] += ramp * value
                sums[3, lane] += value * value
        for lane in range(_LANES):
            product, level, tilt = sums[0, lane], sums[1, lane], sums[2, lane]
            own = sums[3, lane] - level * level * per_sample - tilt * tilt * per_tilt
            gains[lag, lane] = product * per_energy
            misfits[lag, lane] = np.float32(1) + (own - product - product) * per_energy


@kernel(fastmath=True)
def _join(gains: Floats, misfits: Floats, shares: Floats, n_lags: int) -> None:
    """Put the mean over the leads in the first lead's place. `shares` come in as their weights."""
    best, total = np.empty(_LANES, np.float32), np.full(_LANES, 1e-30, np.float32)
    for lead in range(len(shares)):
        best[:] = misfits[lead, 0]
        for lag in range(n_lags):
            for lane in range(_LANES):
                best[lane] = min(best[lane], misfits[lead, lag, lane])
        for lane in range(_LANES):
            shares[lead, lane] /= (max(best[lane], 0) + _FLOOR) ** 2
            total[lane] += shares[lead, lane]
    for lead in range(len(shares)):
        kept = np.float32(lead > 0)
        for lane in range(_LANES):
            shares[lead, lane] /= total[lane]
        for values in (gains, misfits):
            for lag in range(n_lags):
                for lane in range(_LANES):
                    own = shares[lead, lane] * values[lead, lag, lane]
                    values[0, lag, lane] = kept * values[0, lag, lane] + own


@kernel(fastmath=True, inline="always")
def _cheapest(misfits: Floats, earliest: int, reach: int) -> tuple[int, float]:
    """The lag with the least misfit and cost of moving, and how far beyond it the minimum lies."""
    price, chosen, least = _STAY / reach**2, 0, 1e30
    for lag in range(len(misfits)):
        cost = misfits[lag] + price * (earliest + lag) ** 2
        chosen, least = (lag, cost) if cost < least else (chosen, least)
    if not 0 < chosen < len(misfits) - 1:
        return chosen, 0.0
    left = misfits[chosen - 1] + price * (earliest + chosen - 1) ** 2 - least
    right = misfits[chosen + 1] + price * (earliest + chosen + 1) ** 2 - least
    return chosen, 0.5 * (left - right) / (left + right + 1e-30)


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
