from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli import flags


def _print_matches(folder: Path) -> None:
    from feltbench.analysis.formatting import figure
    from feltbench.analysis.pools import load_pools
    from feltbench.cli.output import Column, print_line, print_table
    from feltbench.store.reader import read_run

    with read_run(folder) as reader:
        pools = load_pools(reader)
    for pool in pools:
        raws = [
            [figure(pool.metric.raw.format, seat.score.raw) for seat in pool.scored.get(spec.id, [])]
            for spec in pool.specs
        ]
        print_line(pool.title, "bold")
        columns = [
            Column("Seed", [str(spec.seed_number) for spec in pool.specs]),
            Column("Players", [", ".join(player.name for player in spec.players) for spec in pool.specs], left=True),
            Column("Raw", [", ".join(raw) or "unfinished" for raw in raws]),
        ]
        print_table([Column("Match", [spec.id for spec in pool.specs], left=True)], columns)
    print_line(f"To read one: feltbench show {flags.quoted(folder)} MATCH", "dim")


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
