from typing import Annotated

import typer

from feltbench.cli import flags


def command(
    folder: flags.RunFolder,
    player: Annotated[
        str | None, typer.Argument(metavar="PLAYER", help="The name of a player that cannot finish.")
    ] = None,
    match: Annotated[
        str | None, typer.Option("--match", metavar="MATCH", help="The id of a match that a person has abandoned.")
    ] = None,
) -> None:
    """Stop waiting for a player, or for a person's match. All that was played is kept, and stays unranked."""
    from feltbench import api
    from feltbench.cli.output import print_line

    left = api.withdraw(folder, player, match=match)
    print_line(
        f"Withdrawn: {left:,} unfinished. Every reply and its cost is kept. "
        f"{player or 'The person'} has no rank on a board that it left unfinished."
    )
