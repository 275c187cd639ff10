"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option

from cardiokit.core.errors import CardiokitError

Data = Annotated[
    str, Argument(help="A table file, a folder of recordings, or a name from 'cardiokit datasets'.")
]
Target = Annotated[str | None, Option(metavar="COL", help="The column to predict.")]
Positive = Annotated[
    str | None, Option(metavar="VALUE", help="The class that means disease; several with commas.")
]
Group = Annotated[str | None, Option(metavar="COL", help="The column that names the patient.")]
Site = Annotated[str | None, Option(metavar="COL", help="The column that names the hospital.")]
Drop = Annotated[list[str] | None, Option(metavar="COL", help="Leave a column out. Repeatable.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook to read.")]
Categorical = Annotated[
    list[str] | None, Option(metavar="COL", help="Read a column's numbers as names. Repeatable.")
]
Missing = Annotated[
    list[str] | None,
    Option(metavar="VALUE", help="A value that means missing, or COL=VALUE. Repeatable."),
]
Labels = Annotated[
    Path | None, Option(metavar="CSV", help="Labels for a folder: file, label and patient.")
]
Task = Annotated[str | None, Option(metavar="NAME", help="Which of a dataset's labellings to use.")]
Rate = Annotated[float | None, Option(metavar="HZ", help="The sampling rate, if files lack it.")]
Kind = Annotated[
    Literal["ecg", "ppg"] | None, Option(case_sensitive=False, help="The kind of signal.")
]
Channel = Annotated[str | None, Option(metavar="NAME", help="The lead or channel to read.")]
Test = Annotated[str | None, Option(metavar="DATA", help="An outside set to test on.")]
TestLabels = Annotated[Path | None, Option(metavar="CSV", help="Labels for a --test folder.")]
Budget = Annotated[
    Literal["quick", "standard", "paper"],
    Option(case_sensitive=False, help="The size of searches and networks."),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting from 'cardiokit recipes NAME'."),
]
Seed = Annotated[int, Option(metavar="N", help="The random seed.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Threads to use. Default: every core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send the work, and the data, to a Dask cluster.")
]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where to write the report and tables.")]
Json = Annotated[bool, Option("--json", help="Print only JSON to standard output.")]


def keywords(context: Context, **instead: Any) -> dict[str, Any]:
    """The options that were given or have a default, as the Python function takes them."""
    given = {key: v for key, v in context.params.items() if v not in (None, ()) and key != "json"}
    if pairs := given.get("settings"):
        if bad := [pair for pair in pairs if "=" not in pair]:
            raise CardiokitError(f"--set takes KEY=VALUE, and got '{bad[0]}'.")
        given["settings"] = dict(pair.split("=", 1) for pair in pairs)
    return given | instead
