"""`cardiokit analyze`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import cardiokit
from cardiokit.cli import options as opt
from cardiokit.cli.terminal import fresh_folder, print_findings, print_table, showing_progress
from cardiokit.core.findings import NOT_A_DEVICE

if TYPE_CHECKING:
    from cardiokit.analysis.batch.table import Batch
    from cardiokit.analysis.result import Analysis

_MOST_ROWS, _MOST_ERRORS = 50, 20


def analyze(
    records: Annotated[
        list[str], Argument(metavar="RECORD...", help="ECG or PPG files, or folders of them.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Gets a folder for each record.")
    ] = None,
    report: Annotated[bool, Option(help="Write report.html.")] = True,
    fs: opt.Rate = None,
    kind: opt.Kind = None,
    channel: Annotated[
        list[str] | None, Option(metavar="NAME", help="A lead to read. Repeatable. Default: all.")
    ] = None,
    beats: Annotated[
        Path | None, Option(metavar="FILE", help="Take the beats from beats.csv or annotations.")
    ] = None,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
    json: opt.Json = False,
) -> None:
    """Find the beats, beat types, rhythm episodes and HRV of ECG or PPG recordings."""
    from cardiokit.analysis.batch.table import Batch
    from cardiokit.core.files import to_json

    with showing_progress():
        result = cardiokit.analyze(
            records[0] if len(records) == 1 else records,
            out or (None if json else fresh_folder("analyze")),
            report=report,
            fs=fs,
            kind=kind,
            channel=channel,
            beats=beats,
            jobs=jobs,
            scheduler=scheduler,
        )
    if json:
        print(to_json({"records": result.rows} if isinstance(result, Batch) else result.to_dict()))
    else:
        if isinstance(result, Batch):
            _print_batch(result)
        else:
            print_analysis(result)
        print(NOT_A_DEVICE)
    if isinstance(result, Batch) and result.failures:
        for failure in result.failures[:_MOST_ERRORS]:
            print(f"Error: {failure.source}: {failure.error}", file=sys.stderr)
        if (n_more := len(result.failures) - _MOST_ERRORS) > 0:
            print(f"The table gives the errors of {n_more:,} more records.", file=sys.stderr)
        raise Exit(1)


def print_analysis(analysis: Analysis) -> None:
    """The main figures, the findings and where the files are."""
    from cardiokit.analysis.batch.folders import REPORT
    from cardiokit.analysis.findings import headline, measured, signal_line

    print(f"{analysis.name}: {signal_line(analysis)}")
    alerts = [finding for finding in analysis.findings if finding.level == "alert"]
    print_findings(replace(alert, message=f"ALERT: {alert.message}") for alert in alerts)
    for figures in filter(None, (headline(analysis), measured(analysis))):
        print("; ".join(f"{label} {value}" for label, value in figures))
    print_findings([finding for finding in analysis.findings if finding.level != "alert"])
    if analysis.folder:
        report = analysis.folder / REPORT
        print(f"\nReport: {report}" if report.exists() else f"\nResults: {analysis.folder}")


def _print_batch(batch: Batch) -> None:
    from cardiokit.analysis.findings import ALERTS, duration, percent
    from cardiokit.analysis.kinds import KINDS

    def urgency(row: dict[str, Any]) -> int:
        return min(map(ALERTS.index, row["alerts"].split()), default=len(ALERTS))

    done = sorted((outcome.row for outcome in batch if not outcome.error), key=urgency)
    rows = [
        [
            row["folder"],
            duration(row["duration_s"]),
            percent(row["analysable_s"] / row["duration_s"]),
            "n/a" if row["heart_rate_bpm"] is None else f"{row['heart_rate_bpm']:.0f}",
            "n/a" if row["af_burden"] is None else percent(row["af_burden"]),
            "n/a" if row["premature_burden"] is None else percent(row["premature_burden"]),
            row["alerts"],
        ]
        for row in done
    ]
    if len(rows) > _MOST_ROWS:
        rows = [row for row in rows if row[-1]]
        print(f"{len(rows):,} of {len(done):,} records have an alert.")
    if rows:
        print_table(["Record", "Length", "Analysable", "bpm", "AF", "Premature", "Alerts"], rows)
        print()
    for kind in dict.fromkeys(row["kind"] for row in done):
        print(f"Not examined in {kind.upper()}s: {KINDS[kind].unexamined}.")
    n_reused = sum(outcome.reused for outcome in batch)
    print(
        f"{len(done) - n_reused:,} analysed, {n_reused:,} unchanged since an earlier run, "
        f"{len(batch.failures):,} failed.\nTable: {batch.table}"
    )
