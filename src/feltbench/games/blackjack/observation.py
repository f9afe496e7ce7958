"""What the player sees at a decision. All money is in cents."""

from typing import TypedDict


class Hand(TypedDict):
    cards: list[str]
    bet: int


class Observation(TypedDict):
    round: int
    balance: int
    """What is left off the table."""
    history: list[list[int]]
    """The opening bet and the profit of each of the last rounds, oldest first."""
    upcard: str
    """Empty until the bet is made."""
    hands: list[Hand]
    """In order of play; none until the bet is made. A split hand has one card until its turn comes."""
    active: int
    """The place in `hands` of the one in play."""
    insurance: int
