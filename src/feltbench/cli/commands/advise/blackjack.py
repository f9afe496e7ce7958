"""This module holds the flags and the output of `advise blackjack`."""

from typing import Annotated

from feltbench.cli import flags
from feltbench.cli.commands.advise.given import Given, check_flags, flag

_PANEL = "Blackjack"

Upcard = Annotated[str | None, flag(_PANEL, "CARD", "The dealer's card, such as K.")]
Shoe = Annotated[
    str | None,
    flag(_PANEL, "COUNTS", "The cards left before the deal: ten counts, aces first. Alone, it shows the edge."),
]


def advise(given: Given, as_json: bool) -> None:
    if "shoe" in given and "hand" not in given and "upcard" not in given:
        _advise_shoe(given, as_json)
    else:
        _advise_hand(given, as_json)


def _advise_shoe(given: Given, as_json: bool) -> None:
    check_flags(given, "a shoe", needed="shoe", allowed="set")

    from feltbench import api
    from feltbench.cli.output import print_json, print_line

    edge = api.advise_shoe(given["shoe"], options=flags.options(given.get("set")))
    if as_json:
        print_json({"edge": edge})
    else:
        print_line(f"The player's edge on the next round is {edge:+.4f}% of the opening bet.")


def _advise_hand(given: Given, as_json: bool) -> None:
    check_flags(given, "blackjack", needed="hand upcard", allowed="set shoe")

    from feltbench import api
    from feltbench.cli.output import Column, print_json, print_line, print_table

    options = flags.options(given.get("set"))
    advice = api.advise(given["hand"], given["upcard"], shoe=given.get("shoe"), options=options)
    if as_json:
        print_json({"values": advice.values, "best": advice.best})
        return
    actions = sorted(advice.values, key=lambda action: -advice.values[action])
    values = Column("Value per unit bet", [f"{advice.values[action]:+.6f}" for action in actions])
    print_table([Column("Action", actions, left=True)], [values])
    print_line(f"Best: {advice.best}", "bold")
