"""Telling the rows of a text file that hold samples from footers, comments and spacing."""

import re
from collections import Counter

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.io.formats.text.columns import Parsed
from cardiokit.io.formats.text.layout import Column

_LONGEST_FOOTER = 50  # rows with a word and a number
_NEAR_A_THOUSAND, _MOST_THOUSANDS = 500, 100


def sample_rows(cells: Parsed, column: Column, times: Parsed | None, source: str) -> Bools:
    """Leave out footers, comments, repeated headers and spacing. Other text is an error.

    Parameters
    ----------
    cells, column : Parsed, Column
        The signal's cells and what the first rows said of it.
    times : Parsed or None
        The time column. A sample is kept even if its time cannot be read.
    source : str
        The file's name.

    Returns
    -------
    array of bool
        For each row, whether it is a sample, which may be a missing one.
    """
    remarks = _remarks(times, cells) if times else []
    kept = ~cells.blank
    kept[[*cells.words, *remarks]] = False
    if not kept.any():
        return kept
    end = len(kept) - kept[::-1].argmax()
    if (kept[1:] & kept[:-1]).any():  # else every other row is empty, or belongs to another signal
        missing = cells.blank & ~times.blank if times else cells.blank
        kept[:end] |= missing[:end]
    kept[remarks] = False
    if times:  # such as a row of dashes for units, which has neither a time nor a sample
        kept[: (np.isfinite(times.values) | np.isfinite(cells.values)).argmax()] = False
    for row, text in cells.words.items():
        is_header = text.strip("'") in (column.name, column.unit)
        in_comment = _is_comment(times.words.get(row, "") if times else "") or _is_comment(text)
        if row < end and not is_header and not in_comment:
            raise CardiokitError(
                f"{source} has text where a number belongs, in column {column.position + 1} of "
                f"data row {row + 1:,}. Correct or empty that cell."
            )
    return kept


def unreadable_times(times: Parsed, kept: Bools) -> tuple[Finding, ...]:
    """A finding if some of the `kept` rows have something in their time cell that is no time."""
    rows = np.flatnonzero(kept & ~times.blank & np.isnan(times.values))
    if not len(rows):
        return ()
    message = (
        f"The time of {len(rows):,} sample(s) cannot be read, first in data row {rows[0] + 1:,}. "
        "They were placed evenly beside their neighbours."
    )
    return (Finding("times_unreadable", message),)


def refuse_grouped_digits(values: Floats, column: Column, source: str) -> None:
    """Stop at whole numbers that rise to nearly 1000, and go on as 1.024 for 1024."""
    sizes = np.abs(values[np.isfinite(values)])
    fractions = sizes[sizes != np.rint(sizes)]
    if not 0 < len(fractions) < len(sizes) or not _NEAR_A_THOUSAND < sizes.max() < 1_000:
        return
    in_thousands = fractions.min() > 1 and fractions.max() < _MOST_THOUSANDS
    if (
        in_thousands
        and (fractions.round(3) == fractions).all()
        and (fractions.round(2) != fractions).any()
    ):
        raise CardiokitError(
            f"{source} has {fractions[0]:.3f} among whole numbers up to {sizes.max():.0f} in "
            f"column {column.position + 1}, so its mark may group thousands. "
            "Export it without such marks."
        )


def _remarks(times: Parsed, cells: Parsed) -> list[int]:
    """The rows whose time cell holds a remark, and not a spoilt time beside a sample."""
    if not times.words:
        return []
    is_timed = np.isfinite(times.values)
    end = len(is_timed) - int(is_timed[::-1].argmax())
    beside_samples = {r: text for r, text in times.words.items() if np.isfinite(cells.values[r])}
    below = Counter(text for row, text in beside_samples.items() if row >= end)

    def is_footer(row: int, text: str) -> bool:
        is_label = below[text] == 1 and re.search(r"[^\W\d]", text) is not None
        return row >= end and is_label and len(below) <= _LONGEST_FOOTER

    return [
        row
        for row, text in times.words.items()
        if row not in beside_samples or _is_comment(text) or is_footer(row, text)
    ]


def _is_comment(text: str) -> bool:
    return text.startswith(("#", "%"))
