"""Each game that `advise` knows has a module here, with its own flags and an `advise(given, as_json)`."""

from typing import Annotated

import typer

from feltbench.cli import flags
from feltbench.cli.commands.advise import blackjack, deal, holdem
from feltbench.core.errors import InputError

_ADVISERS = {"blackjack": blackjack.advise, "holdem": holdem.advise, "deal": deal.advise}


def command(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help=f"One of {', '.join(_ADVISERS)}.")],
    file: deal.File = None,
    hand: Annotated[
        str | None, typer.Option(metavar="CARDS", help='The player\'s cards, such as "10 6", or "Ah Kd" in Hold\'em.')
    ] = None,
    upcard: blackjack.Upcard = None,
    shoe: blackjack.Shoe = None,
    options: flags.Options = None,
    board: holdem.Board = None,
    first: holdem.First = None,
    second: holdem.Second = None,
    pot: holdem.Pot = None,
    stack: holdem.Stack = None,
    bets: holdem.Bets = None,
    raises: holdem.Raises = None,
    after: holdem.After = None,
    strategy: holdem.Strategy = None,
    push_fold: holdem.PushFold = False,
    ante: holdem.Ante = None,
    as_json: flags.AsJson = False,
) -> None:
    """Show the value of each action in a position."""
    from feltbench.core.registry import game_type

    name = game_type(game).name
    if name not in _ADVISERS:
        raise InputError(f"There is no advice for {name}. Choose from: {', '.join(_ADVISERS)}.")
    values = {each.opts[0].removeprefix("--"): context.params[str(each.name)] for each in context.command.params}
    given = {flag: value for flag, value in values.items() if value not in (None, False, (), [])}
    _ADVISERS[name]({flag: value for flag, value in given.items() if flag not in ("game", "json")}, as_json)
