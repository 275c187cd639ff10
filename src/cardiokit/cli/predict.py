"""`cardiokit predict`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import cardiokit
from cardiokit.cli import options as opt
from cardiokit.cli.terminal import showing_progress
from cardiokit.core.findings import NOT_A_DEVICE


def predict(
    context: Context,
    model: Annotated[Path, Argument(help="A file from 'cardiokit train'.")],
    data: Annotated[list[str], Argument(help="A table, or recordings and folders of them.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The CSV to write. Default: standard output.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add how far each feature moved the probability.")
    ] = False,
    sheet: opt.Sheet = None,
    categorical: opt.Categorical = None,
    missing: opt.Missing = None,
    fs: opt.Rate = None,
    kind: opt.Kind = None,
    channel: opt.Channel = None,
    jobs: opt.Jobs = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Apply a saved model to new patients."""
    from cardiokit.core.files import inert_table

    with showing_progress():
        source = data[0] if len(data) == 1 else data
        table = cardiokit.predict(**opt.keywords(context, data=source))
    if out is None:
        inert_table(table).to_csv(sys.stdout, index=False)
    else:
        print(f"Wrote {len(table):,} predictions to {out}")
    print(*table.attrs["notes"], NOT_A_DEVICE, sep="\n", file=sys.stderr)
