"""Signals in delimited text, as devices and spreadsheets export them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from io import StringIO
from pathlib import Path
from typing import TextIO

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.core.limits import Limit
from cardiokit.io.delimited import find_separator, head_lines, open_text, split_cells
from cardiokit.io.formats.text.columns import Parsed, read_columns
from cardiokit.io.formats.text.layout import Column, SignalLayout, signal_layout
from cardiokit.io.formats.text.timestamps import (
    UNIX_TIME_S,
    stated_unit_s,
    timeline,
    without_rollover,
)
from cardiokit.io.source import Channel, Source, Trace

TEXT_BYTES = Limit(2**32, "bytes in a text recording", "Convert it to EDF, WFDB or .npy.")
_TABLE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".gz", ".zip")
_FEWEST_IN_A_LINE = 100  # numbers, for a file's only line to be its signal


def text_source(path: Path) -> Source:
    """The numeric columns of a text file or workbook, apart from times and row numbers."""
    TEXT_BYTES.check(path.stat().st_size, path.name)
    opener: Callable[[], TextIO] = partial(open_text, path)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        opener = partial(StringIO, _table_as_text(path))
    with opener() as file:
        lines = head_lines(file, path.name)
    if sum(bool(line.strip()) for line in lines) == 1 and len(lines[0]) > 2 * _FEWEST_IN_A_LINE:
        with opener() as file:
            cells = split_cells(file.readline().rstrip(), find_separator(lines))
        opener = partial(StringIO, "\n".join(cells).replace(",", "."))
        lines = head_lines(opener(), path.name)
    layout = signal_layout(lines, path.name)
    channels = [
        Channel(column.name or f"column {column.position + 1}", column.unit, layout.preamble)
        for column in layout.signals
    ]
    return Source(channels, lambda index: _open(opener, layout, layout.signals[index], path.name))


def _table_as_text(path: Path) -> str:
    from cardiokit.io.tables.reading import read_table

    cells = read_table(path)
    return cells.to_csv(index=False, header=not all(map(str.isdecimal, cells)), sep="\t")


def _open(opener: Callable[[], TextIO], layout: SignalLayout, signal: Column, source: str) -> Trace:
    wanted = [signal] if layout.clock is None else [signal, layout.clock]
    with opener() as file:
        parsed = read_columns(file, layout.dialect, {c.position: c.shape for c in wanted}, source)
    kept = _sample_rows(parsed, wanted, source)
    values, *clock = (column.values if kept.all() else column.values[kept] for column in parsed)
    if layout.clock is None:
        return Trace.of(values, layout.rate_hz)
    return _timed(values, clock[0], layout.clock, layout.rate_hz, source)


def _sample_rows(parsed: Sequence[Parsed], columns: Sequence[Column], source: str) -> Bools:
    """Leave out footers, comments, repeated headers and spacing. Other text is an error."""
    kept = ~parsed[0].blank
    for cells in parsed:
        kept[list(cells.words)] = False
    if not kept.any():
        return kept
    end = len(kept) - kept[::-1].argmax()
    if (kept[1:] & kept[:-1]).any():  # else every other row is empty, or belongs to another signal
        missing = parsed[0].blank & ~parsed[1].blank if len(parsed) > 1 else parsed[0].blank
        kept[:end] |= missing[:end]
    for cells, column in zip(parsed, columns, strict=True):
        for row, text in cells.words.items():
            kept[row] = False
            remark = text.strip("'") in (column.name, column.unit) or text.startswith(("#", "%"))
            if row < end and not remark and not parsed[0].blank[row]:
                raise CardiokitError(
                    f"{source} has text where a number belongs, in column {column.position + 1} of "
                    f"data row {row + 1:,}. Correct or empty that cell."
                )
    return kept


def _timed(
    values: Floats, times: Floats, clock: Column, stated_hz: float | None, source: str
) -> Trace:
    """Take the gaps from the time column, and the rate too unless the file states one."""
    if np.nansum(np.sign(np.diff(times[:1_000]))) < 0:
        values, times = values[::-1], times[::-1]  # sorted newest first
    unit_s = 1.0 if clock.shape == "time" else stated_unit_s(clock.label)
    found = timeline(without_rollover(times) if clock.shape == "time" else times, unit_s, source)
    if found is None:
        return Trace.of(values, stated_hz)
    findings = []
    if stated_hz and not math.isclose(stated_hz, found.rate_hz, rel_tol=0.02):
        message = (
            f"The file states {stated_hz:g} Hz, which was used; its times imply {found.rate_hz:g}."
        )
        findings.append(Finding("rate_conflict", message))
    evident = unit_s or stated_hz or found.unit_s == 1 or times[0] * found.unit_s > UNIX_TIME_S[0]
    if not evident:
        message = (
            f"The time column names no unit. The only plausible one gives {found.rate_hz:g} Hz; "
            "if that is wrong, give --fs."
        )
        findings.append(Finding("time_unit_assumed", message))
    trace = Trace.of(values, stated_hz or found.rate_hz)._replace(findings=tuple(findings))
    return trace.with_gaps(found.run_starts, found.run_places)
