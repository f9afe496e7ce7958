from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from feltbench.cli import flags
from feltbench.core.errors import InputError

if TYPE_CHECKING:
    from feltbench.api import HoldemAdvice

_BLACKJACK, _HOLDEM = "Blackjack", "Hold'em"


def _flag(panel: str, metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


def command(
    game: Annotated[str, typer.Argument(metavar="GAME", help="blackjack or holdem.")],
    hand: Annotated[
        str | None, typer.Option(metavar="CARDS", help='The player\'s cards, such as "10 6", or "Ah Kd" in Hold\'em.')
    ] = None,
    upcard: Annotated[str | None, _flag(_BLACKJACK, "CARD", "The dealer's card, such as K.")] = None,
    options: flags.Options = None,
    board: Annotated[str | None, _flag(_HOLDEM, "CARDS", 'A turn or a river, such as "Ks 9h 4d 2c 7s".')] = None,
    first: Annotated[str | None, _flag(_HOLDEM, "RANGE", 'Of the player who acts first, such as "22+,AJs+".')] = None,
    second: Annotated[str | None, _flag(_HOLDEM, "RANGE", "Of the other player.")] = None,
    pot: Annotated[str | None, _flag(_HOLDEM, "N", "The chips in the pot as the street begins.")] = None,
    stack: Annotated[str | None, _flag(_HOLDEM, "N", "The chips that each player has behind.")] = None,
    bets: Annotated[str | None, _flag(_HOLDEM, "SIZES", "Percentages of the pot; 50,100 by default.")] = None,
    raises: Annotated[str | None, _flag(_HOLDEM, "SIZES", "The same; by default none but all-in.")] = None,
    after: Annotated[
        str | None, _flag(_HOLDEM, "MOVES", 'Advise the player to act after these, such as "check, bet 100".')
    ] = None,
    push_fold: Annotated[
        bool,
        typer.Option("--push-fold", help="Solve push or fold, with --stack in big blinds.", rich_help_panel=_HOLDEM),
    ] = False,
    ante: Annotated[str | None, _flag(_HOLDEM, "N", "In push or fold: each player's ante, in big blinds.")] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Show the value of each action in a blackjack or Hold'em position."""
    named = {"hand": hand, "upcard": upcard, "set": options or None, "push-fold": push_fold or None, "ante": ante}
    named |= {"board": board, "first": first, "second": second, "pot": pot, "stack": stack}
    named |= {"bets": bets, "raises": raises, "after": after}
    given = {flag: value for flag, value in named.items() if value is not None}

    from feltbench.core.registry import game_type

    name = game_type(game).name
    if name == "blackjack":
        _check_flags(given, "blackjack", needed="hand upcard", allowed="set")
        _advise_blackjack(given, as_json)
    elif name != "holdem":
        raise InputError(f"Only blackjack and holdem have advice, and {game} has none.")
    elif given.pop("push-fold", False):
        _check_flags(given, "push or fold", needed="stack", allowed="ante hand after")
        _advise_push_fold(given, as_json)
    else:
        _check_flags(
            given, "a turn or a river", needed="board first second pot stack", allowed="bets raises hand after"
        )
        _advise_subgame(given, as_json)


def _check_flags(given: Mapping[str, Any], what: str, needed: str, allowed: str) -> None:
    if missing := [f"--{flag}" for flag in needed.split() if flag not in given]:
        raise InputError(f"Advice for {what} needs {', '.join(missing)}.")
    if stray := [f"--{flag}" for flag in given if flag not in f"{needed} {allowed}".split()]:
        raise InputError(f"Advice for {what} does not take {', '.join(stray)}.")


def _advise_blackjack(given: Mapping[str, Any], as_json: bool) -> None:
    from feltbench import api
    from feltbench.cli.output import Column, print_json, print_line, print_table

    advice = api.advise(given["hand"], given["upcard"], options=flags.options(given.get("set")))
    if as_json:
        print_json({"values": advice.values, "best": advice.best})
        return
    actions = sorted(advice.values, key=lambda action: -advice.values[action])
    values = Column("Value per unit bet", [f"{advice.values[action]:+.6f}" for action in actions])
    print_table([Column("Action", actions, left=True)], [values])
    print_line(f"Best: {advice.best}", "bold")


def _advise_push_fold(given: Mapping[str, Any], as_json: bool) -> None:
    from feltbench import api

    advice = api.advise_push_fold(**given)
    lines = [f"The small blind expects {advice.value:+.4f} big blinds a hand.", f"Plays: {advice.playing or 'nothing'}"]
    _show(advice, lines, "big blinds", as_json)


def _advise_subgame(given: Mapping[str, Any], as_json: bool) -> None:
    from feltbench import api
    from feltbench.runner.progress_bar import ProgressBar

    with ProgressBar(noun=None) as bar:
        advice = api.advise_holdem(**given, on_progress=lambda done: bar.working("Solving", int(100 * done), 100))
    line = (
        f"The first player expects {advice.value:,.2f} of the pot. Exploitability: {advice.exploitability:.3g} chips."
    )
    _show(advice, [line], "chips", as_json)


def _show(advice: "HoldemAdvice", lines: list[str], unit: str, as_json: bool) -> None:
    from feltbench.cli.output import Column, print_json, print_line, print_table

    if as_json:
        print_json({key: value for key, value in asdict(advice).items() if value not in (None, {})})
        return
    for line in (*lines, ""):
        print_line(line)
    columns = [Column("Whole range", [f"{share:.1%}" for share in advice.frequencies.values()])]
    if advice.best:
        columns.append(Column("This hand", [f"{share:.1%}" for share in advice.mix.values()]))
        columns.append(Column(f"Value in {unit}", [f"{value:+,.3f}" for value in advice.values.values()]))
    print_table([Column("Action", list(advice.frequencies), left=True)], columns)
    if advice.best:
        print_line(f"Best: {advice.best}", "bold")
