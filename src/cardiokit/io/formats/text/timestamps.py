"""The sampling rate and the gaps that a column of times implies."""

import re
from typing import NamedTuple

import numpy as np

from cardiokit.core import limits
from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.core.errors import CardiokitError

RATES_HZ = (10.0, 9_000.0)  # under a thousandfold, so that only one unit of time can fit

_UNITS_S = {
    r"ns|nanos\w*": 1e-9,
    r"[uµμ]s(ec)?|micros\w*|\\xb5s": 1e-6,
    r"ms(ec)?|millis\w*": 1e-3,
    r"s|secs?|seconds?": 1.0,
    r"min(ute)?s?": 60.0,
}
_LIKELY_UNITS_S = (1.0, 1e-3, 1e-6, 1e-9, 86_400.0)  # spreadsheets count days
TIME_NAME = re.compile(
    r"time|stamp|elapsed|epoch|unix|clock|zeit|tiempo|temps\b|^date"
    rf"|^\W*(ts?|{'|'.join(_UNITS_S)})(?![a-z\d])",
    re.IGNORECASE,
)
_STRETCH = 256  # times in a row: what happens in most such stretches is jitter, not a gap
_PIECE, _THINNING, _MOST_FITTED = 2**16, 32, 100_000


class Timeline(NamedTuple):
    """Evenly sampled runs of rows: where each starts, and its place once gaps are filled."""

    rate_hz: float
    unit_s: float
    run_starts: Ints
    run_places: Ints

    def first_time(self, times: Floats) -> float:
        """The time of the first row, counted back from the first of its `times` that is known."""
        row = int(np.isfinite(times).argmax())
        return float(times[row] - row / (self.rate_hz * self.unit_s))


def stated_unit_s(label: str) -> float | None:
    """The unit in a column name such as `timestamp [ms]` or `timeMs`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).casefold().replace("μ", "µ")
    return next((s for u, s in _UNITS_S.items() if re.search(rf"(?<![a-zµ])({u})\b", spaced)), None)


def timeline(times: Floats, unit_s: float | None, source: str) -> Timeline | None:
    """Fit an even clock to times that may be rounded, repeated, jittery or partly missing.

    Returns None if they imply no plausible rate. A gap is a jump that later rows do not make up.
    """
    rows = _tick_rows(times)
    if len(rows) > 3 and rows[2] - rows[1] > 1:
        rows = rows[1:]  # the first of several repeats may have begun before the file
    if len(rows) < 3:
        return None
    ticks = times[rows]
    ticks -= ticks[0]
    period, jitter, jumps = _jumps(rows, ticks)
    if period <= 0 or jitter > max(_STRETCH * 4 * period, 3 * ticks[-1] / len(ticks)):
        raise disordered(source, "its rows are not in time order")
    units = (unit_s,) if unit_s else _LIKELY_UNITS_S
    unit_s = next((u for u in units if RATES_HZ[0] <= 1 / (period * u) <= RATES_HZ[1]), None)
    if unit_s is None:
        return None
    gaps = _lasting(rows, ticks, jumps, period, max(jitter, period / 2))
    gaps = {at: shift for at, shift in gaps.items() if abs(shift) > _rounding(times, rows[at])}
    if back := [rows[at] for at, shift in gaps.items() if shift < 0]:
        raise disordered(source, f"its time goes back after {back[0]:,} samples")
    edges = np.array([0, *gaps, len(rows)])
    longest = np.diff(edges).argmax()
    run = slice(edges[longest], edges[longest + 1], 1 + len(rows) // _MOST_FITTED)
    if len(rows[run]) > 2:
        period = max(np.polyfit(rows[run] - rows[run][0], ticks[run], 1)[0], period / 2)
        gaps = _lasting(rows, ticks, np.array(list(gaps)), period, 0)  # with the better period
    skipped = np.maximum(list(gaps.values()), 0) / period
    limits.RECORDING_SAMPLES.check(skipped.sum(), source)
    starts = np.r_[0, rows[list(gaps)]]
    places = starts + np.r_[0, np.rint(skipped).astype(np.int64).cumsum()]
    rate_hz = _rounded(1 / (period * unit_s), max(jitter / period, 0.5) / len(times))
    return Timeline(rate_hz, unit_s, starts, places)


def new_times(times: Floats) -> Bools:
    """Which rows have a time that is known, and differs from the one before."""
    new = np.isfinite(times)
    new[1:] &= times[1:] != times[:-1]
    return new


def _tick_rows(times: Floats) -> Ints:
    """The rows at which a new time appears; of a long file, a sample and those beside a jump."""
    new = new_times(times)
    if len(times) <= _PIECE:
        return np.flatnonzero(new)
    kept = []
    for start in range(0, len(times), _PIECE):
        rows = start + np.flatnonzero(new[start : start + _PIECE])
        if len(rows) > _THINNING * _STRETCH:
            jumps = _jumps(rows, times[rows] - times[rows[0]])[2]
            rows = rows[np.unique(np.r_[: len(rows) : _THINNING, jumps - 1, jumps, len(rows) - 1])]
        kept.append(rows)
    return np.concatenate(kept)


def _jumps(rows: Ints, ticks: Floats) -> tuple[float, float, Ints]:
    """The time per row, the usual largest error of a step, and the ticks that are far past it."""
    bounds = np.linspace(0, len(rows) - 1, max(len(rows) // _STRETCH, min(len(rows), 5)), dtype=int)
    rough = np.quantile(np.diff(ticks[bounds]) / np.diff(rows[bounds]), 0.25, method="lower")
    errors = np.diff(ticks)
    errors -= np.diff(rows) * rough
    np.abs(errors, out=errors)
    jitter = np.quantile(np.maximum.reduceat(errors, bounds[:-1]), 0.25, method="lower")
    jumps = np.flatnonzero(errors > max(2 * jitter, abs(rough) / 2)) + 1
    steady = ticks[-1] - (ticks[jumps] - ticks[jumps - 1]).sum()
    return steady / (rows[-1] - rows[0] - (rows[jumps] - rows[jumps - 1]).sum()), jitter, jumps


def _lasting(
    rows: Ints, ticks: Floats, jumps: Ints, period: float, least: float
) -> dict[int, float]:
    """How far time shifts for good at each jump. Rows can arrive late but not early."""

    def least_delay(start: int, stop: int) -> float:
        return float((ticks[start:stop] - rows[start:stop] * period).min())

    gaps, previous = {}, 0
    for at in jumps.tolist():
        shift = least_delay(at, at + _STRETCH) - least_delay(max(at - _STRETCH, previous), at)
        if abs(shift) > least and (shift > 0) == (ticks[at] > ticks[at - 1]):
            gaps[at], previous = shift, at
    return gaps


def _rounding(times: Floats, row: int) -> float:
    """The shift that coarser times can cause, as they lose a decimal at each power of ten."""
    steps = np.diff(times[row : row + _STRETCH])
    steps = steps[steps > 0]  # a low one, as rows may be lost here too
    return 0.75 * float(np.quantile(steps, 0.25, method="lower")) if len(steps) else 0.0


def _rounded(rate_hz: float, share: float) -> float:
    """The rate with the fewest decimals that the times cannot tell from the fitted one."""
    close = (round(rate_hz, digits) for digits in range(9))
    return float(next((r for r in close if abs(r - rate_hz) <= share * rate_hz), rate_hz))


def disordered(source: str, problem: str) -> CardiokitError:
    """The error for times that no single recording has."""
    return CardiokitError(
        f"{source} cannot be read as one recording: {problem}. "
        "Sort it by time or split it there, or remove the time column and give --fs."
    )
