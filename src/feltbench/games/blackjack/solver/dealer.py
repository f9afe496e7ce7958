"""This finds the exact odds of the dealer's final total, after each set of cards that the player might draw first.

The chance of drawing given cards is the same in every order, so each set that the dealer can finish with is counted
once, times its number of orders. When the player takes one of n cards of a value, the ways to deal a finish that needs
k of them shrink by (n - k) / n. So each of the player's sets costs one multiplication a finish.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from feltbench.games.blackjack.engine.hands import ACE, TEN, count, dealer_hits
from feltbench.games.blackjack.engine.openings import natural_hole
from feltbench.games.blackjack.solver.card_sets import Floats, Ints, card_sets, growth

FINAL_TOTALS = np.arange(17, 23)
"""22 stands for any bust."""


class _Finishes(NamedTuple):
    """The dealer's finishes are sorted into groups of the same final total and number of cards."""

    needs: Ints
    """For each value and finish, this says how many such cards the finish has."""
    orders: Floats
    group_starts: Ints
    group_cards: Ints
    total_starts: Ints
    """This gives the first group of each final total."""


def _orders_of_finishes(upcard: int, hit_soft_17: bool) -> Counter[tuple[int, ...]]:
    finishes: Counter[tuple[int, ...]] = Counter()
    drawing = Counter[tuple[int, ...]]((hole,) for hole in range(ACE, TEN + 1) if hole != natural_hole(upcard))
    while drawing:
        longer: Counter[tuple[int, ...]] = Counter()
        for drawn, orders in drawing.items():
            if dealer_hits((upcard, *drawn), hit_soft_17):
                for value in range(ACE, TEN + 1):
                    longer[tuple(sorted((*drawn, value)))] += orders
            else:
                finishes[drawn] += orders
        drawing = longer
    return finishes


@cache
def _finishes(upcard: int, hit_soft_17: bool) -> _Finishes:
    orders = _orders_of_finishes(upcard, hit_soft_17)
    group = {drawn: (min(count((upcard, *drawn))[0], 22), len(drawn)) for drawn in orders}
    finishes = sorted(orders, key=group.__getitem__)
    groups, starts = np.unique([group[drawn] for drawn in finishes], axis=0, return_index=True)
    return _Finishes(
        np.array([[drawn.count(value) for drawn in finishes] for value in range(ACE, TEN + 1)]),
        np.array([orders[drawn] for drawn in finishes], dtype=float),
        starts,
        groups[:, 1],
        np.searchsorted(groups[:, 0], FINAL_TOTALS),
    )


def _arrangements(counts: Ints, most: int) -> Floats:
    """For each count n, return the ways to draw 0 to `most` of n cards in order."""
    ways = np.ones((len(counts), most + 1))
    ways[:, 1:] = np.maximum(counts[:, None] - np.arange(most), 0)
    return ways.cumprod(axis=1)


def final_odds(shoe: Ints, room: int, upcard: int, hit_soft_17: bool) -> Floats:
    """Return the chance of each of `FINAL_TOTALS`, once each set of at most `room` points has left the shoe.

    A row falls short of 1 by the chance of a natural. A set that the shoe cannot supply has no chances at all.
    """
    finishes, (columns, held, layers) = _finishes(upcard, hit_soft_17), growth(room)
    most = int(finishes.group_cards.max())
    ways = np.take_along_axis(_arrangements(shoe, most), finishes.needs, axis=1).prod(axis=0, keepdims=True)
    ways *= finishes.orders
    # A depleted shoe cannot supply most finishes. Each group keeps its first, since `reduceat` takes no empty group.
    kept = ways[0] > 0
    kept[finishes.group_starts] = True
    ways, starts = ways[:, kept], kept.cumsum()[finishes.group_starts] - 1
    left = (shoe[columns] - held)[:, None]
    shrink = np.maximum(left - finishes.needs[:, kept][columns], 0) / np.maximum(left, 1)
    deals = _arrangements(shoe.sum() - np.arange(room + 1), most)[:, finishes.group_cards]

    odds = np.empty((card_sets().ends[room], len(finishes.group_starts)))
    odds[:1] = np.add.reduceat(ways, starts, axis=1) / deals[0]
    for size, (rows, parents, steps) in enumerate(layers, 1):
        ways = ways[parents]
        ways *= shrink[steps]
        odds[rows] = np.add.reduceat(ways, starts, axis=1) / np.maximum(deals[size], 1)
    return np.add.reduceat(odds, finishes.total_starts, axis=1)
