"""Commands import what they need when they run, so that `--help` is quick."""

import io
import sys
import warnings
from typing import NoReturn

import typer

from feltbench.cli.commands import (
    advise,
    check,
    compare,
    demo,
    exam,
    export,
    grade,
    import_,
    leaderboard,
    merge,
    play,
    poker,
    questions,
    repair,
    report,
    run,
    serve,
    show,
    verify,
    withdraw,
)
from feltbench.cli.repeats import StrictCommand
from feltbench.cli.status import Status, fail, tell
from feltbench.core.errors import CheckFailed, FeltbenchError, InputError, Paused


def _new_app() -> typer.Typer:
    # A traceback with local variables could show a key.
    return typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = _new_app()
for module in (
    demo,
    exam,
    run,
    leaderboard,
    compare,
    show,
    report,
    serve,
    play,
    poker,
    advise,
    check,
    grade,
    verify,
    export,
    questions,
    import_,
    merge,
    withdraw,
    repair,
):
    app.command(module.__name__.rpartition(".")[2].rstrip("_"), cls=StrictCommand)(module.command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"feltbench {version('feltbench')}")
        raise typer.Exit


@app.callback(no_args_is_help=True)
def _about(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Print the version."),
) -> None:
    """Seat language models at card and casino tables, and score their decisions with the luck taken out."""


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """A library's warning, such as that a model is retired, without the file and line that raised it."""
    tell(f"Warning: {message}")


def _run(application: typer.Typer) -> NoReturn:
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    warnings.showwarning = _show_warning
    try:
        application()
    except CheckFailed as error:
        fail(Status.CHECK_FAILED, f"Failed: {error}")
    except InputError as error:
        fail(Status.BAD_INPUT, f"Error: {error}")
    except Paused as pause:
        fail(Status.PAUSED, f"Paused: {pause}")
    except FeltbenchError as error:
        fail(Status.PAUSED, f"Error: {error}")
    except KeyboardInterrupt:
        fail(Status.INTERRUPTED, "Interrupted.")
    sys.exit()


def main() -> NoReturn:
    _run(app)


def llm_poker() -> NoReturn:
    alone = _new_app()
    alone.command(cls=StrictCommand)(poker.command)
    _run(alone)
