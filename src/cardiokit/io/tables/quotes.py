"""Keeping a stray quote in a delimited table from swallowing the rows below it."""

import re
from collections.abc import Sequence

from cardiokit.core.errors import CardiokitError
from cardiokit.io.delimited import WHITESPACE, Layout, split_cells
from cardiokit.io.numbers import is_number

_QUOTED = r'(?:[^"]++|"")*+'


def mend_quotes(lines: list[str], layout: Layout, source: object) -> bool:
    """Close, in place, each quote that is left open at the end of a complete row.

    Parameters
    ----------
    lines : the data lines. A quoted cell may span several, if they do not look like rows.
    layout : the table's layout
    source : the file, for messages

    Returns
    -------
    Whether any line was changed.
    """
    gap = " \t" if layout.separator == WHITESPACE else re.escape(layout.separator)
    cell = rf'(?: *+"{_QUOTED}"|(?! *"))[^{gap}]*+'
    opens = re.compile(rf'(?:{cell}[{gap}])*+ *+"(?P<rest>{_QUOTED})$')
    closes = re.compile(rf'{_QUOTED}"')
    opened_at, changed = None, False
    for k, line in enumerate(lines):
        if opened_at is not None:
            if not closes.match(line):
                if _is_row(line, layout):
                    raise _unclosed(source, layout.skip_lines + opened_at + 1)
                continue
            if not opens.match(f'"{line}'):
                opened_at = None
        elif '"' in line and (match := opens.match(line)):
            mended = _closings(line, match.start("rest"), gap)
            whole = [each for each in mended if _is_row(each, layout)]
            below = next((lines[j] for j in range(k + 1, len(lines)) if lines[j].strip()), None)
            if whole and (below is None or _is_row(below.replace('"', ""), layout)):
                lines[k], changed = whole[0], True
            else:
                opened_at = k
    if opened_at is not None:
        raise _unclosed(source, layout.skip_lines + opened_at + 1)
    return changed


def _closings(line: str, start: int, gap: str) -> Sequence[str]:
    """The line with its open quote closed at the next separator, and at its end."""
    end = start + len(re.split(f"[{gap}]", line[start:], maxsplit=1)[0])
    return f'{line[:end]}"{line[end:]}', f'{line}"'


def _is_row(line: str, layout: Layout) -> bool:
    cells = split_cells(line, layout.separator)
    fits = len(layout.names or range(layout.width)) <= len(cells) <= layout.width
    return fits and any(map(is_number, cells))


def _unclosed(source: object, row: int) -> CardiokitError:
    return CardiokitError(
        f"{source} has a quote in row {row} that is not closed, and would swallow the rows below. "
        "Remove or close it."
    )
