from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feltbench.cli import flags

if TYPE_CHECKING:
    from feltbench.analysis.boards.pools import MatchPool
    from feltbench.cli.output import Column


def _columns(pool: "MatchPool") -> list["Column"]:
    from feltbench.analysis.formatting import capital, figure
    from feltbench.cli.output import Column

    words = pool.metric.words
    seeds = Column("Seed", [str(spec.seed_number) for spec in pool.specs])
    players = [", ".join(pool.names[player.key] for player in spec.players) for spec in pool.specs]
    seats = [[seat.score for seat in pool.scored.get(spec.id, [])] for spec in pool.specs]
    if not pool.game.is_exam:
        raws = [", ".join(figure(pool.metric.raw.format, seat.raw) for seat in scores) for scores in seats]
        return [seeds, Column("Players", players, left=True), Column("Raw", [raw or words.unfinished for raw in raws])]
    skills = [
        (figure(pool.metric.score.format, scores[0].score) if scores[0].weight else "unscored")
        if scores
        else words.unfinished
        for scores in seats
    ]
    topics = [spec.question.topic if spec.question else "" for spec in pool.specs]
    return [
        seeds,
        Column("Player", players, left=True),
        Column("Topic", topics, left=True),
        Column(capital(words.score), skills),
    ]


def _print_matches(folder: Path) -> None:
    from feltbench.analysis.boards.pools import load_pools
    from feltbench.cli.output import Column, print_line, print_table
    from feltbench.store.reader import read_run

    with read_run(folder) as reader:
        pools = load_pools(reader)
    for pool in pools:
        print_line(pool.title, "bold")
        print_table([Column("Match", [spec.id for spec in pool.specs], left=True)], _columns(pool))
    print_line(
        f"To read one: feltbench show {flags.quoted(folder)} MATCH" if pools else "It holds no match yet.", "dim"
    )


def command(
    folder: flags.RunFolder,
    match: Annotated[str | None, typer.Argument(metavar="MATCH", help="A match's id, or the start of it.")] = None,
    prompts: Annotated[bool, typer.Option("--prompts", help="Print each request too.")] = False,
) -> None:
    """List a run's matches, or print one with each mistake and its cost."""
    from feltbench import api

    run = api.open_run(folder)
    only = run.match_ids() if match is None else [match]
    if len(only) == 1:
        print(run.transcript(only[0], prompts=prompts))
    else:
        _print_matches(run.folder)
