"""This lists every set of cards with up to 21 points, fewest first, so the sets that a hand can survive come first."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from feltbench.games.blackjack.engine.hands import ACE, TEN

Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


class CardSets(NamedTuple):
    row: dict[tuple[int, ...], int]
    """This gives the row of a set, from its sorted values."""
    counts: Ints
    """A row counts the cards of each value, aces first. A shoe is such a row too."""
    points: Ints
    after: Ints
    """This gives the row reached by drawing each value, or one past the end."""
    ends: list[int]
    """This says how many rows have at most so many points."""


class Layer(NamedTuple):
    """A layer holds the sets of one size, each as a set of the layer before and one step."""

    rows: Ints
    parents: Ints
    steps: Ints


class Growth(NamedTuple):
    """This says how to build sets up card by card. A step adds a card to so many of its value that are held."""

    step_columns: Ints
    step_held: Ints
    layers: list[Layer]


def _sets(room: int, lowest: int) -> Iterator[tuple[int, ...]]:
    yield ()
    for value in range(lowest, min(room, TEN) + 1):
        for rest in _sets(room - value, value):
            yield (value, *rest)


@cache
def card_sets() -> CardSets:
    sets = sorted(_sets(21, ACE), key=sum)
    row = {cards: place for place, cards in enumerate(sets)}
    values = range(ACE, TEN + 1)
    points = [sum(cards) for cards in sets]
    return CardSets(
        row,
        np.array([[cards.count(value) for value in values] for cards in sets]),
        np.array(points),
        np.array([[row.get(tuple(sorted((*cards, value))), len(sets)) for value in values] for cards in sets]),
        [bisect_right(points, most) for most in range(22)],
    )


@cache
def growth(room: int) -> Growth:
    """Return the growth of the sets of at most `room` points."""
    row = card_sets().row
    sets = list(row)[: card_sets().ends[room]]
    steps = [(value, held) for value in range(ACE, TEN + 1) for held in range(room // value)]
    layers = []
    smaller: dict[tuple[int, ...], int] = {(): 0}
    for size in range(1, room + 1):
        layer = [cards for cards in sets if len(cards) == size]
        links = [
            (row[cards], smaller[cards[1:]], steps.index((cards[0], cards.count(cards[0]) - 1))) for cards in layer
        ]
        layers.append(Layer(*np.array(links).T))
        smaller = {cards: place for place, cards in enumerate(layer)}
    values, held = np.array(steps, dtype=np.int64).reshape(-1, 2).T
    return Growth(values - 1, held, layers)
