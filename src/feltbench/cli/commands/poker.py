from typing import TYPE_CHECKING, Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import resumable

if TYPE_CHECKING:
    from feltbench.core import MatchRecord


def _print_standings(match: "MatchRecord") -> None:
    from feltbench.cli.output import Column, print_line, print_table

    assert match.result is not None
    stacks, busted_in = match.result.data["stacks"], match.result.data["busted_in_hand"]
    standing = [(stack, hand or 0) for stack, hand in zip(stacks, busted_in, strict=True)]
    seats = sorted(range(len(stacks)), key=standing.__getitem__, reverse=True)
    print_line()
    print_line("Final standings", "bold")
    keys = [
        Column("Place", [str(1 + sum(other > standing[seat] for other in standing)) for seat in seats]),
        Column("Player", [match.spec.players[seat].name for seat in seats], left=True),
    ]
    columns = [
        Column("Stack", [f"{stacks[seat]:,}" for seat in seats]),
        Column("Net", [f"{match.result.payoffs[seat]:+,.0f}" for seat in seats]),
        Column("Out in hand", [str(busted_in[seat] or "") for seat in seats]),
        Column(
            "Fallbacks", [str(sum(step.seat == seat and bool(step.fallback) for step in match.steps)) for seat in seats]
        ),
    ]
    print_table(keys, columns)


def command(
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--models", "-m", metavar="MODEL", help="Any player; repeat it, or quote several. Default gpt-4o."
        ),
    ] = None,
    rounds: Annotated[int, typer.Option("--rounds", "-r", parser=flags.whole, metavar="N", help="Hands to play.")] = 3,
    elimination_count: Annotated[
        int,
        typer.Option("--elimination-count", "-e", parser=flags.whole, metavar="N", help="Stop when this many remain."),
    ] = 1,
    stack: Annotated[
        int, typer.Option("--stack", "-s", parser=flags.whole, metavar="N", help="Starting chips.")
    ] = 10000,
    min_raise: Annotated[int, typer.Option(parser=flags.whole, metavar="N", help="The smallest raise.")] = 500,
    human_player: Annotated[bool, typer.Option("--human-player", help="Take a seat yourself.")] = False,
    out: flags.NewFolder = None,
    seed: flags.Seed = None,
    structured: flags.Structured = False,
) -> None:
    """Play a Hold'em freezeout among models, and print each hand."""
    from feltbench import api

    players = [name for names in models or ["gpt-4o"] for name in names.replace(",", " ").split()] + [
        "human"
    ] * human_player
    options = {
        "format": "freezeout",
        "hands": rounds,
        "elimination_count": elimination_count,
        "stack": stack,
        "min_raise": min_raise,
    }
    with resumable():
        run, match = api.play("holdem", players, out=out, options=options, seed=seed, structured=structured or None)
    _print_standings(match)
    print(f"The match is in {run.folder}")
