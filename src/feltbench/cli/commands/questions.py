from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags


def command(
    seed: Annotated[str, typer.Option(metavar="TEXT", help="Derive the questions from this text.")],
    layout: Annotated[str, typer.Option("--format", metavar="FORMAT", help="sft, preference or prompts.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="It ends in .jsonl or .parquet.")],
    games: flags.Games = None,
    questions: Annotated[
        int | None, typer.Option(parser=flags.whole, metavar="N", help="For each game: 200 by default.")
    ] = None,
    cluster: flags.Cluster = None,
) -> None:
    """Write solved questions to train on. None is in the standard exam. With no game named, all four are written."""
    from feltbench import api
    from feltbench.analysis.formatting import plural
    from feltbench.core.exam.paper import DEFAULT_QUESTIONS

    count = DEFAULT_QUESTIONS if questions is None else questions
    rows = api.questions(
        games or (), seed=seed, format=layout, out=out, questions=count, cluster=cluster, progress=True
    )
    print(f"Wrote {plural(rows, 'question')} to {out}")
