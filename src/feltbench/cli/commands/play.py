from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.status import resumable


def command(
    game: Annotated[str, typer.Argument(metavar="GAME", help="blackjack, roulette, holdem or deal.")],
    player: flags.Players = None,
    out: flags.NewFolder = None,
    options: flags.Options = None,
    seed: flags.Seed = None,
    structured: flags.Structured = False,
    budget: flags.Budget = None,
    price: flags.Prices = None,
    key_env: flags.KeyEnvs = None,
) -> None:
    """Take a seat at the terminal, against the players named.

    At a game for one, they play the same cards. Name yourself with -p NAME=human.
    """
    from feltbench import api
    from feltbench.cli.boards import print_boards
    from feltbench.players.spec import parse_player

    named = player or []
    is_seated = any(parse_player(text, may_run=True).kind == "human" for text in named)
    with resumable():
        run, match = api.play(
            game,
            named if is_seated else ["human", *named],
            out=out,
            options=flags.options(options),
            seed=seed,
            structured=structured or None,
            budget=budget,
            prices=flags.prices(price),
            key_envs=flags.key_envs(key_env),
        )
    print()
    print_boards(run.folder, brief=True)
    print(f"Review the match with: feltbench show {flags.quoted(run.folder)} {match.spec.id}")
