"""A tree holds the exact value of standing, hitting and doubling, for a hand and all that it can grow into.

Values here count a round in which the dealer has a natural as 0. Cards are then drawn with plain shoe odds, and
dividing by the chance of no natural at the end conditions on the peek.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from feltbench.games.blackjack.engine.hands import ACE
from feltbench.games.blackjack.engine.openings import natural_hole
from feltbench.games.blackjack.solver.card_sets import Floats, Ints, card_sets
from feltbench.games.blackjack.solver.dealer import FINAL_TOTALS, final_odds

_PAYOFFS = np.where(FINAL_TOTALS > 21, 1, np.sign(np.arange(22)[:, None] - FINAL_TOTALS))
"""This gives what each standing total wins against each final total of the dealer."""


class Tree(NamedTuple):
    """Each array has a row for each of the `CardSets` that the hand can survive. Row 0 is the hand itself."""

    stand: Floats
    hit: Floats
    """This is minus infinity at 21, which stands by itself. So is `double`."""
    double: Floats
    odds: Floats
    """This is the chance of drawing each value next."""
    no_natural: Floats


def standing(shoe: Ints, hand: Sequence[int], room: int, upcard: int, hit_soft_17: bool) -> tuple[Ints, Floats]:
    """Return the hand's total, and the value of standing, after it draws each set of at most `room` points."""
    known = card_sets()
    size = known.ends[room]
    hard = sum(hand) + known.points[:size]
    totals = hard + 10 * ((hard <= 11) & ((known.counts[:size, 0] > 0) | (ACE in hand)))
    return totals, (final_odds(shoe, room, upcard, hit_soft_17) * _PAYOFFS[totals]).sum(axis=1)


def solve(shoe: Ints, hand: Sequence[int], upcard: int, hit_soft_17: bool) -> Tree:
    """`shoe` has the cards that the player cannot see, the hole card among them."""
    known = card_sets()
    room = 21 - sum(hand)
    size = known.ends[room]
    # A set that the shoe cannot supply is reached with chance 0, so its value need only be finite.
    shoes = np.maximum(shoe - known.counts[:size], 0)
    odds = shoes / shoes.sum(axis=1, keepdims=True)
    totals, stand = standing(shoe, hand, room, upcard, hit_soft_17)

    after = np.minimum(known.after[:size], size)
    busts = odds * (after == size)
    bust = -busts.sum(axis=1)
    no_natural = np.ones(size)
    if (hole := natural_hole(upcard)) is not None:
        no_natural -= odds[:, hole - 1]
        bust += (busts.sum(axis=1) * shoes[:, hole - 1] - busts[:, hole - 1]) / (shoes.sum(axis=1) - 1)
    bust[totals == 21] = -np.inf

    best = np.append(stand, 0.0)
    double = 2 * (bust + (odds * best[after]).sum(axis=1))
    hit = np.empty(size)
    for drawn in range(room, -1, -1):
        rows = slice(known.ends[drawn - 1] if drawn else 0, known.ends[drawn])
        hit[rows] = bust[rows] + (odds[rows] * best[after[rows]]).sum(axis=1)
        best[rows] = np.maximum(stand[rows], hit[rows])
    return Tree(stand, hit, double, odds, no_natural)
