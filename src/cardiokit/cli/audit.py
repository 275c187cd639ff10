"""`cardiokit audit`."""

from typer import Context

import cardiokit
from cardiokit.cli import options as opt
from cardiokit.cli.terminal import print_findings, showing_progress


def audit(
    context: Context,
    data: opt.Data,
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
    test: opt.Test = None,
    test_labels: opt.TestLabels = None,
    json: opt.Json = False,
) -> None:
    """Find duplicates, leaks and impossible values that would make a result false."""
    from cardiokit.core.files import to_json

    with showing_progress():
        result = cardiokit.audit(**opt.keywords(context))
    if json:
        print(to_json(result))
        return
    print("How the data were read:")
    print_findings(result.notes)
    print(f"\n{len(result.findings)} problem(s):" if result.findings else "\nNo problem was found.")
    print_findings(result.findings)
