"""Turning times of day, with their dates and time zones, into one clock that never jumps."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.findings import Finding

#: Patterns for the date before a time and the zone after it. Python and Arrow both read them.
DATE = r"(?P<text>\d{1,4}[-/.](?:\d\d?|[A-Za-z]{3})[-/.]\d{1,4})[ T,_]+\d\d?:"
ZONE = (
    r"\d:\d\d(?:[.,:]\d+)? ?(?:[AaPp][Mm])? ?"
    r"(?P<text>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|Z|UTC|[A-Z]{2,3}T)\b"
)
UNIX_TIME_S = (1e9, 4e9)

_HOUR_S, _DAY_S = 3_600, 86_400
_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH_DAYS = 25_569  # 1970 in a spreadsheet's count of days
_OFFSET = re.compile(r"(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?$")
_SUMMER = re.compile(r"[A-Z]{1,2}DT|[CEMW]EST|BST")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ON_THE_HOUR_S = 1.5  # times may be rounded to a second
_LATEST_CHANGE_HOUR = 4  # clocks change at night
_CLOCK_CHANGE = Finding(
    "clock_change",
    "The times jump by exactly an hour, on the hour at night. That was taken for a change of the "
    "clocks, not a gap.",
)


class Clock(NamedTuple):
    """Times that run evenly, and the moment at which they were zero, if dates tell it.

    They are seconds if they came from times of day, and else the file's own numbers.
    """

    times: Floats
    is_of_day: bool = False
    zero: datetime | None = None
    findings: tuple[Finding, ...] = ()


def steady_clock(day_s: Floats, dates: Mapping[int, str], zones: Mapping[int, str]) -> Clock:
    """Join times of day with their dates and zones.

    Parameters
    ----------
    day_s : array
        Each row's seconds since midnight; NaN where unknown.
    dates, zones : mapping
        The text of each, by the row from which it holds.

    Returns
    -------
    Clock
        Its `zero` is in the zone of the earliest row, and None if day and month could be swapped.
    """
    days, is_sure = _days(list(dates.values()))
    time_s = day_s + _held(dates, days, len(day_s)) * _DAY_S if days else _without_rollover(day_s)
    zero = _EPOCH if is_sure else None
    if not zones:
        shift_s = _clock_changes_s(time_s)
        if shift_s is None:
            return Clock(time_s, True, zero)
        return Clock(time_s - shift_s, True, zero, (_CLOCK_CHANGE,))
    offsets_s = _held(zones, [_offset_s(zone) for zone in zones.values()], len(day_s))
    time_s = time_s - offsets_s
    earliest = int(np.argmin(np.nan_to_num(time_s, nan=np.inf)))
    offset = timedelta(seconds=float(offsets_s[earliest]))
    if zero and all(_OFFSET.search(zone) or zone in ("Z", "UTC") for zone in zones.values()):
        zero = zero.replace(tzinfo=timezone(offset))
    return Clock(time_s, True, zero and zero + offset)


def counted_from(first: float, unit_s: float) -> datetime | None:
    """The zero of a column of numbers that starts at `first`: Unix time or a spreadsheet's days."""
    if unit_s == _DAY_S:
        is_date = UNIX_TIME_S[0] < (first - _SPREADSHEET_EPOCH_DAYS) * _DAY_S < UNIX_TIME_S[1]
        return _EPOCH - timedelta(_SPREADSHEET_EPOCH_DAYS) if is_date else None
    return _EPOCH.replace(tzinfo=UTC) if UNIX_TIME_S[0] < first * unit_s < UNIX_TIME_S[1] else None


def moment(zero: datetime | None, time_s: float) -> datetime | None:
    """The moment `time_s` after `zero`, to a tenth of a millisecond; None if there is none."""
    with suppress(OverflowError, ValueError):
        return zero and zero + timedelta(microseconds=100 * round(float(time_s) * 10_000))
    return None


def _held(changes: Mapping[int, str], values: list[float], n_rows: int) -> Floats:
    """Each value from its row on, and the first one before its row too."""
    return np.repeat(values, np.diff([0, *list(changes)[1:], n_rows]))


def _days(dates: list[str]) -> tuple[list[float], bool]:
    """Days since 1970, and whether they are sure.

    01/02/2024 is read in the order that makes the most dates valid, and then the file shortest.
    """

    def doubt(days: list[float]) -> tuple[int, float]:
        valid = [day for day in days if not math.isnan(day)]
        return len(days) - len(valid), max(valid, default=0) - min(valid, default=0)

    orders = ([_day(text, order) for text in dates] for order in ("dmy", "mdy"))
    best, other = sorted(orders, key=doubt)
    if doubt(best)[0] == len(dates):
        return [], False
    is_sure = doubt(best) < doubt(other) or np.array_equal(best, other, equal_nan=True)
    return best, is_sure and all(re.search(r"\d{4}", text) for text in dates)


def _day(text: str, order: str) -> float:
    parts = re.split(r"[-/.]", text.casefold())
    if len(parts[0]) > 2:
        order = "ymd"
    elif "." in text or parts[1] in _MONTHS:
        order = "dmy"
    year, month, day = (parts[order.index(part)] for part in "ymd")
    with suppress(ValueError):
        number = _MONTHS.index(month) + 1 if month.isalpha() else int(month)
        return (date(int(year) + 2000 * (len(year) < 3), number, int(day)) - _EPOCH.date()).days
    return math.nan


def _offset_s(zone: str) -> float:
    """Of a zone's name, only whether it is summer time is known, and only that matters."""
    if not (found := _OFFSET.search(zone)):
        return _HOUR_S if _SUMMER.fullmatch(zone) else 0
    size_s = (int(found["hours"]) * _HOUR_S + int(found["minutes"] or 0) * 60) % _DAY_S
    return -size_s if found["sign"] == "-" else size_s


def _without_rollover(time_s: Floats) -> Floats:
    """Carry times of day past midnight, and minutes and seconds past the hour."""
    latest = np.nanmax(time_s, initial=0)
    if latest >= _DAY_S:
        return time_s
    period = _HOUR_S if latest < _HOUR_S else _DAY_S
    known = np.flatnonzero(np.isfinite(time_s))
    steps = np.diff(time_s[known])
    onward = -1 if np.sign(steps).sum() < 0 else 1  # newest first, or oldest
    turns = np.zeros(len(time_s))
    turns[known[1:]] = onward * steps < -period / 2
    return time_s + onward * period * turns.cumsum()


def _clock_changes_s(time_s: Floats) -> Floats | None:
    """How far summer time has moved each row, in a file that gives no zone; None if nowhere."""
    steps = np.diff(time_s)
    at = np.flatnonzero(np.abs(np.abs(steps) - _HOUR_S) < _ON_THE_HOUR_S)
    hours, past_s = np.divmod((time_s[at] + _ON_THE_HOUR_S) % _DAY_S, _HOUR_S)
    at = at[(hours <= _LATEST_CHANGE_HOUR) & (past_s < 2 * _ON_THE_HOUR_S)]
    if not len(at):
        return None
    shifts = np.zeros(len(time_s))
    shifts[at + 1] = np.sign(steps[at]) * _HOUR_S
    shifts = shifts.cumsum()
    return (
        shifts - shifts[-1] if np.nansum(np.sign(steps)) < 0 else shifts
    )  # the earliest row stays
