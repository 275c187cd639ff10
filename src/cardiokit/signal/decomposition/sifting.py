"""The inner loop of empirical mode decomposition, on one series per vector lane.

Series have their extrema in different places, so nothing here lists extrema. One sweep forward
and one back visit every sample; each works out what a spline knot there would do, and keeps the
outcome in the lanes that have one. The forward sweep is the elimination half of the tridiagonal
solve for both envelopes. The backward sweep substitutes, evaluates and subtracts.

A knot's `bend` is a sixth of the spline's second derivative there.
"""

from typing import Any

from cardiokit.core.arrays import Floats
from cardiokit.core.jit import kernel
from cardiokit.signal.decomposition.lanes import filled, load, store, where

# What `work` holds for each sample. A knot's link joins it to the one before in its envelope; the
# gap is positive at a maximum, negative at a minimum, and zero elsewhere.
N_SLOTS = 5
VALUE, _GAP, _SLOPE, _COUPLING, _OFFSET = range(N_SLOTS)

_FEWEST_EXTREMA = 3


@kernel
def sift(work: Floats) -> None:
    """Subtract the mean envelope from `work[:, VALUE]`; zero a lane with too few extrema."""
    last = len(work) - 1
    value = load(work, 0, VALUE)
    zero = filled(value, 0)
    upper = lower = (zero, value, zero, zero)
    position = n_extrema = zero
    trend = load(work, 1, VALUE) - value  # the latest step that was not flat
    for i in range(1, last):
        position = position + 1
        value = load(work, i, VALUE)
        step = load(work, i + 1, VALUE) - value
        is_max, is_min = (trend > 0) & (step < 0), (trend < 0) & (step > 0)
        knot, link = _eliminate(where(is_max, upper, lower), position, value, trend)
        upper, lower = where(is_max, knot, upper), where(is_min, knot, lower)
        store(work, i, _GAP, where(is_max, link[0], where(is_min, zero - link[0], zero)))
        store(work, i, _SLOPE, link[1])
        store(work, i, _COUPLING, link[2])
        store(work, i, _OFFSET, link[3])
        n_extrema = where(is_max | is_min, n_extrema + 1, n_extrema)
        trend = where((step > 0) | (step < 0), step, trend)

    is_mode = n_extrema > _FEWEST_EXTREMA - 0.5
    position, value = position + 1, load(work, last, VALUE)
    top = _last_piece(upper, position, where(value > upper[1], value, upper[1]))
    bottom = _last_piece(lower, position, where(value < lower[1], value, lower[1]))
    for i in range(last, -1, -1):
        value = load(work, i, VALUE)
        mean = 0.5 * (_height(top, position) + _height(bottom, position))
        store(work, i, VALUE, where(is_mode, value - mean, zero))
        if 0 < i < last:
            gap = load(work, i, _GAP)
            is_max, is_min = gap > 0, gap < 0
            link = (
                where(is_min, zero - gap, gap),
                load(work, i, _SLOPE),
                load(work, i, _COUPLING),
                load(work, i, _OFFSET),
            )
            piece = _piece(position, value, where(is_max, top[5], bottom[5]), link)
            top, bottom = where(is_max, piece, top), where(is_min, piece, bottom)
        position = position - 1


@kernel(inline="always")
def _eliminate(previous: Any, position: Any, value: Any, trend: Any) -> Any:
    """Add a knot, which completes the previous knot's equation.

    A knot is (position, value, diagonal, known): the last two are what the knots so far add to
    its own equation. The link gives the previous bend as offset - coupling * this knot's bend.
    """
    previous_position, previous_value, diagonal, known = previous
    gap = position - previous_position
    slope = (value - previous_value) / gap
    # An envelope starts at the first sample or level with its first extremum, whichever is outer.
    slope = where((previous_position < 1) & (slope * trend > 0), filled(slope, 0), slope)
    inverse = 1 / (diagonal + 2 * gap)
    coupling, offset = gap * inverse, (slope - known) * inverse
    knot = (position, value, 2 * gap - gap * gap * inverse, slope + gap * offset)
    return knot, (gap, slope, coupling, offset)


@kernel(inline="always")
def _last_piece(previous: Any, position: Any, value: Any) -> Any:
    """Close an envelope with zero slope, as its mirror image would."""
    knot, link = _eliminate(previous, position, value, filled(value, 0))
    return _piece(position, value, (0 - knot[3]) / knot[2], link)


@kernel(inline="always")
def _piece(position: Any, value: Any, bend: Any, link: Any) -> Any:
    """The cubic that ends at a knot: its position, four coefficients, and the previous bend."""
    gap, slope, coupling, offset = link
    previous_bend = offset - coupling * bend
    linear = slope + gap * (2 * bend + previous_bend)
    return position, value, linear, 3 * bend, (bend - previous_bend) / gap, previous_bend


@kernel(inline="always")
def _height(piece: Any, position: Any) -> Any:
    lag = position - piece[0]
    return piece[1] + lag * (piece[2] + lag * (piece[3] + lag * piece[4]))
