"""The flags and the output of `advise blackjack`."""

from typing import Annotated

from feltbench.cli import flags
from feltbench.cli.commands.advise.given import Given, check_flags, flag

_PANEL = "Blackjack"

Upcard = Annotated[str | None, flag(_PANEL, "CARD", "The dealer's card, such as K.")]


def advise(given: Given, as_json: bool) -> None:
    check_flags(given, "blackjack", needed="hand upcard", allowed="set")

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
