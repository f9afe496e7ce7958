from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import tell


def command(
    folder: flags.RunFolder,
    file_format: Annotated[str, typer.Option("--format", metavar="FORMAT", help="casino, phh or decisions.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="For decisions, it ends in .parquet, .jsonl or .csv.")
    ],
) -> None:
    """Write a run as a data set or a hand history."""
    from feltbench import api

    for note in api.open_run(folder).export(file_format, out):
        tell(note)
    print(f"Wrote {out}")
