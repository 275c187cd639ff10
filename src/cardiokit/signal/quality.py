"""Stretches of any kind of signal that hold no information: gaps, flat lines and saturation."""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.jit import kernel
from cardiokit.core.spans import merge_spans, spans_of

BRIDGED_S = 0.025  # a gap this short cannot hide a beat
FLAT_S = 1.0
SATURATED_S = 0.25
_RAIL_CONTEXT_S = 5.0


def bridge(x: Floats, rate_hz: float) -> tuple[Floats, Ints]:
    """A finite signal that is safe to filter, and the spans in which it was dead.

    Dead are runs of NaN or infinity longer than `BRIDGED_S`, one value held for `FLAT_S`, and the
    local extreme held for `SATURATED_S`. These and shorter gaps become straight lines between
    their neighbours, so that no step rings in a filter. A clean `x` is returned as it is.
    """
    x = np.ascontiguousarray(x, dtype=np.float64)
    finite = np.isfinite(x)
    gaps = np.empty((0, 2), np.int64) if finite.all() else spans_of(~finite)
    held = _held_runs(x, max(int(SATURATED_S * rate_hz), 4))
    stuck = held[[_is_stuck(x, start, stop, rate_hz) for start, stop in held]]
    dead = merge_spans(gaps[gaps[:, 1] - gaps[:, 0] > max(BRIDGED_S * rate_hz, 1)], stuck)
    if len(gaps) or len(stuck):
        x = x.copy()
        _draw_lines(x, merge_spans(gaps, stuck))
    return x, dead


def _is_stuck(x: Floats, start: int, stop: int, rate_hz: float) -> bool:
    """Whether a held value is a flat line or a rail, and not a coarsely quantised baseline."""
    if stop - start >= FLAT_S * rate_hz or stop - start == len(x) or np.isinf(x[start]):
        return True
    reach = int(_RAIL_CONTEXT_S * rate_hz)
    around = x[max(start - reach, 0) : stop + reach]
    around = around[np.isfinite(around)]
    extreme = x[start] in (around.min(), around.max())
    return bool(extreme and abs(x[start] - around.mean()) > around.std())


@kernel
def _held_runs(x: Floats, shortest: int) -> Ints:
    """Runs of one value. Each holds a multiple of `shortest`, so only those are probed."""
    runs, count, stop = np.empty((len(x) // shortest + 1, 2), np.int64), 0, 0
    for probe in range(0, len(x), shortest):
        if probe < stop:
            continue
        start, stop = probe, probe + 1
        while start > 0 and x[start - 1] == x[probe]:
            start -= 1
        while stop < len(x) and x[stop] == x[probe]:
            stop += 1
        if stop - start >= shortest:
            runs[count, 0], runs[count, 1] = start, stop
            count += 1
    return runs[:count]


@kernel
def _draw_lines(x: Floats, spans: Ints) -> None:
    for k in range(len(spans)):
        start, stop = spans[k, 0], spans[k, 1]
        before = x[start - 1] if start > 0 else x[stop] if stop < len(x) else 0.0
        after = x[stop] if stop < len(x) else before
        for i in range(start, stop):
            x[i] = before + (after - before) * (i - start + 1) / (stop - start + 1)
