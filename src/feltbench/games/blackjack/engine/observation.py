"""An observation is what the player sees at a decision. All money is in cents."""

from typing import TypedDict


class Hand(TypedDict):
    cards: list[str]
    bet: int


class Observation(TypedDict):
    round: int
    balance: int
    """This is what is left off the table."""
    history: list[list[int]]
    """These are the opening bet and the profit of each of the last rounds, oldest first."""
    upcard: str
    """This is empty until the bet is made."""
    hands: list[Hand]
    """The hands are in order of play, once the bet is made. A split hand has one card until its turn comes."""
    active: int
    """This is the place in `hands` of the one in play."""
    insurance: int


def past_rounds(observation: Observation) -> list[tuple[int, int, int]]:
    """Return the number, opening bet and profit of each round of the history."""
    history = observation["history"]
    return [(number, bet, profit) for number, (bet, profit) in enumerate(history, observation["round"] - len(history))]


class HouseRules(TypedDict):
    """These rules vary between an exam's questions."""

    decks: int
    hit_soft_17: bool
    double: bool
    double_after_split: bool
    surrender: bool


class ExamObservation(TypedDict):
    rules: HouseRules
    cards: list[str]
    upcard: str
    unseen: list[int]
    """This counts a depleted shoe's cards by value, aces first and with the hole card. For a full shoe it is empty."""


class ShoeObservation(TypedDict):
    """The advanced exam shows a table's rules and its shoe, before a round is dealt."""

    hit_soft_17: bool
    double_after_split: bool
    surrender: bool
    shoe: list[int]
    """It counts the cards of each value, aces first."""
