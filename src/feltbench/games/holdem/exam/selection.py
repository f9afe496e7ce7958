"""These functions choose hands to ask about. Regrets are in pots, with a row for each move and a column a hand."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from feltbench.core import Chance
from feltbench.games.holdem.engine.holdings import Flags, Floats


class Limits(NamedTuple):
    """Random play gives up from `least` to `most` on a hand. Less is near a toss-up, and more drowns the rest."""

    least: float
    most: float
    blind_skill: float
    """The same move earns at most this much skill, out of 1, over the two hands of a pair."""


CALLING = Limits(0.12, 0.25, 0.25)
# The other decisions need wider limits: a push risks little, and few rivers have a fair pair of bets or of raises.
PUSHING = Limits(0.08, 0.25, 0.25)
BETTING = Limits(0.1, 0.25, 0.35)
RAISING = Limits(0.12, 0.4, 0.5)


def pick(chance: Chance, weights: Floats | Sequence[float]) -> int:
    """Pick a place among the weights, in proportion to them."""
    running = np.cumsum(weights)
    return int(running.searchsorted(chance.fraction() * running[-1], "right"))


def pick_pair(
    chance: Chance, regrets: Floats, weights: Floats, limits: Limits, among: Flags | None = None
) -> tuple[int, int] | None:
    """Pick two hands for which no one move does much better than random play, so that the cards matter.

    With `among`, one of the two is among those hands.
    """
    stakes = regrets.mean(axis=0)
    hands = np.flatnonzero((weights > 0) & (stakes >= limits.least) & (stakes <= limits.most))
    room = regrets[:, hands] - (1 - limits.blind_skill) * stakes[hands]
    is_fair = reduce(np.logical_and, (row[:, None] >= -row for row in room))
    if among is not None:
        is_fair &= among[hands, None] | among[hands]
    if not is_fair.any():
        return None
    first, second = divmod(pick(chance, (is_fair * np.outer(weights[hands], weights[hands])).ravel()), len(hands))
    return int(hands[first]), int(hands[second])


def percentages(shares: Floats) -> list[int]:
    whole: list[int] = np.rint(100 * shares).astype(int).tolist()
    return whole
