"""A question's answer is explained by its ranges, drawn as 13 × 13 grids and split by their moves."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypedDict, cast

import numpy as np

from feltbench.core import Exhibit, Listing, MixCell, MixGrid, Question
from feltbench.games.holdem.engine.holdings import (
    STARTING_HAND,
    Flags,
    Floats,
    holding_number,
    share_of,
    weight_by_starting_hand,
)
from feltbench.games.holdem.solver.ranges import hand_name

_NOTE = "As it stands at this decision, after all the play so far."


class Key(TypedDict):
    """This is a basic question's `data`. All but `mix` have a percentage for each of the 169 starting hands."""

    mix: list[float]
    """The solver gives each answer this often with the hand that is asked about."""
    held: list[int]
    """This much of each starting hand is in the player's range at this decision."""
    rival_held: list[int]
    mixes: list[list[int]]
    """Each row says how often the solver gives one answer."""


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


def by_starting_hand(reach: Floats, possible: Flags, mix: Iterable[Floats] = ()) -> tuple[Floats, list[Floats]]:
    """Return how much of each starting hand is in a range, and for each move how often those hands make it."""
    held = weight_by_starting_hand(reach)
    shown = share_of(held, weight_by_starting_hand(possible.astype(np.float64))).round(2)
    return shown, [(share_of(weight_by_starting_hand(reach * row), held) * (shown > 0)).round(2) for row in mix]


def range_grid(
    title: str, reach: Floats, possible: Flags, mix: Mapping[str, Floats] | None = None, note: str = ""
) -> MixGrid:
    """Draw a range, split by its moves if there is a `mix`."""
    held, mixes = by_starting_hand(reach, possible, (mix or {}).values())

    def cell(hand: int) -> MixCell:
        return MixCell(hand_name(hand), float(held[hand]), tuple(float(row[hand]) for row in mixes))

    return MixGrid(title, _cells(cell), tuple(mix or ()), note)


def _cells(cell: Callable[[int], MixCell]) -> tuple[tuple[MixCell, ...], ...]:
    return tuple(tuple(cell(168 - 13 * row - column) for column in range(13)) for row in range(13))
