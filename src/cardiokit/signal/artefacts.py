"""What a recorder, and no heart, writes into an ECG: dropped samples and calibration pulses."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel

_BLOCK_S = 1.5  # holds a beat, and a whole calibration pulse
_LEAP = 4.0  # times the steepest step of a usual block
_ABRUPT = 0.12  # of a leap: the most that the steps beside it, and the two levels, may differ
_LONGEST_DROP_S = 0.025
_ON_LEVEL = 0.08  # of a square wave's height
_SQUARE_SHARE, _LEAST_SHARE = 0.93, 0.07  # of the time: on either level, and on each
_EDGE_S = 0.04


def blank_artefacts(x: Floats, rate_hz: float) -> Floats:
    """The signal with NaN for dropped samples and square waves; a clean one is not copied."""
    x, block = np.ascontiguousarray(x, dtype=np.float64), max(round(_BLOCK_S * rate_hz), 8)
    steepest, low, high = _by_block(x, block)
    if not (live := steepest > 0).any():
        return x
    leap, longest = _LEAP * float(np.median(steepest[live])), max(int(_LONGEST_DROP_S * rate_hz), 2)
    spans = [
        *_drops(x, np.flatnonzero(steepest > leap) * block, block, leap, longest),
        *_squares(x, low, high, block, max(round(_EDGE_S * rate_hz), 2)),
    ]
    if spans:
        x = x.copy()
        for start, stop in spans:
            x[start:stop] = np.nan
    return x


@kernel
def _by_block(x: Floats, block: int) -> Floats:
    """Each block's steepest step, lowest and highest value."""
    out = np.zeros((3, -(-(len(x) - 1) // block)))
    for k in range(out.shape[1]):
        part = x[k * block : (k + 1) * block + 1]
        steepest, low, high = 0.0, part[0], part[0]
        for i in range(len(part) - 1):
            step = abs(part[i + 1] - part[i])
            steepest = step if step > steepest else steepest
            low, high = (part[i] if part[i] < low else low), (part[i] if part[i] > high else high)
        out[0, k], out[1, k], out[2, k] = steepest, low, high
    return out


@kernel
def _drops(x: Floats, starts: Ints, block: int, leap: float, longest: int) -> list[tuple[int, int]]:
    """Samples that leap away from the signal in one step, and back to it in another."""
    found = [(0, 0)]
    for start in starts:
        for i in range(max(start, 1), min(start + block, len(x) - 1)):
            jump = abs(x[i + 1] - x[i])
            if not (jump > leap and abs(x[i] - x[i - 1]) < _ABRUPT * jump):
                continue
            for j in range(i + 2, min(i + 2 + longest, len(x))):
                if abs(x[j] - x[j - 1]) > (1 - 2 * _ABRUPT) * jump > 2 * abs(x[j] - x[i]):
                    found.append((i + 1, j))
                    break
    return found[1:]


@kernel
def _squares(x: Floats, low: Floats, high: Floats, block: int, edge: int) -> list[tuple[int, int]]:
    """Two blocks in a row that jump between the same two levels, and as far as that goes on."""
    found = [(0, 0)]
    for k in range(len(low) - 2):
        near, start, stop = _ON_LEVEL * (high[k] - low[k]), k * block, (k + 2) * block
        if start < found[-1][1] or not abs(high[k + 1] - high[k]) + abs(low[k + 1] - low[k]) < near:
            continue
        n_low = n_high = n_off = 0
        for i in range(start, stop):
            is_low, is_high = x[i] < low[k] + near, x[i] > high[k] - near
            n_low, n_high, n_off = n_low + is_low, n_high + is_high, n_off + 1 - (is_low | is_high)
            if n_off > (1 - _SQUARE_SHARE) * 2 * block:
                break
        else:
            if min(n_low, n_high) > _LEAST_SHARE * 2 * block:
                first = _last_on_level(x, start, -1, low[k], high[k], edge)
                found.append((first, _last_on_level(x, stop - 1, 1, low[k], high[k], edge) + 1))
    return found[1:]


@kernel
def _last_on_level(x: Floats, i: int, step: int, low: float, high: float, edge: int) -> int:
    """How far the signal keeps to the two levels, with no longer than an `edge` between them."""
    last, near = i, _ON_LEVEL * (high - low)
    while 0 <= i < len(x) and abs(i - last) <= edge:
        if min(abs(x[i] - low), abs(x[i] - high)) < near:
            last = i
        i += step
    return last
