"""Files that hold more or less than their header states, as after a crash or a broken copy."""

from pathlib import Path

from cardiokit.core.findings import Finding

_MOST_PADDING = 2**20  # bytes


def is_padding(path: Path, first_byte: int) -> bool:
    """Whether a file holds one byte over and over from `first_byte` on, to fill its last block."""
    with path.open("rb") as file:
        file.seek(first_byte)
        rest = file.read(_MOST_PADDING + 1)
    return len(rest) <= _MOST_PADDING and not rest.strip(rest[:1])


def length_findings(stated: int, stored: int, unit: str) -> tuple[Finding, ...]:
    """What to say when the `stored` data were read, and the header gave a count of `stated`."""
    if stated <= 0 or stated == stored:  # a count of 0 or -1 leaves the length open
        return ()
    if stored < stated:
        message = (
            f"The file is cut short: it holds {stored:,} of the {stated:,} {unit} that its header "
            "states. Those were read; copy it again to get the rest."
        )
        return (Finding("cut_short", message),)
    message = f"The header states {stated:,} {unit}, but the file holds {stored:,}. All were read."
    return (Finding("length_understated", message),)
