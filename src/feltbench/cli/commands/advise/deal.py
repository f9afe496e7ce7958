"""This module holds the argument and the output of `advise deal`."""

from pathlib import Path
from typing import Annotated

import typer

from feltbench.cli.commands.advise.given import Given, check_flags
from feltbench.core.errors import InputError

File = Annotated[
    str | None, typer.Argument(metavar="[FILE]", help="For Deal: a file with one row of `export --format decisions`.")
]


def advise(given: Given, as_json: bool) -> None:
    if "file" not in given:
        raise InputError("Advice for Deal needs a FILE, which holds one row of `export --format decisions`.")
    check_flags(given, "Deal", needed="file")

    from feltbench import api
    from feltbench.cli.output import Column, print_json, print_line, print_table
    from feltbench.formats.decisions import read_decision

    moves = api.advise_deal(read_decision(Path(given["file"])))
    if as_json:
        print_json(
            {"moves": [{name: getattr(each, name) for name in ("move", "value", "error", "label")} for each in moves]}
        )
        return
    columns = [
        Column("Chance to win", [f"{each.value:.1%}" for each in moves]),
        Column("Gives up", [f"{moves[0].value - each.value:.1%} ± {each.error:.1%}" for each in moves]),
    ]
    print_table([Column("Move", [each.label for each in moves], left=True)], columns)
    print_line(f"Best: {moves[0].label}", "bold")
