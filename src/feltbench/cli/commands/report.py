from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags


def command(
    folder: flags.RunFolder,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FOLDER", help="Where index.html goes.")],
    public: Annotated[
        bool, typer.Option("--public", help="Only the boards, charts and method: no seed, question, prompt or reply.")
    ] = False,
) -> None:
    """Write a static site with the boards, their charts, and every match and answer."""
    from feltbench import api

    print(api.open_run(folder).report(out, public=public))
