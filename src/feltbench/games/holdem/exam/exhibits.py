"""The figures that explain a question's answer: the two ranges as 13 × 13 grids, with the solver's mix."""

from collections.abc import Callable
from typing import TypedDict, cast

from feltbench.core import Exhibit, Listing, MixCell, MixGrid, Question
from feltbench.games.holdem.engine.holdings import STARTING_HAND, holding_number
from feltbench.games.holdem.solver.ranges import hand_name

_NOTE = "As it stands at this decision, after all the play so far."


class Key(TypedDict):
    """A question's `data`. All but `mix` have a percentage for each of the 169 starting hands."""

    mix: list[float]
    """How often the solver gives each answer with the hand that is asked about."""
    held: list[int]
    """How much of each starting hand is in the player's range at this decision."""
    rival_held: list[int]
    mixes: list[list[int]]
    """For each answer, how often the solver gives it."""


def key_of(question: Question) -> Key:
    return cast(Key, question.data)


def exhibits(question: Question) -> list[Exhibit]:
    key, labels = key_of(question), tuple(answer.label for answer in question.answers)
    dealt = STARTING_HAND[holding_number(question.observation["cards"])]
    mix = tuple((label, f"{share:.0%}") for label, share in zip(labels, key["mix"], strict=True))

    def own(hand: int) -> MixCell:
        shares = tuple(row[hand] / 100 for row in key["mixes"])
        return MixCell(hand_name(hand), key["held"][hand] / 100, shares, marked=bool(hand == dealt))

    def rivals(hand: int) -> MixCell:
        return MixCell(hand_name(hand), key["rival_held"][hand] / 100)

    return [
        MixGrid("The player's range, and the solver's mix", _cells(own), labels, _NOTE),
        MixGrid("The opponent's range", _cells(rivals), note=_NOTE),
        Listing("The solver with this very hand", ("Move", "How often"), mix),
    ]


def _cells(cell: Callable[[int], MixCell]) -> tuple[tuple[MixCell, ...], ...]:
    return tuple(tuple(cell(168 - 13 * row - column) for column in range(13)) for row in range(13))
