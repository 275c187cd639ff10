"""Finding the recordings in a folder."""

import os
import re
from pathlib import Path

from cardiokit.core.errors import CardiokitError
from cardiokit.io.formats.wfdb_records import segment_headers
from cardiokit.io.recordings import BINARY_FORMATS, recording_path

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_HIDDEN = (".", "__")
_PAPERWORK = re.compile(
    r"(.*[\W_])?(labels?|annotations?)|(labels?|reference|readme|licen[cs]e|sha\d+sums|md5sums"
    r"|metadata|info|notes|records|manifest|participants|subjects|patients|predictions)"
    r"([\W_]+(v?\d|[a-z]+))?",
    re.IGNORECASE,
)


def visible_files(folder: Path) -> list[Path]:
    """Every file in or below `folder`, in order of name, without hidden ones."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):  # which passes over a folder that vanishes
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        found += [Path(parent, name) for name in files if not name.startswith(_HIDDEN)]
    return sorted(filter(Path.is_file, found))


def recording_files(folder: Path) -> list[Path]:
    """One path per recording in or below `folder`.

    A WFDB record counts once, and text files named like `labels` or `README` not at all.
    """
    files = visible_files(folder)
    segments = {part for path in files if path.suffix == ".hea" for part in segment_headers(path)}
    found = [path for path in files if path not in segments and _is_recording(path)]
    if not found:
        raise CardiokitError(
            f"{folder} holds no recordings. cardiokit looks for these files: "
            f"{', '.join([*BINARY_FORMATS, *TEXT_SUFFIXES])}."
        )
    return found


def record_name(path: Path, folder: Path | None) -> str:
    """How outputs name a recording: its path inside `folder`, without a WFDB header's `.hea`."""
    return (path.relative_to(folder) if folder else path).as_posix().removesuffix(".hea")


def _is_recording(path: Path) -> bool:
    if path.suffix.lower() in TEXT_SUFFIXES:
        return not _PAPERWORK.fullmatch(path.stem)
    return path.suffix.lower() in BINARY_FORMATS and recording_path(path) == path
