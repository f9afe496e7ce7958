from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import tell

_MOST_MATCHES_SHOWN = 5_000
"""A board holds every match's score in memory, which importing does not."""
_MOST_PLAYERS_SHOWN = 200


def command(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Casino .parquet files, hands as .phh, .phhs, PokerStars .txt or .zip, or folders."
        ),
    ],
    out: flags.OutFolder,
    options: flags.Options = None,
    skip_unreadable: Annotated[
        bool, typer.Option("--skip-unreadable", help="Leave out hands and files that cannot be read, and count them.")
    ] = False,
) -> None:
    """Regrade results that were played elsewhere."""
    from feltbench import api
    from feltbench.analysis.formatting import plural
    from feltbench.cli.boards import print_boards
    from feltbench.store.reader import read_run

    run = api.import_file(files, out, options=flags.options(options), skip_unreadable=skip_unreadable, progress=True)
    with read_run(run.folder) as reader:
        is_small = len(reader.players()) <= _MOST_PLAYERS_SHOWN and run.imported <= _MOST_MATCHES_SHOWN
    if is_small:
        print_boards(run.folder, brief=True)
    else:
        print(f"For the board: feltbench leaderboard {flags.quoted(run.folder)}")
    skipped = f", and skipped {sum(run.skipped.values()):,}" if run.skipped else ""
    tell(f"Imported {plural(run.imported, 'match', 'matches')}{skipped}.")
