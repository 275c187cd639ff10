"""Each record's output folder: whose it is, whether it is current, and replacing it whole.

A hidden file in the folder names its input by a hash. No other input is ever written there, and
no folder that holds something else is ever used. Runs that share an output folder work apart, and
take turns to publish.
"""

import json
import os
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

from cardiokit.core.files import atomic_file

BEATS, REPORT, SUMMARY = "beats.csv", "report.html", "summary.json"
OWNER = ".source.json"

_SCRATCH = ".partial-record-"
_UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f]')


class Claim(NamedTuple):
    """`source` identifies an input; `stamp` its content, the options and the code."""

    stem: str
    source: str
    stamp: str

    @property
    def annotations(self) -> str:
        return f"{self.stem}.ann"

    @property
    def files(self) -> tuple[str, ...]:
        """The summary comes last, so that where it is, the others are."""
        return BEATS, self.annotations, REPORT, SUMMARY


def safe_stem(name: str) -> str:
    """A record's name as a visible folder's, on any system."""
    return _UNSAFE.sub("_", name).strip(". ")[:100] or "record"


class Places:
    """Hands out folders in `out`: `<stem>`, else `<stem>-2` and so on. `inputs` are resolved."""

    def __init__(self, out: Path, inputs: Collection[Path] = ()) -> None:
        self._out, self._inputs = out, inputs
        present = sorted(out.glob("[!.]*"))  # hidden ones come and go as other runs work
        self._taken = {p.name.casefold() for p in present if not p.is_dir() or any(p.glob("*"))}
        self._owned = defaultdict(list)
        for path in present:
            self._owned[_owner(path).get("source")].append(path)

    def assign(self, claim: Claim) -> Path:
        """The folder that this input had before, unless it was renamed; else the first free one."""
        for folder in self._owned[claim.source]:
            holds_input = any((folder / name).resolve() in self._inputs for name in claim.files)
            if re.fullmatch(rf"{re.escape(claim.stem)}(-\d+)?", folder.name) and not holds_input:
                return folder
        names = (claim.stem if k == 1 else f"{claim.stem}-{k}" for k in count(1))
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return self._out / name


def current_summary(folder: Path, claim: Claim) -> dict[str, Any] | None:
    """The summary, if `folder` holds everything that analysing this input again would write."""
    with locked(folder.parent), suppress(OSError, KeyError, TypeError):
        owner = _owner(folder)
        sizes = {name: (folder / name).stat().st_size for name in owner["sizes"]}
        is_whole = sizes == owner["sizes"] and sizes.keys() >= set(claim.files) - {REPORT}
        if owner["stamp"] == claim.stamp and is_whole:
            return _read_json(folder / SUMMARY) or None
    return None


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """Keep other runs and threads that lock `folder` out, until the block or the process ends.

    Parameters
    ----------
    folder : Path
        It is made if it is missing.
    wait : bool
        Whether to wait for another holder. Otherwise `OSError` is raised.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if not _lock_in_place(folder, wait, stack):
            from filelock import FileLock

            stack.enter_context(FileLock(folder / ".lock", timeout=-1 if wait else 0))
        yield


def _lock_in_place(folder: Path, wait: bool, stack: ExitStack) -> bool:
    """Lock the folder itself, which leaves no file behind. Windows and NFS cannot."""
    if sys.platform == "win32":
        return False
    import fcntl

    stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True


def clear_leftovers(out: Path) -> None:
    """Remove the scratch folders that no run holds, which a killed one left."""
    if out.is_dir():
        with locked(out):
            for earlier in out.glob(f"{_SCRATCH}*"):
                with suppress(OSError):
                    with locked(earlier, wait=False):
                        pass
                    shutil.rmtree(earlier)


@contextmanager
def scratch_folder(out: Path) -> Iterator[Path]:
    """A hidden folder for this run alone."""
    with ExitStack() as stack:
        with locked(out):
            own = Path(mkdtemp(prefix=_SCRATCH, dir=out))
            stack.callback(shutil.rmtree, own, ignore_errors=True)
            stack.enter_context(locked(own))
        (own / "files").mkdir()
        yield own / "files"


def publish(scratch: Path, folder: Path, claim: Claim) -> Path:
    """Move finished files to `folder`, or to the next free one if another run just took it."""
    written = [name for name in claim.files if (scratch / name).exists()]
    sizes = {name: (scratch / name).stat().st_size for name in written}
    owner = {"source": claim.source, "stamp": claim.stamp, "sizes": sizes}
    (scratch / OWNER).write_text(json.dumps(owner), encoding="utf-8")
    with locked(folder.parent):
        return _move(scratch, written, folder, claim)


def _move(scratch: Path, written: list[str], folder: Path, claim: Claim) -> Path:
    while _owner(folder).get("source") != claim.source:
        with suppress(OSError):
            folder.rmdir()  # only if it is empty
        try:
            return scratch.rename(folder)
        except OSError:
            if folder == (folder := Places(folder.parent).assign(claim)):
                raise
    # The user may keep files of their own here. Old and new results never stand together.
    with atomic_file(folder / OWNER) as unfinished:
        unfinished.write_text(json.dumps({"source": claim.source}), encoding="utf-8")
    for name in reversed(claim.files):
        (folder / name).unlink(missing_ok=True)
    for name in (*written, OWNER):
        (scratch / name).replace(folder / name)
    return folder


def _owner(folder: Path) -> dict[str, Any]:
    return _read_json(folder / OWNER)


def _read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or damaged."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}
