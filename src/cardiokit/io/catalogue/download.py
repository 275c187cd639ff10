"""Downloading a dataset from its publisher."""

import re
import time
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from cardiokit.core import progress
from cardiokit.core.errors import CardiokitError
from cardiokit.core.files import atomic_file, atomic_files
from cardiokit.io.catalogue.dataset import Dataset, Remote

_WAITS_S = (0.5, 1.0, 2.0, 4.0)  # before each further attempt
_LONGEST_WAIT_S = 60.0  # that a server may ask for
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--|h1|title)", re.I)
_SNIFFED_BYTES = 4_096


class _CutShort(OSError):
    """The connection closed before the file's end."""


def download(dataset: Dataset, folder: Path) -> None:
    """Fetch the files that `folder` lacks. Each is checked, and appears whole or not at all."""
    if dataset.remotes is None:
        raise CardiokitError(
            f"{dataset.name} cannot be downloaded automatically. {dataset.manual} "
            f"Put the files in {folder}."
        )
    remotes = list(dataset.remotes(lambda remote: _fetch(remote, folder)))
    with progress.task(f"Downloading {dataset.name}", len(remotes)) as advance:
        for remote in remotes:
            path = _fetch(remote, folder)
            if path.suffix == ".zip":
                _unpack(path, folder)
            advance(1)


def _fetch(remote: Remote, folder: Path) -> Path:
    target = folder / remote.name
    if not target.resolve().is_relative_to(folder.resolve()):
        raise CardiokitError(f"The publisher's index names a file outside {folder}: {remote.name}.")
    if target.is_file() and _is_web_page(target):  # as release 0.1.0 kept them
        target.unlink()
    if target.is_file() and _is_whole(target, remote, is_counted=False):
        return target
    waits_s = iter(_WAITS_S)
    while True:
        try:
            _transfer(remote, target)
            return target
        except (OSError, ValueError) as error:
            if (wait_s := _wait_s(error, next(waits_s, None))) is None:
                raise CardiokitError(
                    f"Could not download {remote.url}: {str(error).rstrip('.')}. "
                    f"Try again, or save the file in {folder} yourself."
                ) from None
        time.sleep(wait_s)


def _transfer(remote: Remote, target: Path) -> None:
    """One attempt. pooch's own scratch file would leave the result readable by its owner alone."""
    import pooch

    responses: list[Any] = []
    downloader = pooch.HTTPDownloader(hooks={"response": lambda got, **_: responses.append(got)})
    with atomic_file(target) as scratch:
        downloader(remote.url, str(scratch), None)
        response = responses[-1]
        stated = response.headers.get("Content-Length")
        if response.status_code != 200 or (stated and response.raw.tell() < int(stated)):
            raise _CutShort("only a part of it arrived")
        if _is_web_page(scratch):
            raise ValueError("the server sent a web page in its place, such as a login or an error")
        if _is_whole(scratch, remote, is_counted=bool(stated) or response.raw.chunked):
            return
        if remote.checksum and stated:
            raise ValueError("it does not match the publisher's checksum")
        raise _CutShort("only a part of it arrived")


def _is_whole(path: Path, remote: Remote, *, is_counted: bool) -> bool:
    """By its checksum, else by the server's count of bytes, else by how such a file ends."""
    import pooch

    if remote.checksum:
        algorithm, _, digest = remote.checksum.lower().rpartition(":")
        return bool(pooch.file_hash(str(path), algorithm or "sha256") == digest)
    if path.suffix == ".zip":
        return is_zipfile(path)
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
        file.seek(-min(len(head), 1), 2)
        return bool(head) and (is_counted or b"\0" in head or file.read() in (b"\n", b"\r"))


def _is_web_page(path: Path) -> bool:
    with path.open("rb") as file:
        return _WEB_PAGE.match(file.read(_SNIFFED_BYTES)) is not None


def _wait_s(error: Exception, planned_s: float | None) -> float | None:
    """How long to wait before trying again; None if that cannot help."""
    response = getattr(error, "response", None)  # only the network's errors have the attribute
    if planned_s is None or not (hasattr(error, "response") or isinstance(error, _CutShort)):
        return None
    if response is None:
        return planned_s
    asked = response.headers.get("Retry-After", "")
    wait_s = min(float(asked), _LONGEST_WAIT_S) if asked.isdecimal() else planned_s
    return wait_s if response.status_code in _PASSING_STATUSES else None


def _unpack(path: Path, folder: Path) -> None:
    try:
        with ZipFile(path) as archive, atomic_files(folder) as scratch:
            for item in archive.infolist():
                if not item.is_dir():
                    (scratch / Path(item.filename).name).write_bytes(archive.read(item))
    except BadZipFile:
        path.unlink()
        raise CardiokitError(f"The download of {path.name} is damaged. Try again.") from None
