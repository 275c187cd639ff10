"""What the recording datasets share: checksums, partial copies and users' own labels."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.io.catalogue.dataset import Remote
from cardiokit.io.cohorts.folders import read_folder, refuse_columns

PHYSIONET = "https://physionet.org"
PHYSIONET_LICENCE = "ODC-By 1.0"


def physionet_files(project: str, wanted: str, fetch: Callable[[Remote], Path]) -> list[Remote]:
    """The files in a project's `SHA256SUMS.txt` whose paths match the pattern `wanted`."""
    base = f"{PHYSIONET}/files/{project}/1.0.0"
    index = fetch(Remote(f"{base}/SHA256SUMS.txt", "SHA256SUMS.txt"))
    entries = re.findall(rf"^([0-9a-f]{{64}}) [ *]?({wanted})$", index.read_text("latin-1"), re.M)
    if not entries:
        raise CardiokitError(f"{index} lists none of the dataset's files. Delete it and try again.")
    return [Remote(f"{base}/{name}", name, f"sha256:{digest}") for digest, name in entries]


def partial_copy(dataset: str, found: int, total: int, unit: str) -> list[Finding]:
    """A finding if the copy is not whole."""
    message = f"This copy of {dataset} holds {found:,} of its {total:,} {unit}."
    return [Finding("partial_copy", message)] if found < total else []


def or_own_labels(
    read: Callable[[Path, DataOptions, Sequence[str]], Cohort],
    folder: Path,
    options: DataOptions,
    tasks: Sequence[str],
) -> Cohort:
    """Read a dataset with `read`, or as any other folder where the user brings --labels."""
    if options.labels is not None:
        return read_folder(folder, options, tasks)
    refuse_columns(options, folder.name)
    return read(folder, options, tasks)
