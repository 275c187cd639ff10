"""`cardiokit.audit`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from cardiokit.api.inputs import DataKeywords, data_options, options_for_test
from cardiokit.core.findings import Finding
from cardiokit.evaluation.audit import audit_cohort
from cardiokit.evaluation.audit.overlap import overlap_findings
from cardiokit.evaluation.audit.shifts import shift_findings
from cardiokit.io.cohorts.data import Data, load_cohort, load_test_cohort

#: Kinds that say how the data were read, and report no fault.
_NOTES = (
    "patients",
    "unused_columns",
    "sheet",
    "partial_copy",
    "kind_assumed",
    "time_unit_assumed",
)


@dataclass(frozen=True)
class Audit:
    """`findings` are problems, and are empty for clean data. `notes` say what was assumed."""

    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]


def audit(
    data: Data,
    *,
    test: Data | None = None,
    test_labels: str | Path | None = None,
    **reading: Unpack[DataKeywords],
) -> Audit:
    """Find what would make a result false. The arguments are those of `cardiokit.evaluate`."""
    options = data_options(reading)
    cohort = load_cohort(data, options)
    found = [*cohort.findings, *audit_cohort(cohort)]
    if test is not None:
        outside = load_test_cohort(test, options_for_test(options, test_labels), cohort)
        found += overlap_findings(cohort, outside) + shift_findings(cohort, outside)
    return Audit(
        tuple(finding for finding in found if finding.kind not in _NOTES),
        tuple(finding for finding in found if finding.kind in _NOTES),
    )
