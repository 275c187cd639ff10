"""Checking the arguments that several functions share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypedDict

from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.core.options import DataOptions
from cardiokit.core.recording import SignalKind


class DataKeywords(TypedDict, total=False):
    """How to read DATA. Each is the command-line option of the same name."""

    target: str | None
    positive: object
    group: str | None
    site: str | None
    drop: str | Sequence[str]
    sheet: str | None
    categorical: str | Sequence[str]
    missing: str | float | Sequence[str | float]
    labels: str | Path | None
    task: str | None
    fs: float | None
    kind: SignalKind | None
    channel: str | None


def one_or_more(names: object) -> tuple[str, ...]:
    """A name or several, each once."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return (str(names),)
    return tuple(dict.fromkeys(map(str, names)))


def data_options(keywords: DataKeywords) -> DataOptions:
    """The checked options."""
    if unexpected := set(keywords) - set(DataKeywords.__annotations__):
        raise unknown("data option", min(unexpected), DataKeywords.__annotations__)
    given = {key: value for key, value in keywords.items() if value is not None}
    convert: dict[str, Any] = dict.fromkeys(("drop", "categorical", "missing"), one_or_more)
    convert |= {"labels": Path, "fs": float}
    return DataOptions(**{key: convert.get(key, str)(value) for key, value in given.items()})


def options_for_test(options: DataOptions, labels: str | Path | None) -> DataOptions:
    """An outside set is read like the training set, but with its own label file."""
    if options.labels is not None and labels is None:
        raise CardiokitError(
            "The --test folder needs its own labels. Give them with --test-labels."
        )
    return replace(options, labels=None if labels is None else Path(labels))


def output_folder(out: str | Path | None) -> Path | None:
    """The path of the folder `out`, once it is known that files can be made there."""
    if out is None:
        return None
    path = Path(out).expanduser()
    try:
        nearest = next(place for place in (path, *path.resolve().parents) if place.exists())
        if not nearest.is_dir():
            raise CardiokitError(
                f"{nearest} is a file, and a folder is needed. Choose another --out."
            )
        TemporaryFile(dir=nearest).close()  # permissions alone miss read-only disks and shares
    except OSError as error:
        raise CardiokitError(
            f"Cannot write to {path} ({error.strerror}). Choose another --out."
        ) from None
    return path


def output_file(out: str | Path | None, *inputs: object) -> Path | None:
    """The path of the file `out`, once it is known to be writable and none of the `inputs`."""
    if out is None:
        return None
    path = Path(out).expanduser()
    output_folder(path.parent)
    if path.is_dir():
        raise CardiokitError(f"{path} is a folder. Give --out a file name.")
    spare_inputs([path], inputs)
    return path


def spare_inputs(outputs: Iterable[Path], inputs: Sequence[object]) -> None:
    """Stop if writing the `outputs` would replace a file that is read for the `inputs`.

    An input may be a file, a record, a folder or a dataset's name; anything else holds no file.
    """
    if not (existing := {_identity(path): path for path in outputs if path.is_file()}):
        return
    from cardiokit.io.cohorts.input_files import input_files

    for file in input_files([each for each in inputs if isinstance(each, str | Path)]):
        if lost := existing.get(_identity(file)):
            raise CardiokitError(f"{lost} is an input, and would be lost. Choose another --out.")


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name and link of a file."""
    status = path.stat()
    return status.st_dev, status.st_ino
