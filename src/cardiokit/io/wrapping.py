"""Noticing samples that overflowed their bits, and so reappear at the other end of the range."""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.findings import Finding
from cardiokit.io.source import Trace, spread_windows

_PROBE, _N_PROBES = 2**14, 16  # samples, and stretches of that many
_FEWEST_CROSSINGS = 4  # in one probe
_STEEPEST = 0.3  # step at a crossing, as a share of the range
_CALM = 0.05  # median step, likewise; noise is rougher
_NEAR_END = 0.02  # likewise
_FILLED = 0.9  # of a power of two levels
_BITS = range(8, 25)


def unwrapped(trace: Trace) -> Trace:
    """Restore a channel whose samples wrap around their range.

    Parameters
    ----------
    trace : Trace
        Any channel. A few stretches of it are read.

    Returns
    -------
    Trace
        The same trace, unless it wraps; then one that restores its samples, with a finding.
    """
    for first, last in spread_windows(0, trace.n_samples, trace.gaps, _PROBE, _N_PROBES):
        x = np.asarray(trace.reader(first, last), np.float64)
        x = x[np.isfinite(x)]
        if period := _period(x):
            from cardiokit.io.unwrapping import Unwrapper  # needs numba

            middle = float(x.min() + x.max()) / 2
            centre = np.angle(np.mean(np.exp(2j * np.pi * x / period))) / (2 * np.pi) * period
            centre += period * round((middle - centre) / period)
            message = (
                "Samples overflow the file's range and reappear at its other end. They were "
                "restored, or left out where that failed. Steep peaks may be inexact."
            )
            return trace._replace(
                reader=Unwrapper(trace.reader, trace.n_samples, period, middle, float(centre)),
                findings=(*trace.findings, Finding("wrapped_samples", message)),
            )
    return trace


def _period(x: Floats) -> float | None:
    """The range around which `x` wraps, if it does.

    It then fills a whole number of bits, and often leaves one end at the pace at which it enters
    the other. A steep flank, a spike or clipping does not: its neighbours lead up to it, or rest.
    """
    if len(x) < 2 ** _BITS[0] or not 0 < (span := float(x.max()) - float(x.min())) < np.inf:
        return None
    steps = np.diff(x) / span
    at = np.flatnonzero(np.abs(steps[1:-1]) > 1 - _STEEPEST) + 1
    if len(at) < _FEWEST_CROSSINGS:
        return None
    onward = -np.sign(steps[at])
    before, across, after = onward * steps[at - 1], 1 - np.abs(steps[at]), onward * steps[at + 1]
    slower, faster = np.minimum(before, after), np.maximum(before, after)
    even = (slower > 0) & (faster < 2 * _STEEPEST) & (slower / 2 < across) & (across < 2 * faster)
    fewest_each_way = min(np.count_nonzero(even & (onward == way)) for way in (-1, 1))
    if 2 * fewest_each_way < _FEWEST_CROSSINGS or np.median(np.abs(steps)) > _CALM:
        return None
    for distance in (x - x.min(), x.max() - x):  # clipping piles samples up at the very end
        at_end = np.count_nonzero(distance == 0)
        if at_end > _FEWEST_CROSSINGS + np.count_nonzero(distance < _NEAR_END * span) - at_end:
            return None
    spacing = np.diff(np.unique(x))
    level = spacing[spacing < 1.5 * spacing.min()].mean()
    periods = (float(level) * 2**bits for bits in _BITS)
    return next((period for period in periods if _FILLED <= span / period <= 1.01), None)
