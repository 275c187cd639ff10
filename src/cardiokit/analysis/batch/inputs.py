"""The records to analyse: listing them, and recognising them in a later run."""

import hashlib
import os
import re
from collections.abc import Iterable
from numbers import Number
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.analysis.batch.folders import OWNER, Claim, safe_stem
from cardiokit.analysis.batch.table import is_table
from cardiokit.core.cohort import Excerpts
from cardiokit.core.errors import CardiokitError
from cardiokit.core.leads import Leads
from cardiokit.core.recording import Recording, SignalKind
from cardiokit.core.sources import package_digest
from cardiokit.core.version import __version__
from cardiokit.io.formats.wfdb_records import segment_headers
from cardiokit.io.recording_files import recording_files
from cardiokit.io.recordings import open_leads, recording_path

Record = str | os.PathLike[str] | ArrayLike | Recording | Leads

_FILE_NAME = re.compile(rb"^\s*([^#\s\0]{1,200}\.\w{1,8})\s", re.MULTILINE)


class Options(NamedTuple):
    """Everything but the record itself that decides what is written."""

    report: bool
    fs: float | None
    kind: SignalKind | None
    channels: tuple[str, ...]
    beats: Path | None

    def open(self, record: Record) -> Leads:
        return open_leads(record, fs=self.fs, kind=self.kind, channels=self.channels)


class Input(NamedTuple):
    """A record that exists. `files` are all that are read for it."""

    record: Path | Leads
    files: tuple[Path, ...]
    claim: Claim
    beats: Path | None


def is_single(records: Any) -> bool:
    """Whether this is one record, and not a folder or a collection of records."""
    if isinstance(records, str | os.PathLike):
        return not _is_folder(Path(records).expanduser())
    if isinstance(records, list | tuple):
        return bool(records) and isinstance(records[0], Number)
    return hasattr(records, "__array__") or not isinstance(records, Iterable)


def listed(record: Record) -> list[Record]:
    """The record itself, or those in a folder, less the results of earlier runs."""
    if not isinstance(record, str | os.PathLike):
        return [record]
    path = Path(record).expanduser()
    if not _is_folder(path):
        return [path]
    files = recording_files(path)
    found: list[Record] = [f for f in files if not (f.with_name(OWNER).exists() or is_table(f))]
    if not found:
        raise CardiokitError(f"{path} holds only results. Name the folder of the recordings.")
    return found


def identify(record: Record, options: Options) -> Input:
    """A file is known by its path, size and times; samples in memory by their values."""
    if isinstance(record, Path):
        path = recording_path(record).absolute()
        opened: Path | Leads = path
        name, files = path.stem, _record_files(path)
        source = _hash(path.parent.resolve() / path.name)
    else:
        opened = leads = options.open(record)
        whole = np.array([0]), np.array([leads.main.n_samples])
        name, files = leads.main.name, []
        source = _hash(name, *(Excerpts(lead, *whole).digest for lead in leads.recordings))
    beats = options.beats and _beats_file(options.beats, name)
    files = [file.resolve() for file in (*files, beats) if file]
    states = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, files)]
    stamp = _hash(source, states, options, __version__, package_digest())
    return Input(opened, tuple(files), Claim(safe_stem(name), source, stamp), beats)


def _beats_file(given: Path, name: str) -> Path:
    """The file itself, or this record's among those in a folder."""
    from cardiokit.io.beat_sets import beat_files

    if (found := given if given.is_file() else beat_files(given).get(name)) is None:
        raise CardiokitError(f"{given} has no beats for {name}. Name the file after the record.")
    return found.absolute()


def _record_files(path: Path) -> list[Path]:
    """The file; for a WFDB header also its segments and the signal files that they name."""
    if path.suffix != ".hea":
        return [path]
    headers = [header for header in (path, *segment_headers(path)) if header.is_file()]
    words = (word for header in headers for word in _FILE_NAME.findall(header.read_bytes()))
    named = (path.parent / os.fsdecode(word) for word in dict.fromkeys(words))
    return headers + [file for file in named if file.is_file()]


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not Path(f"{path}.hea").is_file()


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
