"""An observation holds what a seat knows."""

from collections.abc import Sequence
from typing import TypedDict

from feltbench.games.holdem.engine.rules import STREETS, Action, Hand

POSITIONS = ("SB", "BB", "UTG", "UTG+1", "UTG+2", "LJ", "HJ", "CO", "BTN")


class Observation(TypedDict):
    """Lists of chips have an entry for every seat at the table."""

    hand: int
    seat: int
    cards: list[str]
    board: list[str]
    order: list[int]
    """These are the seats dealt in, from the left of the button round to the button."""
    live: list[int]
    stacks: list[int]
    bets: list[int]
    paid: list[int]
    pot: int
    """The pot includes this street's bets."""
    big_blind: int
    to_call: int
    raise_to: list[int] | None
    """These are the least and the most, if this seat is to act and may raise."""
    actions: list[list[str | int | bool]]
    """These are this hand's actions, each with the fields of an `Action`."""
    net: list[int]
    """This is what each seat won or lost in earlier hands."""
    earlier: list[str]


def observe_hand(hand: Hand, seat: int, net: Sequence[int], earlier: Sequence[str]) -> Observation:
    to_act = hand.waiting[:1] == [seat]
    bounds = hand.raise_bounds() if to_act else None
    return {
        "hand": hand.setup.number,
        "seat": seat,
        "cards": [*hand.holes.get(seat, ())],
        "board": [*hand.board],
        "order": [*hand.setup.order],
        "live": [*hand.live],
        "stacks": [*hand.stacks],
        "bets": [*hand.bets],
        "paid": [*hand.paid],
        "pot": sum(hand.paid) + hand.dead,
        "big_blind": hand.setup.big_blind,
        "to_call": hand.to_call() if to_act else 0,
        "raise_to": [*bounds] if bounds else None,
        "actions": [[*action] for action in hand.actions],
        "net": [*net],
        "earlier": [*earlier],
    }


def raises_of(observation: Observation) -> tuple[list[Action], list[Action]]:
    """Return the bets and raises on earlier streets, and those on this one."""
    street = STREETS[len(observation["board"])]
    raises = [action for action in actions_of(observation) if action.action in ("bet", "raise")]
    return [made for made in raises if made.street != street], [made for made in raises if made.street == street]


def actions_of(observation: Observation) -> list[Action]:
    return [Action._make(fields) for fields in observation["actions"]]


def position_names(players: int) -> tuple[str, ...]:
    """Name the positions, from the left of the button round to the button.

    >>> position_names(6)
    ('SB', 'BB', 'UTG', 'HJ', 'CO', 'BTN')
    """
    if players <= 3:
        return ("SB", "BB", "BTN")[-players:]
    late = min(players - 3, 4)
    return POSITIONS[: players - late] + POSITIONS[-late:]
