"""`cardiokit train`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

import cardiokit
from cardiokit.cli import options as opt
from cardiokit.cli.terminal import print_findings, showing_progress
from cardiokit.core.findings import NOT_A_DEVICE


def train(
    context: Context,
    data: opt.Data,
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    recipe: Annotated[str, Option(metavar="NAME", help="The recipe.")] = "auto",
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
    budget: opt.Budget = "standard",
    settings: opt.Set = None,
    seed: opt.Seed = 0,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
    include_rows: Annotated[
        bool, Option("--include-rows", help="Allow patients' rows in the file, for k-NN or SVM.")
    ] = False,
    evaluate: Annotated[
        bool, Option(help="First measure the recipe on new patients, and store the figures.")
    ] = True,
) -> None:
    """Train a recipe on all the data, and save the model."""
    from cardiokit.report import wording

    with showing_progress():
        model = cardiokit.train(**opt.keywords(context))
    print(wording.model_line(model))
    print_findings(model.findings)
    print(f"Model: {out}\n{NOT_A_DEVICE}")
