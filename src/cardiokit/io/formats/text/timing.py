"""Placing the samples of a text file by its time column, and saying what was assumed."""

import math
from collections.abc import Callable

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.findings import Finding
from cardiokit.io.formats.text.dates import Clock, counted_from, moment
from cardiokit.io.formats.text.rate_changes import Part, at_one_rate, parts_by_rate
from cardiokit.io.formats.text.timestamps import timeline
from cardiokit.io.source import Trace

#: Makes a trace of one column's samples.
Placer = Callable[[Floats], Trace]
_MOST_RATES_NAMED = 4


def placer(clock: Clock, unit_s: float | None, stated_hz: float | None, source: str) -> Placer:
    """Take the gaps from the time column, and the rate too unless the file states a single one.

    Parameters
    ----------
    clock : Clock
        The time of each sample, oldest or newest first.
    unit_s, stated_hz : float or None
        The times' unit and the sampling rate, where the file states them.
    source : str
        The file's name.

    Returns
    -------
    callable
        Places any column that has those times, so that many leads share the work.
    """
    known = clock.times[np.isfinite(clock.times)][:1_000]
    order = slice(None, None, -1 if np.sign(np.diff(known)).sum() < 0 else 1)
    times, findings = clock.times[order], list(clock.findings)
    parts = parts_by_rate(times, unit_s, source)
    found = parts[0].clock if parts else timeline(times, unit_s, source)
    if found is None:
        return lambda values: Trace.of(values[order], stated_hz)
    first = found.first_time(times)
    zero = clock.zero if clock.is_of_day else counted_from(first, found.unit_s)
    if parts:
        findings.append(_rate_change(parts))
    elif stated_hz and not math.isclose(stated_hz, found.rate_hz, rel_tol=0.02):
        message = (
            f"The file states {stated_hz:g} Hz, which was used; its times imply {found.rate_hz:g}."
        )
        findings.append(Finding("rate_conflict", message))
    if not (unit_s or stated_hz or found.unit_s == 1 or zero):
        message = (
            f"The time column names no unit. The only plausible one gives {found.rate_hz:g} Hz; "
            "if that is wrong, give --fs."
        )
        findings.append(Finding("time_unit_assumed", message))

    def place(values: Floats) -> Trace:
        if parts:
            trace = at_one_rate(values[order], parts, source)
        else:
            trace = Trace.of(values[order], stated_hz or found.rate_hz)
            trace = trace.with_gaps(found.run_starts, found.run_places)
        start_time = moment(zero, first * found.unit_s)
        return trace._replace(findings=tuple(findings), start_time=start_time)

    return place


def _rate_change(parts: list[Part]) -> Finding:
    rates = [f"{p.clock.rate_hz:g} Hz from {p.start_s - parts[0].start_s:.1f} s" for p in parts]
    more = ", and so on" if len(rates) > _MOST_RATES_NAMED else ""
    message = (
        f"The sampling rate changes: {', '.join(rates[:_MOST_RATES_NAMED])}{more}. "
        f"All was resampled to {max(part.clock.rate_hz for part in parts):g} Hz."
    )
    return Finding("rate_change", message)
