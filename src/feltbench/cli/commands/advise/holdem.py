"""This module holds the flags and the output of `advise holdem`."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from feltbench.cli.commands.advise.given import Given, check_flags, flag
from feltbench.core.errors import InputError, brief
from feltbench.core.parsing import read_number
from feltbench.core.text import read_text_file

if TYPE_CHECKING:
    from feltbench.api import HoldemAdvice

_PANEL = "Hold'em"
_LARGEST_FILE = 5_000_000

Board = Annotated[str | None, flag(_PANEL, "CARDS", 'A turn or a river, such as "Ks 9h 4d 2c 7s".')]
First = Annotated[str | None, flag(_PANEL, "RANGE", 'The range of the player who acts first, such as "22+,AJs+".')]
Second = Annotated[str | None, flag(_PANEL, "RANGE", "The range of the other player.")]
Pot = Annotated[str | None, flag(_PANEL, "N", "The chips in the pot as the street begins.")]
Stack = Annotated[str | None, flag(_PANEL, "N", "The chips that each player has behind.")]
Bets = Annotated[str | None, flag(_PANEL, "SIZES", "Percentages of the pot; 50,100 by default.")]
Raises = Annotated[str | None, flag(_PANEL, "SIZES", "Percentages, or multiples such as 3x; by default only all-in.")]
After = Annotated[str | None, flag(_PANEL, "MOVES", 'Advise the player to act after these, such as "check, bet 100".')]
Strategy = Annotated[
    str | None, flag(_PANEL, "FILE", "Measure what a strategy loses. The file holds an advanced answer's decisions.")
]
PushFold = Annotated[
    bool, typer.Option("--push-fold", help="Solve push or fold, with --stack in big blinds.", rich_help_panel=_PANEL)
]
Ante = Annotated[str | None, flag(_PANEL, "N", "In push or fold: each player's ante, in big blinds.")]


def advise(given: Given, as_json: bool) -> None:
    if "push-fold" in given:
        _advise_push_fold({name: value for name, value in given.items() if name != "push-fold"}, as_json)
    else:
        _advise_subgame(given, as_json)


def _advise_push_fold(given: Given, as_json: bool) -> None:
    check_flags(given, "push or fold", needed="stack", allowed="ante hand after")

    from feltbench import api

    advice = api.advise_push_fold(**given)
    lines = [f"The small blind expects {advice.value:+.4f} big blinds a hand.", f"Plays: {advice.playing or 'nothing'}"]
    _show(advice, lines, "big blinds", as_json)


def _advise_subgame(given: Given, as_json: bool) -> None:
    allowed = "bets raises hand after strategy"
    check_flags(given, "a turn or a river", needed="board first second pot stack", allowed=allowed)
    if "strategy" in given:
        given = {**given, "strategy": _read_strategy(Path(given["strategy"]))}

    from feltbench import api
    from feltbench.runner.progress_bar import ProgressBar

    with ProgressBar(noun=None) as bar:
        advice = api.advise_holdem(**given, on_progress=lambda done: bar.working("Solving", int(100 * done), 100))
    lines = [
        f"The first player expects {advice.value:,.2f} of the pot. Exploitability: {advice.exploitability:.3g} chips."
    ]
    if advice.loss is not None:
        share = advice.loss / read_number(given["pot"])
        lines += [f"The strategy loses {advice.loss:,.2f} chips, or {share:.2%} of the pot.", advice.remark or ""]
        lines += ["", f'The solver\'s play at "{given.get("after", "start")}":']
    _show(advice, lines, "chips", as_json)


def _read_strategy(path: Path) -> dict[str, Any]:
    """Read a file's one JSON object as the exam would read it in a reply, so that a reply can be pasted whole."""
    from feltbench.match.replies.loose_json import TooDeep, objects_in

    text = read_text_file(path, _LARGEST_FILE)
    try:
        found = list(islice(objects_in(text), 2))
    except TooDeep:
        raise InputError(f"{path} nests JSON too deeply to be a strategy.") from None
    for each in found:
        if each.value is None:
            line = text.count("\n", 0, len(text) - len(text[each.end :].lstrip())) + 1
            raise InputError(f"{path}, line {line}: This is not valid JSON.")
        if each.repeated:
            raise InputError(f"{path} gives {brief(each.repeated[0])} twice, with different values.")
    if len(found) != 1 or not found[0].value:
        raise InputError(f"{path} must hold one JSON object, with a key for each decision.")
    return found[0].value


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
