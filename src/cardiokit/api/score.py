"""`cardiokit.score`."""

from os import PathLike
from pathlib import Path

from cardiokit.core.errors import CardiokitError, listing, unknown
from cardiokit.core.findings import Finding
from cardiokit.evaluation.ec57 import START_S, Confusion, Mode, compare
from cardiokit.evaluation.scores import Score
from cardiokit.io.beat_sets import beat_files, read_beat_set


def score(
    reference: str | PathLike[str],
    test: str | PathLike[str],
    *,
    mode: Mode | None = None,
    reference_annotator: str | None = None,
    test_annotator: str | None = None,
    fs: float | None = None,
) -> Score:
    """Compare two sets of beats one by one, as ANSI/AAMI EC57 prescribes.

    Parameters
    ----------
    reference, test : path
        A WFDB annotation file, a `beats.csv`, or a folder of either, such as a database or the
        output of `analyze`. Records are paired by name.
    mode : {"standard", "whole"}, optional
        Start at 5:00, or score whole records. By default both.
    reference_annotator, test_annotator : str, optional
        The suffix of the files to use in a folder, such as "atr".
    fs : float, optional
        Sampling rate in Hz, for annotation files that have none and no header beside them.
    """
    if mode is not None and mode not in START_S:
        raise unknown("mode", mode, START_S)
    references = beat_files(Path(reference), reference_annotator)
    tests = beat_files(Path(test), test_annotator)
    if Path(reference).is_file() and Path(test).is_file():
        tests = dict(zip(references, tests.values(), strict=True))
    names = [name for name in references if name in tests]
    if not names:
        raise CardiokitError(
            f"No record is in both sets. {reference} has {listing(references, 5)}; "
            f"{test} has {listing(tests, 5)}. Give matching records the same name."
        )
    records: dict[Mode, dict[str, Confusion]] = {m: {} for m in START_S if mode in (None, m)}
    for name in names:
        truth = read_beat_set(references[name], fs)
        found = read_beat_set(tests[name], fs or truth.rate_hz)
        beats = truth.time_s, found.time_s, truth.classes, found.classes
        for each, scored in records.items():
            scored[name] = compare(*beats, mode=each, skip_s=truth.rhythms_s.get("vf", ()))
    findings = [
        Finding(kind, f"Not scored, having no {what}: {listing(absent, 8)}.")
        for kind, what, absent in (
            ("no_test", "test beats", [name for name in references if name not in tests]),
            ("no_reference", "reference", [name for name in tests if name not in references]),
        )
        if absent
    ]
    if short := [name for name, c in records.get("standard", {}).items() if not c.counts.any()]:
        message = f"No beat lies after 5:00, where the standard starts, in {listing(short, 8)}."
        findings.append(Finding("too_short", message))
    return Score(records, tuple(findings))
