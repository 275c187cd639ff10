"""WFDB records.

Importing wfdb takes longer than analysing a short strip, so the commonest records (one segment,
one rate, format 16 or 212) are decoded here. wfdb reads all others.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.io.formats.wfdb_lengths import STORED_BITS, StoredSignal, frames_to_read
from cardiokit.io.source import Channel, Source, Trace

_NUMBER = r"-?\d+\.?\d*(?:[eE][+-]?\d{1,2})?"
_PLAIN_RECORD = re.compile(rf"[^\s/]+\s+(?P<n>\d+)\s+(?P<rate>{_NUMBER})\s+(?P<frames>\d+)(\s.*)?")
_PLAIN_SIGNAL = re.compile(
    rf"(?P<file>[\w.-]+)\s+(?P<format>16|212)(x1)?(\+(?P<offset>\d+))?\s+(?P<gain>{_NUMBER})"
    r"(\((?P<baseline>-?\d{1,10})\))?(/(?P<unit>\S+))?\s+\d+\s+(?P<zero>-?\d{1,10})\s+-?\d+"
    r"\s+(?P<checksum>-?\d{1,10})\s+-?\d+\s+(?P<name>.+)"
)
_DEFAULT_GAIN = 200.0


def wfdb_source(header: Path) -> Source:
    """The channels of the record with this `.hea` file."""
    if not (lines := _header_lines(header)):
        raise CardiokitError(f"{header.name} is not a WFDB header: it has no record line.")
    record = _PLAIN_RECORD.fullmatch(lines[0])
    signals = [match for line in lines[1:] if (match := _PLAIN_SIGNAL.fullmatch(line))]
    if record and int(record["n"]) == len(signals) == len(lines) - 1:
        channels = [Channel(signal["name"], signal["unit"] or "mV") for signal in signals]
        return Source(channels, partial(_open_plain, header, record, signals), True)
    return _library_source(header, states_rate=len(lines[0].split()) > 2)


def segment_headers(header: Path) -> list[Path]:
    """The headers of the segments that a multi-segment record is made of."""
    names = [line.split()[0] for line in _header_lines(header)]
    return [header.parent / f"{name}.hea" for name in names[1:] if "/" in names[0]]


def _header_lines(header: Path) -> list[str]:
    text = header.read_text(encoding="utf-8-sig", errors="replace")
    return [line for raw in text.splitlines() if (line := raw.strip()) and line[0] != "#"]


@contextmanager
def wfdb_errors(path: Path) -> Iterator[None]:
    """Report the wfdb package's failure to read `path` as bad input."""
    try:
        yield
    except FileNotFoundError as error:
        raise _missing(path, Path(error.filename or "a file").name) from None
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise CardiokitError(
            f"{path.name} cannot be read as WFDB ({error}). "
            "It or one of its files is damaged or cut short; copy it again."
        ) from None


def _missing(header: Path, name: str) -> CardiokitError:
    return CardiokitError(
        f"{header.name} needs {name}, which is missing. Put it beside the header."
    )


@dataclass(frozen=True)
class _PlainReader:
    """One of the `width` signals that a file interleaves."""

    path: Path
    offset: int
    bits: int
    width: int
    column: int
    gain: float
    baseline: int

    def __call__(self, start: int, stop: int) -> Floats:
        first, n_pairs = start // 2, (stop + 1) // 2 - start // 2
        pair_bytes = self.width * self.bits // 4  # two frames always end on a byte boundary
        pairs = np.zeros((n_pairs, pair_bytes), np.uint8)
        with self.path.open("rb") as file:
            file.seek(self.offset + first * pair_bytes)
            file.readinto(pairs.data)
        if self.bits == 16:
            digital = pairs.view("<i2").reshape(-1, self.width)[:, self.column]
        else:
            places = (self.column, self.column + self.width)
            digital = np.column_stack([_twelve_bits(pairs, place) for place in places]).ravel()
        digital = digital[start - 2 * first : stop - 2 * first]
        values = np.subtract(digital, self.baseline, dtype=np.float64)
        values /= self.gain
        values[digital == -(1 << self.bits - 1)] = np.nan
        return values


def _twelve_bits(rows: NDArray[np.uint8], place: int) -> NDArray[np.int16]:
    """Format 212 packs two samples as: low byte, both high nibbles, low byte."""
    byte, second = 3 * (place // 2), place % 2
    nibbles = rows[:, byte + 1] if second else rows[:, byte + 1] << 4
    high = (nibbles.view(np.int8) >> 4).astype(np.int16)
    return high << 8 | rows[:, byte + 2 * second]


def _open_plain(
    header: Path, record: re.Match[str], signals: list[re.Match[str]], index: int
) -> Trace:
    signal = signals[index]
    sharing = [i for i, other in enumerate(signals) if other["file"] == signal["file"]]
    leader = signals[sharing[0]]
    reader = _PlainReader(
        header.parent / signal["file"],
        int(leader["offset"] or 0),
        int(STORED_BITS[leader["format"]]),
        len(sharing),
        sharing.index(index),
        float(signal["gain"]) or _DEFAULT_GAIN,
        int(signal["baseline"] or signal["zero"]),
    )
    if not reader.path.is_file():
        raise _missing(header, signal["file"])
    scale = reader.gain, reader.baseline, int(signal["checksum"])
    stored = StoredSignal(reader.path, reader.offset, leader["format"], reader.width, *scale)
    n_frames, findings = frames_to_read(stored, int(record["frames"]), reader)
    return Trace(float(record["rate"]), n_frames, reader, findings, _start_time(header))


def _start_time(header: Path) -> datetime | None:
    """The record line's base time, if it has a date too."""
    moment = " ".join(_header_lines(header)[0].split()[4:6])
    with suppress(ValueError):
        return datetime.strptime(moment, f"%H:%M:%S{'.%f' * ('.' in moment)} %d/%m/%Y")
    return None


def _library_source(path: Path, *, states_rate: bool) -> Source:
    import wfdb

    with wfdb_errors(path):
        header = described = wfdb.read_header(path)
        if isinstance(header, wfdb.MultiSegmentHeader):
            described = wfdb.read_multi_segment_headers(path).signal_header
        signals = described.signals

    def open_channel(index: int) -> Trace:
        per_frame = signals[index].samples_per_frame or 1
        rate_hz = header.fs * per_frame if states_rate else None
        stated = n_frames = header.n_frames or 0
        findings: tuple[Finding, ...] = ()
        if header is described and (stored := _stored_signal(path, signals, index)):
            n_frames, findings = frames_to_read(stored, stated, partial(_read_frames, path, index))
        if n_frames > stated or not stated:
            trace = Trace.of(_read_to_the_end(path, signals, index, header.n_frames), rate_hz)
        else:
            _read_frames(path, index, n_frames - 1, n_frames)  # fails if cut short
            trace = Trace(
                rate_hz, n_frames * per_frame, partial(_read_samples, path, index, per_frame)
            )
        return trace._replace(findings=findings, start_time=_start_time(path))

    channels = [
        Channel(signal.name or f"signal {number}", signal.units or "")
        for number, signal in enumerate(signals, 1)
    ]
    return Source(channels, open_channel, states_rate)


def _stored_signal(header: Path, signals: Any, index: int) -> StoredSignal | None:
    """None for a compressed signal, whose length cannot be told from the size of its file."""
    signal = signals[index]
    if signal.format not in STORED_BITS:
        return None
    if not (path := header.parent / signal.file_name).is_file():
        raise _missing(header, signal.file_name)
    sharing = [other for other in signals if other.file_name == signal.file_name]
    width = sum(other.samples_per_frame or 1 for other in sharing)
    scale = signal.adc_gain or _DEFAULT_GAIN, signal.baseline or 0, signal.checksum
    return StoredSignal(path, sharing[0].byte_offset or 0, signal.format, width, *scale)


def _read_to_the_end(path: Path, signals: Any, index: int, stated: int | None) -> Floats:
    """wfdb reads no further than a header states, even 0, so it gets a copy that states nothing."""
    if stated is None:
        return _read_frames(path, index, 0, None)
    record_line, *others = _header_lines(path)
    with TemporaryDirectory() as folder:
        with wfdb_errors(path):
            for name in {Path(signal.file_name).name for signal in signals}:
                shutil.copyfile(path.parent / name, Path(folder, name))
        copy = Path(folder, path.name)
        copy.write_text("\n".join([" ".join(record_line.split()[:3]), *others]), encoding="utf-8")
        return _read_frames(copy, index, 0, None)


def _read_samples(path: Path, index: int, per_frame: int, start: int, stop: int) -> Floats:
    first, skip = divmod(start, per_frame)
    return _read_frames(path, index, first, -(-stop // per_frame))[skip : skip + stop - start]


def _read_frames(path: Path, index: int, start: int, stop: int | None) -> Floats:
    import wfdb

    with wfdb_errors(path):
        record = wfdb.read_record(path, layout="expanded", start=start, stop=stop, channels=[index])
        return record.signals.values[0]
