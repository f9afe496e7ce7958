"""Heads-up push or fold is solved exactly as a linear program. Amounts are in big blinds.

The small blind goes all-in or folds, and the big blind calls or folds. Arrays have an entry for each starting hand.
"""

from functools import cache
from importlib.resources import files
from math import comb
from typing import NamedTuple

import numpy as np

from feltbench.games.holdem.engine.holdings import HOLDINGS, STARTING_HAND, Floats

WINS_FILE = "matchups.npy"
"""It has the deals that each starting hand wins against each other. scripts/make_holdem_matchups.py counts them."""

SMALL_BLIND = 0.5


class PushFold(NamedTuple):
    value: float
    """The small blind expects to win this much in the hand."""
    pushes: Floats
    calls: Floats
    push_gains: Floats
    """A push brings in this much more than a fold."""
    call_gains: Floats


def solve_push_fold(stack: float, ante: float = 0) -> PushFold:
    """`stack` is the shorter one, before the blinds and the ante, which each player pays."""
    from scipy.optimize import linprog

    chances, edges = matchups()
    small, big = min(SMALL_BLIND + ante, stack), min(1 + ante, stack)
    # A push gains `stolen` over a fold if it is never called, and each calling hand changes that by `called`.
    stolen, called = chances.sum(axis=1) * (small + big), chances * (stack * edges - big)
    # The small blind picks its pushes, and a bound for each of the rival's hands on what that hand's call costs it.
    hands = len(stolen)
    scale = hands**2
    solution = linprog(
        -np.concatenate([stolen * scale, np.ones(hands)]),
        A_ub=np.hstack([-called.T * scale, np.eye(hands)]),
        b_ub=np.zeros(hands),
        bounds=[(0, 1)] * hands + [(None, 0)] * hands,
    )
    assert solution.x is not None and solution.fun is not None, solution.message
    pushes, calls = solution.x[:hands].clip(0, 1), np.abs(solution.ineqlin.marginals).clip(0, 1)
    push_gains = (stolen + called @ calls) / chances.sum(axis=1)
    return PushFold(-solution.fun / scale - small, pushes, calls, push_gains, -(pushes @ called) / (pushes @ chances))


def share_of_deals(rates: Floats) -> float:
    """Return how often something is done, from how often it is done with each starting hand."""
    return float(rates[STARTING_HAND].mean())


@cache
def matchups() -> tuple[Floats, Floats]:
    """Return each two starting hands' chance to be dealt, and the first's chance to win less its chance to lose."""
    with (files(__package__) / WINS_FILE).open("rb") as file:
        wins = np.load(file)
    first, second = np.nonzero(HOLDINGS.mask[:, None] & HOLDINGS.mask == 0)
    deals = np.bincount(STARTING_HAND[first] * 169 + STARTING_HAND[second]).reshape(169, 169)
    return deals / deals.sum(), (wins - wins.T) / (deals * comb(48, 5))
