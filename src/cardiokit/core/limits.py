"""Limits on input, set above real use."""

from dataclasses import dataclass

from cardiokit.core.errors import CardiokitError


@dataclass(frozen=True)
class Limit:
    """The most of one thing that cardiokit accepts."""

    most: float
    unit: str
    remedy: str

    def check(self, amount: float, source: object) -> None:
        """Refuse `source` if its `amount` is past the limit."""
        if amount > self.most:
            raise CardiokitError(
                f"{source} is past the limit of {self.most:,.0f} {self.unit} "
                f"(found {amount:,.0f}). {self.remedy}"
            )


TABLE_BYTES = Limit(2**31, "bytes in a table", "Use a sample of the patients.")
ROWS = Limit(5_000_000, "rows", "Use a sample of the patients.")
COLUMNS = Limit(10_000, "columns", "Leave out the columns you do not need.")
CELLS = Limit(200_000_000, "cells", "Use fewer rows or columns.")
CLASSES = Limit(50, "classes", "Merge rare classes, or check that the target is the right column.")
CATEGORIES = Limit(50, "categories", "Merge the rare ones, or leave the column out with --drop.")
UNPACKED_BYTES = Limit(2**30, "bytes once unpacked", "Save a table as CSV or Parquet instead.")
MODEL_BYTES = Limit(2**30, "bytes once unpacked", "Train a smaller model.")
RECORDING_DAYS = Limit(31, "days", "Check the sampling rate, or split the recording.")
RECORDING_SAMPLES = Limit(3e9, "samples in a channel", "Split the recording.")


def check_table(n_rows: int, n_columns: int, source: object) -> None:
    """Refuse `source` if a table of `n_rows` by `n_columns` is past a limit."""
    ROWS.check(n_rows, source)
    COLUMNS.check(n_columns, source)
    CELLS.check(n_rows * n_columns, source)
