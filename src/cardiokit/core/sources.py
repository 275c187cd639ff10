"""A hash of the code behind a module, so that no cache outlives an edit or an upgrade."""

import hashlib
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^\s*(?:from|import) cardiokit\.([\w.]+)", re.MULTILINE)
_SHIPPED = (".py", ".npz", ".jinja")


@cache
def source_digest(path: Path) -> str:
    """A short hash of a file and of all that it imports from cardiokit, at any remove."""
    reached = [path]
    for file in reached:  # grows as it is read
        reached += [other for other in _read(file)[1] if other not in reached]
    return hashlib.sha256(b"".join(_read(file)[0] for file in reached)).hexdigest()[:12]


@cache
def package_digest() -> str:
    """A short hash of all of cardiokit: its code, its shipped weights and its page templates."""
    files = sorted(path for path in _PACKAGE.rglob("*") if path.suffix in _SHIPPED)
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:12]


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A file's hash, and the files that it imports. A package stands for every file in it.

    The loader of the shipped weights counts as importing them.
    """
    text = path.read_bytes() if path.is_file() else b""
    modules = [_PACKAGE.joinpath(*name.decode().split(".")) for name in _IMPORT.findall(text)]
    files = [sorted(module.rglob("*.py")) or [module.with_suffix(".py")] for module in modules]
    if path == _PACKAGE / "core" / "weights.py":
        files.append(sorted(_PACKAGE.glob("weights/*.npz")))
    return hashlib.sha256(text).digest(), list(dict.fromkeys(f for each in files for f in each))
