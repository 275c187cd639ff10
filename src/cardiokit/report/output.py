"""Writing a report and the files beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardiokit.core.files import atomic_files, to_json, write_csv
from cardiokit.report.page import Page

if TYPE_CHECKING:
    import pandas as pd

_PIECES = "report-files"


def replaced_files(folder: Path, tables: Iterable[str]) -> list[Path]:
    """What `write_results` may replace or remove in `folder`, given the names of its `tables`."""
    named = [folder / name for name in ("report.html", "results.json")]
    return [*named, *(folder / f"{name}.csv" for name in tables), *_earlier_pieces(folder)]


def _earlier_pieces(folder: Path) -> list[Path]:
    return [path for path in folder.glob(f"{_PIECES}/*") if path.suffix in (".svg", ".csv")]


def write_results(
    folder: Path, page: Page, results: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]
) -> Path:
    """Write everything or nothing, and return the report's path."""
    pieces = page.files()
    with atomic_files(folder) as scratch:
        (scratch / "report.html").write_text(page.html(), encoding="utf-8")
        (scratch / "results.json").write_text(to_json(results), encoding="utf-8")
        for name, table in tables.items():
            write_csv(table, scratch / f"{name}.csv")
        (scratch / _PIECES).mkdir()
        for name, content in pieces.items():
            (scratch / _PIECES / name).write_text(content, encoding="utf-8", newline="")
    for earlier in _earlier_pieces(folder):  # figures of recipes that this run lacks
        if earlier.name not in pieces:
            earlier.unlink()
    return folder / "report.html"
