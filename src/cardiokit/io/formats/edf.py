"""EDF, EDF+ and BDF files (Kemp and others 1992; Kemp and Olivan 2003).

edfio loads a BDF file whole and does not expose when each data record starts, which a
discontinuous file needs, so the fixed-width layout is read here. The patient fields never are.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cardiokit.core import limits
from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.io.formats.lengths import is_padding, length_findings
from cardiokit.io.source import Channel, Source, Trace

_BLOCK = 256  # bytes of header for the file, and again for each signal
_SIGNAL_FIELDS = {
    "label": 16, "sensor": 80, "unit": 8, "low": 8, "high": 8,
    "digital_low": 8, "digital_high": 8, "filters": 80, "per_record": 8,
}  # fmt: skip
_ANNOTATION_LABELS = ("EDF Annotations", "BDF Annotations")
_ONSET = re.compile(rb"[+-]\d+\.?\d*")
_BYTES_AT_ONCE = 2**23


@dataclass(frozen=True)
class _Stripe:
    """The bytes that one signal takes up in every data record."""

    path: Path
    header_bytes: int
    record_bytes: int
    first_byte: int = 0
    n_bytes: int = 0

    def read(self, start: int, stop: int) -> NDArray[np.uint8]:
        stripe = np.empty((stop - start, self.n_bytes), np.uint8)
        step = max(_BYTES_AT_ONCE // self.record_bytes, 1)
        for row in range(0, len(stripe), step):
            part = stripe[row : row + step]
            offset = self.header_bytes + (start + row) * self.record_bytes
            records = np.memmap(self.path, np.uint8, "r", offset, (len(part), self.record_bytes))
            part[:] = records[:, self.first_byte : self.first_byte + self.n_bytes]
        return stripe


@dataclass(frozen=True)
class _SignalReader:
    stripe: _Stripe
    sample_bytes: int
    gain: float
    offset: float

    def __call__(self, start: int, stop: int) -> Floats:
        per_record = self.stripe.n_bytes // self.sample_bytes
        first, skip = divmod(start, per_record)
        raw = self.stripe.read(first, -(-stop // per_record)).reshape(-1, self.sample_bytes)
        raw = raw[skip : skip + stop - start]
        digital = raw[:, -2:].view("<i2")[:, 0]
        if self.sample_bytes == 3:
            digital = digital.astype(np.int32) << 8 | raw[:, 0]
        values = digital * self.gain
        values += self.offset
        return values


@dataclass(frozen=True)
class _Header:
    path: Path
    sample_bytes: int
    discontinuous: bool
    n_records: int
    record_s: float
    fields: dict[str, list[str]]
    records: _Stripe
    start_time: datetime | None
    findings: tuple[Finding, ...]

    def stripe(self, index: int) -> _Stripe:
        sizes = [int(count) * self.sample_bytes for count in self.fields["per_record"]]
        return replace(self.records, first_byte=sum(sizes[:index]), n_bytes=sizes[index])

    def signals(self, *, annotations: bool) -> list[int]:
        """The annotation signals or the others, without those that have no samples."""
        pairs = enumerate(zip(self.fields["label"], self.fields["per_record"], strict=True))
        return [
            i for i, (label, n) in pairs if int(n) and (label in _ANNOTATION_LABELS) == annotations
        ]

    def number(self, field: str, index: int) -> float:
        return _number(self.fields[field][index], self.path)


def edf_source(path: Path) -> Source:
    """The signals of an EDF or BDF file, without its annotations."""
    header = _read_header(path)
    labels, sensors, units = (header.fields[field] for field in ("label", "sensor", "unit"))
    signals = header.signals(annotations=False)
    channels = [Channel(labels[i], units[i], sensors[i]) for i in signals]
    return Source(channels, lambda index: _open_signal(header, signals[index]), True)


def _damaged(path: Path, problem: str) -> CardiokitError:
    return CardiokitError(
        f"{path.name} is not a valid EDF or BDF file: {problem}. Export it again."
    )


def _number(text: str, path: Path) -> float:
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", text):
        raise _damaged(path, "its header has text where a number belongs")
    return float(text.replace(",", "."))


def _read_header(path: Path) -> _Header:
    with path.open("rb") as file:
        top = file.read(_BLOCK).decode("latin-1")
        stated, record_s, count = (
            _number(top[start:stop].strip(" \0"), path)
            for start, stop in ((236, 244), (244, 252), (252, 256))
        )
        limits.COLUMNS.check(count, path.name)
        n_signals = max(int(count), 0)
        fields = {
            name: [file.read(width).decode("latin-1").strip(" \0") for _ in range(n_signals)]
            for name, width in _SIGNAL_FIELDS.items()
        }
    if not all(map(str.isdecimal, fields["per_record"])) or not any(map(int, fields["per_record"])):
        raise _damaged(path, "its header does not give each signal's samples per record")
    sample_bytes = 3 if top[0] == "\xff" else 2
    record_bytes = sample_bytes * sum(map(int, fields["per_record"]))
    records = _Stripe(path, _BLOCK * (n_signals + 1), record_bytes)
    stored = max(path.stat().st_size - records.header_bytes, 0) // record_bytes
    if stated > 0 and not stored:
        raise CardiokitError(f"{path.name} is cut short: it holds no data record. Copy it again.")
    if 0 < stated < stored and is_padding(path, records.header_bytes + int(stated) * record_bytes):
        stored = int(stated)
    findings = length_findings(int(stated), stored, "data records")
    broken, start = top[195:197] == "+D", _start_time(top)
    return _Header(path, sample_bytes, broken, stored, record_s, fields, records, start, findings)


def _start_time(top: str) -> datetime | None:
    """Years run from 1985, whose first day stands for a date that was withheld."""
    with suppress(ValueError):
        start = datetime.strptime(top[168:184], "%d.%m.%y%H.%M.%S")
        if top[168:176] != "01.01.85":
            return start.replace(year=1985 + (start.year - 1985) % 100)
    return None


def _open_signal(header: _Header, index: int) -> Trace:
    low, high, digital_low, digital_high, per_record = (
        header.number(field, index)
        for field in ("low", "high", "digital_low", "digital_high", "per_record")
    )
    if header.record_s <= 0:
        raise _damaged(header.path, "its data records have no duration")
    calibrated = high != low and digital_high != digital_low
    gain = (high - low) / (digital_high - digital_low) if calibrated else 1.0
    reader = _SignalReader(
        header.stripe(index), header.sample_bytes, gain, low - gain * digital_low
    )
    rate_hz = per_record / header.record_s
    n_samples = header.n_records * int(per_record)
    trace = Trace(rate_hz, n_samples, reader, header.findings, header.start_time)
    if not (header.discontinuous and header.n_records):
        return trace
    onsets_s = _onsets_s(header)
    limits.RECORDING_SAMPLES.check(float(np.ptp(onsets_s)) * rate_hz, header.path.name)
    skipped = np.rint((np.diff(onsets_s) - header.record_s) * rate_hz).astype(np.int64)
    if (skipped < -1).any():
        raise _damaged(header.path, "its data records overlap in time")
    breaks = np.flatnonzero(skipped > 1)  # onsets are rounded, so one sample is no gap
    starts = np.r_[0, breaks + 1] * int(per_record)
    return trace.with_gaps(starts, starts + np.r_[0, skipped[breaks].cumsum()])


def _onsets_s(header: _Header) -> Floats:
    """When each data record starts, which its first annotation tells."""
    clocks = header.signals(annotations=True)
    if not clocks:
        raise _damaged(header.path, "it is discontinuous but has no annotation signal")
    stripe = header.stripe(clocks[0])
    rows = replace(stripe, n_bytes=min(stripe.n_bytes, 32)).read(0, header.n_records)
    onsets_s = np.empty(len(rows))
    for number, row in enumerate(rows):
        if not (onset := _ONSET.match(row.tobytes())):
            raise _damaged(header.path, f"data record {number + 1} does not say when it starts")
        onsets_s[number] = float(onset[0])
    return onsets_s
