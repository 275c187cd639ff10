"""`cardiokit.analyze`."""

import csv
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, overload

from cardiokit.analysis.batch import folders
from cardiokit.analysis.batch.inputs import Input, Options, Record, identify, is_single, listed
from cardiokit.analysis.batch.table import Batch, Outcome, table_figures, table_path, write_table
from cardiokit.analysis.detect import detect
from cardiokit.analysis.files import write_beats, write_marks
from cardiokit.analysis.result import Analysis
from cardiokit.analysis.summarise import summarise
from cardiokit.api.inputs import output_folder
from cardiokit.core import progress
from cardiokit.core.errors import CardiokitError
from cardiokit.core.files import inert, to_json
from cardiokit.core.parallel import map_tasks, single_threaded_libraries, workers
from cardiokit.core.recording import Recording, SignalKind


class _Task(NamedTuple):
    """`source` is the record as the user named it."""

    source: str
    input: Input
    folder: Path | None = None


@overload
def analyze(records: Recording, out: str | Path | None = None, **options: Any) -> Analysis: ...
@overload
def analyze(
    records: Record | Iterable[Record], out: str | Path | None = None, **options: Any
) -> Analysis | Batch: ...
def analyze(  # type: ignore[misc]
    records: Record | Iterable[Record],
    out: str | Path | None = None,
    *,
    report: bool = True,
    fs: float | None = None,
    kind: SignalKind | None = None,
    channel: str | Sequence[str] | None = None,
    beats: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Analysis | Batch:
    """Find the beats, beat types, rhythm episodes and HRV of ECG or PPG recordings.

    Parameters
    ----------
    records : a path, an array or a `Recording`; a list of those; or a folder
    out : a folder that gets `<stem>/` for each record; nothing is written without it
    report : whether to write `report.html`
    fs, kind, channel : as in `cardiokit.io.open_recording`; `channel` may list several leads
    beats : a `beats.csv` or WFDB annotation file, or a folder of them, to take the beats from

    Returns
    -------
    Analysis or Batch
        One record gives its `Analysis`, or raises. A list or a folder gives a `Batch`, in which a
        failed record has an `error`, and a record whose files in `out` are current is not redone.
    """
    folder = output_folder(out)
    if folder and scheduler:
        folder = folder.absolute()  # the workers have another working folder
    channels = (channel,) if isinstance(channel, str) else tuple(channel or ())
    given = None if beats is None else Path(beats).expanduser()
    options = Options(report, None if fs is None else float(fs), kind, channels, given)
    if folder:
        folders.clear_leftovers(folder)
    with workers(jobs, scheduler), single_threaded_libraries():
        if is_single(records):
            return _analyze_single(records, folder, options)  # type: ignore[arg-type]
        several = [records] if isinstance(records, str | PathLike) else records
        return _analyze_batch(several, folder, options)  # type: ignore[arg-type]


def _analyze_single(record: Record, out: Path | None, options: Options) -> Analysis:
    task = _Task(_label(record, 1), identify(listed(record)[0], options))
    if out is not None:
        task = task._replace(folder=folders.Places(out, task.input.files).assign(task.input.claim))
    earlier = _listed_failures(out, task.input.files)
    with progress.task("Analysing", None):
        [analysis] = map_tasks(partial(_run, options=options), [task])
    if out is not None and table_path(out, task.input.files).exists():
        outcome = Outcome(task.source, table_figures(analysis.to_dict()), folder=analysis.folder)
        _update_table(out, task.input.files, [outcome], earlier)
    return analysis


def _analyze_batch(records: Iterable[Record], out: Path | None, options: Options) -> Batch:
    entries = list(_entries(records, options))
    if not entries:
        raise CardiokitError("There is no record to analyse. Give a file, an array or a folder.")
    if len(entries) > 1 and options.beats and options.beats.is_file():
        raise CardiokitError("--beats names one record's beats. For several, give their folder.")
    inputs = {file for entry in entries if isinstance(entry, _Task) for file in entry.input.files}
    earlier = _listed_failures(out, inputs)
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
        places = folders.Places(out, inputs)
        entries = [_placed(e, places) if isinstance(e, _Task) else e for e in entries]
    tasks = [entry for entry in entries if isinstance(entry, _Task)]
    done = iter(map_tasks(partial(_attempt, options=options), tasks, "Analysing"))
    outcomes = tuple(next(done) if isinstance(entry, _Task) else entry for entry in entries)
    if out is None:
        return Batch(outcomes)
    if any(outcome.folder and not outcome.folder.exists() for outcome in outcomes):
        progress.notice(f"Some results are not visible in {out}. Do the workers share that folder?")
    return Batch(outcomes, _update_table(out, inputs, outcomes, earlier))


def _update_table(
    out: Path, inputs: Collection[Path], outcomes: Sequence[Outcome], earlier: Collection[str]
) -> Path:
    """Add the outcomes. The `earlier` failures go, but those of a run beside this one stay."""
    with folders.locked(out):
        dropped = {*earlier, *(inert(outcome.source) for outcome in outcomes)}
        failures = _listed_failures(out, inputs).items()
        beside = [
            Outcome(source, error=error) for source, error in failures if source not in dropped
        ]
        write_table(table := table_path(out, inputs), [*beside, *outcomes])
    return table


def _listed_failures(out: Path | None, inputs: Collection[Path]) -> dict[str, str]:
    """The errors in the table of `out`, by source."""
    if out is None or not (table := table_path(out, inputs)).exists():
        return {}
    with table.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        return {row["source"]: row["error"] for row in csv.DictReader(file) if row["error"]}


def _entries(records: Iterable[Record], options: Options) -> Iterator[_Task | Outcome]:
    """A task for each distinct record, or its failure if it cannot even be found."""
    seen: set[str] = set()
    for number, given in enumerate(records, 1):
        try:
            members = listed(given)
        except Exception as error:
            members = []
            yield _failure(_label(given, number), error)
        for record in members:
            try:
                found = identify(record, options)
            except Exception as error:
                yield _failure(_label(record, number), error)
                continue
            if not isinstance(found.record, Path):  # equal arrays are still separate records
                found = found._replace(claim=_unseen(found.claim, seen))
            if found.claim.source not in seen:
                seen.add(found.claim.source)
                yield _Task(_label(record, number), found)


def _unseen(claim: folders.Claim, seen: set[str]) -> folders.Claim:
    while claim.source in seen:
        claim = claim._replace(source=f"{len(seen)}-{claim.source}")
    return claim


def _placed(task: _Task, places: folders.Places) -> _Task | Outcome:
    """The task with its folder, or its outcome if an earlier run has finished it."""
    folder = places.assign(task.input.claim)
    if summary := folders.current_summary(folder, task.input.claim):
        return Outcome(task.source, table_figures(summary), folder=folder, reused=True)
    return task._replace(folder=folder)


def _attempt(task: _Task, options: Options) -> Outcome:
    try:
        analysis = _run(task, options)
    except Exception as error:  # whatever one record does, the others go on
        return _failure(task.source, error)
    kept = None if analysis.folder else analysis  # a thousand Holter records would fill the memory
    figures = table_figures(analysis.to_dict())
    return Outcome(task.source, figures, folder=analysis.folder, analysis=kept)


def _run(task: _Task, options: Options) -> Analysis:
    record, _, claim, beats = task.input
    leads = options.open(record)
    annotations = detect(leads)
    if beats:
        from cardiokit.analysis.given_beats import with_given_beats

        annotations = with_given_beats(annotations, beats)
    source = task.source if isinstance(record, Path) else None
    analysis = replace(summarise(annotations), name=leads.main.name, source=source)
    analysis = replace(analysis, leads=leads.names, start_time=leads.start_time)
    if task.folder is None:
        return analysis
    with folders.scratch_folder(task.folder.parent) as scratch:
        write_beats(analysis, scratch / folders.BEATS)
        write_marks(analysis, scratch / claim.annotations)
        (scratch / folders.SUMMARY).write_text(to_json(analysis.to_dict()), encoding="utf-8")
        if options.report:
            from cardiokit.report.holter import holter_page

            html = holter_page(analysis, leads).html()
            (scratch / folders.REPORT).write_text(html, encoding="utf-8", errors="replace")
        return replace(analysis, folder=folders.publish(scratch, task.folder, claim))


def _label(record: Record, number: int) -> str:
    return str(record) if isinstance(record, str | Path) else f"record {number}"


def _failure(source: str, error: Exception) -> Outcome:
    expected = isinstance(error, CardiokitError)
    return Outcome(source, error=str(error) if expected else f"{type(error).__name__}: {error}")
