"""The files that a command may read, which it must therefore not write over."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cardiokit.io.catalogue.registry import CATALOGUE, dataset_folder
from cardiokit.io.recording_files import TEXT_SUFFIXES, visible_files
from cardiokit.io.recordings import BINARY_FORMATS

_DATA_SUFFIXES = {*BINARY_FORMATS, *TEXT_SUFFIXES, ".dat", ".data", ".xlsx"}
_HEAD_BYTES = 4_096


def input_files(sources: Sequence[str | Path]) -> Iterator[Path]:
    """Every file of the `sources`, which are files, WFDB records, folders or datasets' names."""
    paths = [Path(source).expanduser() for source in sources]
    names = [str(path).casefold() for path in paths if not path.exists()]
    folders = [path for path in paths if path.is_dir()]
    folders += [dataset_folder(name) for name in names if name in CATALOGUE]
    for path in set(paths) - set(folders):
        # A label file may be named from inside its folder.
        yield from (file for file in (path, *(f / path for f in folders)) if file.is_file())
        if path.name and _is_of_a_record(path):
            yield from (file for file in path.parent.glob("*") if _same_record(file, path))
    for folder in folders:
        yield from filter(_is_data, visible_files(folder))


def _is_of_a_record(path: Path) -> bool:
    return path.with_suffix(".hea").is_file() and path.suffix not in (".csv", ".cardiokit")


def _same_record(file: Path, record: Path) -> bool:
    return file.stem == record.stem and file.is_file() and _is_of_a_record(file)


def _is_data(file: Path) -> bool:
    """Results that an earlier run left among the data may be replaced."""
    if file.parent.name == "report-files":
        return False
    if file.name == "metrics.csv" and file.with_name("results.json").exists():
        return False
    if file.suffix.lower() in TEXT_SUFFIXES:
        with file.open("rb") as opened:
            return b"predicted,probability_" not in opened.readline(_HEAD_BYTES)
    return file.suffix.lower() in _DATA_SUFFIXES or _is_of_a_record(file)
