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
        int | None,
        typer.Option(parser=flags.whole, metavar="N", help="For each game, up to 100,000. The default is the exam's."),
    ] = None,
    advanced: flags.Advanced = None,
    topics: Annotated[
        list[str] | None, typer.Option("--topic", metavar="TOPIC", help="Keep only this topic. It can be repeated.")
    ] = None,
    difficulties: Annotated[
        list[str] | None,
        typer.Option("--difficulty", metavar="LEVEL", help="Keep only easy, medium or hard ones. It can be repeated."),
    ] = None,
    cluster: flags.Cluster = None,
) -> None:
    """Write solved questions to train on. None is in the standard exam. With no game named, every game is written."""
    from feltbench import api
    from feltbench.analysis.formatting import plural

    rows = api.questions(
        games or (),
        seed=seed,
        format=layout,
        out=out,
        questions=questions,
        advanced=bool(advanced),
        topics=topics or (),
        difficulties=difficulties or (),
        cluster=cluster,
        progress=True,
    )
    print(f"Wrote {plural(rows, 'question')} to {out}")
