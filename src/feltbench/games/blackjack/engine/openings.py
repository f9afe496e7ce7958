"""The 550 opening positions: two card values against an upcard."""

from typing import NamedTuple

from feltbench.games.blackjack.engine.hands import ACE, TEN
from feltbench.games.blackjack.options import BlackjackOptions

VALUES = (*range(2, TEN + 1), ACE)
"""In the order of a strategy chart."""


class Opening(NamedTuple):
    first: int
    upcard: int
    second: int


OPENINGS = tuple(
    Opening(first, upcard, second)
    for place, first in enumerate(VALUES)
    for second in VALUES[: place + 1]
    for upcard in VALUES
)


def rounds_of(options: BlackjackOptions) -> int:
    """The most that a match has."""
    return len(OPENINGS) if options.grid else options.rounds


def in_shoe(value: int, decks: int) -> int:
    """How many cards of a full shoe have this value."""
    return decks * (16 if value == TEN else 4)


def natural_hole(upcard: int) -> int | None:
    """The value of the hole card that would give the dealer a natural."""
    return {ACE: TEN, TEN: ACE}.get(upcard)


def opening_chance(opening: Opening, decks: int) -> float:
    """The chance of being dealt it, with the player's cards in either order."""
    chance = 1.0 if opening.first == opening.second else 2.0
    for dealt, value in enumerate(opening):
        chance *= (in_shoe(value, decks) - opening[:dealt].count(value)) / (52 * decks - dealt)
    return chance


def natural_chance(opening: Opening, decks: int) -> float:
    """The chance that the dealer has a natural, before the peek."""
    hole = natural_hole(opening.upcard)
    return 0.0 if hole is None else (in_shoe(hole, decks) - opening.count(hole)) / (52 * decks - len(opening))


def against_natural(opening: Opening) -> float:
    """What the opening bet returns if the dealer has a natural: only another natural saves it."""
    return 0.0 if {opening.first, opening.second} == {ACE, TEN} else -1.0
