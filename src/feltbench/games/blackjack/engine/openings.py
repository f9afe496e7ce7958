"""A round opens in one of 550 positions, each of which is two card values against an upcard."""

from functools import cache
from typing import NamedTuple, TypeAlias

from feltbench.games.blackjack.engine.hands import ACE, TEN
from feltbench.games.blackjack.options import BlackjackOptions

Shoe: TypeAlias = tuple[int, ...]
"""A shoe is the number of its cards of each value, from aces to ten-value cards."""

LONGEST_ROUND = 86
"""A round with one split takes at most so many points: no more than 30 for each hand, and 26 for the dealer."""

VALUES = (*range(2, TEN + 1), ACE)
"""The values are in the order of a strategy chart."""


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
    """Return the most rounds that a match can have."""
    return len(OPENINGS) if options.grid else options.rounds


def in_shoe(value: int, decks: int) -> int:
    """Return how many cards of a full shoe have this value."""
    return decks * (16 if value == TEN else 4)


@cache
def full_shoe(decks: int) -> Shoe:
    return tuple(in_shoe(value, decks) for value in range(ACE, TEN + 1))


def natural_hole(upcard: int) -> int | None:
    """Return the value of the hole card that would give the dealer a natural, if there is one."""
    return {ACE: TEN, TEN: ACE}.get(upcard)


def opening_chance(opening: Opening, shoe: Shoe) -> float:
    """Return the chance that this shoe deals the opening, with the player's cards in either order."""
    chance = 1.0 if opening.first == opening.second else 2.0
    for dealt, value in enumerate(opening):
        chance *= max(shoe[value - 1] - opening[:dealt].count(value), 0) / (sum(shoe) - dealt)
    return chance


def natural_chance(opening: Opening, shoe: Shoe) -> float:
    """Return the chance that the dealer has a natural, once this shoe has dealt the opening."""
    hole = natural_hole(opening.upcard)
    return 0.0 if hole is None else (shoe[hole - 1] - opening.count(hole)) / (sum(shoe) - len(opening))


def against_natural(opening: Opening) -> float:
    """Return what the opening bet wins if the dealer has a natural. Only another natural saves it."""
    return 0.0 if {opening.first, opening.second} == {ACE, TEN} else -1.0
