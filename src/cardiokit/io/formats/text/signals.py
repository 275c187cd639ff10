"""Signals in delimited text, as devices and spreadsheets export them."""

import codecs
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from io import StringIO
from pathlib import Path
from typing import TextIO

import numpy as np

from cardiokit.core.arrays import Bools
from cardiokit.core.errors import CardiokitError
from cardiokit.core.limits import Limit
from cardiokit.io.delimited import find_separator, head_lines, open_text, split_cells
from cardiokit.io.formats.text.columns import Parsed, read_columns
from cardiokit.io.formats.text.dates import Clock, counted_from, moment, steady_clock
from cardiokit.io.formats.text.layout import SignalLayout, signal_layout
from cardiokit.io.formats.text.preamble import stated_volts
from cardiokit.io.formats.text.rows import refuse_grouped_digits, sample_rows, unreadable_times
from cardiokit.io.formats.text.timestamps import stated_unit_s
from cardiokit.io.formats.text.timing import Placer, placer
from cardiokit.io.source import Channel, Source, Trace

TEXT_BYTES = Limit(2**32, "bytes in a text recording", "Convert it to EDF, WFDB or .npy.")
_TABLE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".gz", ".zip")
_FEWEST_IN_A_LINE = 100  # numbers, for a file's only line to be its signal
_CHECKED_SAMPLES = 2**20
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")
_SNIFFED_BYTES, _MOST_CONTROL = 2**16, 0.01


def text_source(path: Path) -> Source:
    """The numeric columns of a text file or workbook, apart from times and row numbers."""
    TEXT_BYTES.check(path.stat().st_size, path.name)
    opener: Callable[[], TextIO] = partial(open_text, path)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        opener = partial(StringIO, _table_as_text(path))
    elif _is_binary(path):
        remedy = (
            f"If it is a WFDB signal file, put {path.stem}.hea beside it. Otherwise export"
            if path.suffix.lower() == ".dat"
            else "Export"
        )
        raise CardiokitError(
            f"{path.name} is a binary file in no format that cardiokit knows by that suffix. "
            f"{remedy} it from its own program as EDF, WFDB, MATLAB or delimited text."
        )
    with opener() as file:
        lines = head_lines(file, path.name)
    if sum(bool(line.strip()) for line in lines) == 1 and len(lines[0]) > 2 * _FEWEST_IN_A_LINE:
        with opener() as file:
            cells = split_cells(file.readline().rstrip(), find_separator(lines))
        opener = partial(StringIO, "\n".join(cells).replace(",", "."))
        lines = head_lines(opener(), path.name)
    layout = signal_layout(lines, path.name)
    channels = [
        Channel(
            column.name or f"column {column.position + 1}",
            column.unit or stated_volts(column.name, layout.preamble),
            layout.preamble,
        )
        for column in layout.signals
    ]
    columns = _Columns(opener, layout, path.name, _stated_start(lines, layout, path.name))
    return Source(channels, columns.open, preload=columns.preload)


def _is_binary(path: Path) -> bool:
    """UTF-16 is text, though every other byte of its digits is zero."""
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        head = head.decode("utf-16", "replace").encode()
    for zeros, rest in ((head[::2], head[1::2]), (head[1::2], head[::2])):
        head = head if zeros.strip(b"\0") or not rest else rest
    return len(_CONTROL.findall(head)) > _MOST_CONTROL * len(head)


def _table_as_text(path: Path) -> str:
    from cardiokit.io.tables.reading import read_table

    cells = read_table(path)
    return cells.to_csv(index=False, header=not all(map(str.isdecimal, cells)), sep="\t")


def _stated_start(lines: Sequence[str], layout: SignalLayout, source: str) -> datetime | None:
    """The start, from above the samples or from a column that is too coarse to be the clock."""
    if layout.start_s is not None:
        return moment(counted_from(layout.start_s, 1), layout.start_s)
    if layout.dated is None or layout.dated is layout.clock:
        return None
    head = StringIO("\n".join(lines[:-1]))  # the last line may be cut off
    [cells] = read_columns(head, layout.dialect, {layout.dated.position: "time"}, source)
    clock = steady_clock(cells.values, cells.dates, cells.zones)
    known = clock.times[np.isfinite(clock.times)]
    return moment(clock.zero, known[0]) if len(known) and known[0] <= known[-1] else None


class _Columns:
    """Opens a file's signals. Those that are preloaded together share one pass over it."""

    def __init__(
        self,
        opener: Callable[[], TextIO],
        layout: SignalLayout,
        source: str,
        start: datetime | None,
    ) -> None:
        self._opener, self._layout, self._source, self._start = opener, layout, source, start
        self._parsed: dict[int, Parsed] = {}  # by position
        self._last_placer: tuple[Bools, Placer] | None = None

    def preload(self, indices: Sequence[int]) -> None:
        columns = [*(self._layout.signals[index] for index in indices), self._layout.clock]
        shapes = {c.position: c.shape for c in columns if c and c.position not in self._parsed}
        if indices and shapes:
            with self._opener() as file:
                parsed = read_columns(file, self._layout.dialect, shapes, self._source)
            self._parsed.update(zip(shapes, parsed, strict=True))

    def open(self, index: int) -> Trace:
        self.preload([index])
        signal, clock = self._layout.signals[index], self._layout.clock
        cells = self._parsed[signal.position]
        times = self._parsed[clock.position] if clock else None
        kept = sample_rows(cells, signal, times, self._source)
        values = cells.values if kept.all() else cells.values[kept]
        refuse_grouped_digits(values[:_CHECKED_SAMPLES], signal, self._source)
        if times is None:
            return Trace.of(values, self._layout.rate_hz)._replace(start_time=self._start)
        trace = self._placer(times, kept)(values)
        findings = trace.findings + unreadable_times(times, kept)
        return trace._replace(findings=findings, start_time=trace.start_time or self._start)

    def _placer(self, times: Parsed, kept: Bools) -> Placer:
        if self._last_placer is None or not np.array_equal(self._last_placer[0], kept):
            column = self._layout.clock
            assert column is not None
            clock, unit_s = Clock(times.values), stated_unit_s(column.label)
            if column.shape == "time":
                clock, unit_s = steady_clock(times.values, times.dates, times.zones), 1.0
            clock = clock if kept.all() else clock._replace(times=clock.times[kept])
            self._last_placer = kept, placer(clock, unit_s, self._layout.rate_hz, self._source)
        return self._last_placer[1]
