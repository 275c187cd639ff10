"""What the lines above a text file's samples say: the sampling rate and the columns' names.

These lines may name the patient, so one is taken for column names only if it looks like them.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from cardiokit.io.channels import RATE_NAME, stated_kind
from cardiokit.io.formats.text.timestamps import RATES_HZ, TIME_NAME

_AMOUNT = r"(?P<amount>\d{1,6}(?:[.,]\d+)?)"
_NAMED_RATE = re.compile(
    rf"{RATE_NAME.pattern}(?:\W+in)?[\W_]{{0,9}}(?:hz\W{{0,9}})?{_AMOUNT}\s?(?P<unit>k?)", re.I
)
_HERTZ = re.compile(rf"(?<![\d.]){_AMOUNT}\W?(?P<unit>k?)(?:hz|hertz)", re.I)
_INTERVAL = re.compile(rf"(?:interval|period)\W{{0,9}}{_AMOUNT}\s?(?P<unit>m?s)", re.I)
_OTHER_HERTZ = re.compile(r"filt|notch|pass|mains|line|band|cut|power|\b[hl]p?f?\b", re.I)
_UNIT = re.compile(r"[\[(]?([mµμun]?[vs]|sec\w*|a\.?u\.?|nu|adu|mmhg|[hms:.]{5,}|-?)[\])]?", re.I)
_VOLTS = r"(?P<unit>[mµμun]V|(?:milli|micro)?volts?|(?<=[\[(])V(?=[\])]))(?![a-z\d])"
_VOLTS_IN_NAME = re.compile(rf"(?<![a-z]){_VOLTS}", re.I)
_VOLTS_SETTING = re.compile(
    rf"^\W*(?:units?|einheit|unidad|unité)\W{{1,9}}{_VOLTS}\W*$", re.I | re.M
)
_GENERIC = re.compile(r"sampl|signal|value|volt|amplitude|data|raw|adc|\bch(an|\d|\b)|index", re.I)
_PERSONAL = re.compile(r"name|birth|\bdob\b|patient|subject|\d[-/.]\w+[-/.]\d", re.I)
_ONE_LABEL = re.compile(r"(lead )?\w{1,12}( ?[\[(].{1,8}[\])])?", re.I)


def stated_rate_hz(lines: Sequence[str]) -> float | None:
    """A figure named as the sampling rate or interval, else the only one in hertz."""
    unfiltered = [line for line in lines if not _OTHER_HERTZ.search(line)]
    for pattern, searched in ((_NAMED_RATE, lines), (_INTERVAL, lines), (_HERTZ, unfiltered)):
        rates = {_hertz(match) for line in searched for match in pattern.finditer(line)}
        if len(plausible := [rate for rate in rates if RATES_HZ[0] <= rate <= RATES_HZ[1]]) == 1:
            return plausible[0]
    return None


def stated_volts(name: str, preamble: str) -> str:
    """The unit of voltage in a name such as `ecg [uV]`, else in a line such as `Unit,mV`."""
    found = _VOLTS_IN_NAME.search(name) or _VOLTS_SETTING.search(preamble)
    return found["unit"] if found else ""


def column_names(
    lines: Sequence[str], rows: Sequence[Sequence[str]], filled: int, width: int
) -> tuple[list[str], list[str]]:
    """The name and unit of `width` columns, "" where unknown.

    `rows` are the cells of `lines`. A header names at least the `filled` columns.
    """
    names = next(filter(None, (_json_names(line, filled) for line in lines)), [])
    units: list[str] = []
    if not names and rows:
        *before, last = (_fit(row, filled, width) for row in rows[-2:])
        if any(before) and last and _are_units(last, before[0]):
            last, units = before[0], last
        plain = len(rows) == 1 and all(map(str.isidentifier, last))
        names = last if _is_header(last, plain) else []
    return names + [""] * (width - len(names)), units + [""] * (width - len(units))


def _hertz(match: re.Match[str]) -> float:
    amount, unit = float(match["amount"].replace(",", ".")), match["unit"].casefold()
    if unit.endswith("s"):
        return (1_000 if unit == "ms" else 1) / amount if amount else 0
    grouped = re.fullmatch(r"\d[.,]\d{3}", match["amount"])  # 1,000 Hz
    return amount * 1_000 if unit == "k" or grouped else amount


def _fit(row: Sequence[str], fewest: int, most: int) -> list[str]:
    """The row's cells if it has one for each column, else nothing."""
    cells = [row[0].lstrip("#% "), *row[1:]]
    while len(cells) > fewest and not cells[-1]:
        cells.pop()
    if len(cells) > most and not cells[0]:  # a comment sign that stands alone
        cells = cells[1:]
    return cells if fewest <= len(cells) <= most else []


def _familiar(cells: Sequence[str]) -> list[str]:
    return [c for c in cells if stated_kind(c) or TIME_NAME.search(c) or _GENERIC.search(c)]


def _are_units(cells: Sequence[str], above: Sequence[str]) -> bool:
    less_like_names = len(cells) > 2 and len(_familiar(cells)) < len(_familiar(above))
    return less_like_names or all(map(_UNIT.fullmatch, cells))


def _is_header(cells: Sequence[str], plain: bool) -> bool:
    """One or two unfamiliar cells may be a title or a key and its value, unless `plain`."""
    known = _familiar(cells)
    if len(cells) == 1:
        return bool(known and _ONE_LABEL.fullmatch(cells[0]))
    if any(map(_PERSONAL.search, cells)):
        return any(not _PERSONAL.search(cell) for cell in known)
    return bool(known) or plain or (len(cells) > 2 and all(cells[1:]))


def _json_names(line: str, width: int) -> list[str] | None:
    """Names from a JSON comment that lists the columns, and the sensors on the last of them."""
    objects: list[dict[str, Any]] = []
    try:
        json.loads(line.lstrip("#% "), object_hook=objects.append)
    except (ValueError, RecursionError):
        return None
    for fields in objects:
        names, sensors = fields.get("column", fields.get("columns")), fields.get("sensor")
        if isinstance(names, list) and len(names) == width:
            sensors = sensors if isinstance(sensors, list) else []
            padded = ([""] * width + sensors)[-width:]
            return [f"{name} {sensor}".strip() for name, sensor in zip(names, padded, strict=True)]
    return None
