"""`cardiokit evaluate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Context, Option

import cardiokit
from cardiokit.cli import options as opt
from cardiokit.cli.terminal import fresh_folder, print_findings, print_table, showing_progress
from cardiokit.core.findings import NOT_A_DEVICE

if TYPE_CHECKING:
    from cardiokit.evaluation.results import Evaluation


def evaluate(
    context: Context,
    data: opt.Data,
    recipe: Annotated[
        list[str] | None, Option(metavar="NAME", help="A recipe. Repeatable. Default: auto.")
    ] = None,
    target: opt.Target = None,
    positive: opt.Positive = None,
    group: opt.Group = None,
    site: opt.Site = None,
    drop: opt.Drop = None,
    sheet: opt.Sheet = None,
    categorical: opt.Categorical = None,
    missing: opt.Missing = None,
    labels: opt.Labels = None,
    task: opt.Task = None,
    fs: opt.Rate = None,
    kind: opt.Kind = None,
    channel: opt.Channel = None,
    protocol: Annotated[
        Literal["patient", "site", "paper", "ds1-ds2"],
        Option(case_sensitive=False, help="How to split. 'paper' is leaky."),
    ] = "patient",
    test: opt.Test = None,
    test_labels: opt.TestLabels = None,
    subgroup: Annotated[
        list[str] | None, Option(metavar="COL", help="Also give results by this column.")
    ] = None,
    budget: opt.Budget = "standard",
    settings: opt.Set = None,
    seed: opt.Seed = 0,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
    out: opt.Out = None,
    json: opt.Json = False,
) -> None:
    """Measure how well recipes detect disease in new patients."""
    from cardiokit.core.files import to_json

    folder = out or (None if json else fresh_folder("evaluate"))
    with showing_progress():
        evaluation = cardiokit.evaluate(**opt.keywords(context, out=folder))
    if json:
        print(to_json(evaluation.to_dict()))
    else:
        print_evaluation(evaluation)


def print_evaluation(evaluation: Evaluation) -> None:
    """The short results table, the findings and where the report is."""
    from cardiokit.report import wording

    for line in dict.fromkeys(map(wording.setting_line, evaluation.results)):
        print(line)
    print()
    print_table(*wording.headline_table(evaluation.results))
    print()
    for line in wording.side_lines(evaluation):
        print(line)
    print_findings(evaluation.findings)
    if evaluation.report:
        print(f"\nReport: {evaluation.report}")
    print(NOT_A_DEVICE)
