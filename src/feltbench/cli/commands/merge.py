from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The runs to join.")], out: flags.OutFolder
) -> None:
    """Verify, join and regrade runs that were made apart. Doing it twice changes nothing."""
    from feltbench import api
    from feltbench.analysis.formatting import plural

    run = api.merge(folders, out, progress=True)
    print(f"{run.folder} holds {plural(len(run.match_ids()), 'match', 'matches')}.")
