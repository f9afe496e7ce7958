"""The house was trained on this smaller game. The frozen table means nothing if it changes.

Sizes are shares of the pot and depth is the stack over the pot, so one table serves any stacks, blinds and antes.
"""

from functools import lru_cache
from math import floor, log2
from typing import NamedTuple

import numpy as np

from feltbench.games.holdem.engine.holdings import STARTING_HAND, Flags, Ints, draws, strengths

FOLD, CALL, HALF_POT, POT, TWO_POTS, ALL_IN = MOVES = range(6)
SHARES = (0.0, 0.0, 0.5, 1.0, 2.0)
"""These are the sizes of the moves but the all-in."""

BUCKETS, BUCKETS_AFTER_FLOP = 169, 72
MOST_RAISES = 3
DEPTHS = 16
NO_ONE, SELF, RIVAL = range(3)

STRENGTH_STEPS = np.array(
    [0.1, 0.2, 0.3, 0.4, 0.5, 0.58, 0.66, 0.73, 0.79, 0.84, 0.88, 0.915, 0.94, 0.96, 0.975, 0.987, 0.995]
)


class Situation(NamedTuple):
    """A situation is all that the house remembers of the betting."""

    street: int
    has_button: int
    led_last_street: int
    """This says who made the last bet or raise of the street before."""
    earlier_raises: int
    raises: int
    """This counts the raises on this street."""
    facing: int
    """This is the size of the last of those raises, or `CALL` if there is none."""
    depth: int
    """This is the `depth_step` before that raise."""


SITUATION_SHAPE = (4, 2, 3, MOST_RAISES + 1, MOST_RAISES + 1, len(MOVES), DEPTHS)


def depth_step(depth: float) -> int:
    """Return the step of a depth. There are two for each doubling of the chips behind over the pot."""
    return max(0, min(floor(2 * log2(depth)) + 4, DEPTHS - 1))


def has_size(move: int, step: int) -> bool:
    """A size is left out where it comes near to all-in."""
    return move == ALL_IN or step >= 2 * move - 1


@lru_cache(maxsize=256)
def buckets(board: tuple[str, ...]) -> Ints:
    """Return each holding's bucket: one of the 169 starting hands, or after the flop one of 18 strengths by 4 draws."""
    if not board:
        return STARTING_HAND
    numbers: Ints = STRENGTH_STEPS.searchsorted(strengths(board)) * 4 + draws(board)
    return numbers


def weak_and_best(after_flop: bool) -> tuple[Flags, Flags]:
    """Mark the buckets that beat under 84% of hands on the board, and those that beat 97.5% or are aces or kings."""
    numbers = np.arange(BUCKETS)
    if not after_flop:
        return np.zeros(BUCKETS, bool), np.isin(numbers, (11 * 13 + 11, 12 * 13 + 12))
    return numbers < 10 * 4, numbers >= 15 * 4


def share_to_smaller(smaller: float, size: float, larger: float) -> float:
    """Return how often a size is read as its smaller neighbour, by Ganzfried and Sandholm's pseudo-harmonic mapping.

    >>> round(share_to_smaller(0.5, 0.75, 1), 3)
    0.429
    """
    return (larger - size) * (1 + smaller) / ((larger - smaller) * (1 + size))
