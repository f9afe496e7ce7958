from dataclasses import asdict
from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.core.errors import InputError


def command(
    folder: flags.RunFolder,
    as_json: flags.AsJson = False,
    format: Annotated[
        str | None, typer.Option("--format", metavar="FORMAT", help="Print it as csv, markdown or latex.")
    ] = None,
) -> None:
    """Show who plays best, how sure that is, and what it cost."""
    from feltbench import api
    from feltbench.cli.boards import print_boards
    from feltbench.cli.output import print_json

    if as_json and format is not None:
        raise InputError("Give --json or --format, not both.")
    run = api.open_run(folder)
    if as_json:
        print_json([asdict(row) for row in run.leaderboard()])
    elif format is not None:
        print(run.leaderboard_text(format), end="")
    else:
        print_boards(run.folder)
