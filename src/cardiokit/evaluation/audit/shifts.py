"""Columns of an outside test set that are unlike those of the training set."""

from cardiokit.core.cohort import Cohort
from cardiokit.core.findings import Finding
from cardiokit.models.table_flags import shifted_columns
from cardiokit.recipes.front_ends.extraction import Extraction


def shift_findings(training: Cohort, test: Cohort) -> list[Finding]:
    """Name each column of `test` that is empty, or in another unit than in `training`."""
    if training.kind != "table":
        return []
    return [
        Finding("shifted_column", f"In the test set, {phrase}. Correct it, or --drop the column.")
        for phrase in shifted_columns(Extraction.of_table(training), test.features).values()
    ]
