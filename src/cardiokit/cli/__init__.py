"""The command line. Each command parses, calls the function of the same name, and prints."""

import gc
import io
import os
import sys
import warnings
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import NOT_A_DEVICE
from cardiokit.core.version import __version__

_COMMANDS = "demo analyze evaluate audit train predict score reproduce datasets recipes"

app = typer.Typer(
    help="Detect cardiovascular disease in ECG, PPG and clinical tables.",
    epilog=NOT_A_DEVICE,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name in _COMMANDS.split():
    app.command(_name)(getattr(import_module(f"{__name__}.{_name}"), _name))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"cardiokit {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand in ("evaluate", "train", "reproduce"):
        from cardiokit.estimators.networks.compile_cache import keep_compiled_networks

        keep_compiled_networks()


def main() -> None:
    """Run a command. Bad input ends in one message and a non-zero status."""
    if not sys.warnoptions:  # what a user should know arrives as findings
        warnings.simplefilter("ignore")
    for stream in (sys.stdout, sys.stderr):  # a name may hold letters that their encoding lacks
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    try:
        app(prog_name="cardiokit")
    except CardiokitError as error:
        _fail(str(error))
    except OSError as error:
        if "libomp" in str(error):
            _fail("LightGBM needs the OpenMP library. On macOS, run: brew install libomp")
        where = f" ({error.filename2 or error.filename})" if error.filename else ""
        _fail(f"{error.strerror or error}{where}. Check the path, its permissions and free space.")
    except MemoryError:
        _fail("Out of memory. Use fewer rows or columns, or --jobs 1.")
    except SystemExit as stop:
        if stop.code != 130:
            raise
        print("Interrupted. Earlier outputs are unchanged.", file=sys.stderr, flush=True)
        os._exit(130)  # worker threads would otherwise finish their folds first
    finally:
        gc.freeze()  # spares a last collection at exit


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(1)
