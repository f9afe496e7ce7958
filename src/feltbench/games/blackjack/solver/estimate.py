"""Rough values of every hand against every upcard, found as if each card went back into the shoe once it was drawn.

They take a small fraction of the time of one exact hand, so the exam uses them to choose which hands to solve.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from feltbench.games.blackjack.engine.hands import ACE, TEN
from feltbench.games.blackjack.solver.card_sets import Floats, Ints

# A hand's state is twice its points, and 1 more if it has an ace.
_BUST = 44
_STATES = np.arange(_BUST + 1)
_SOFT = (_STATES % 2 == 1) & (_STATES // 2 <= 11)
_TOTALS = _STATES // 2 + 10 * _SOFT
_VALUES = np.arange(ACE, TEN + 1)
_ONE_CARD = 2 * _VALUES + (_VALUES == ACE)
_PAYOFFS = np.where(_TOTALS[:, None] > 21, -1, np.where(_TOTALS > 21, 1, np.sign(_TOTALS[:, None] - _TOTALS)))
_MOST_HITS = 5


@cache
def _draws() -> Floats:
    """Return a table by value, state and next state, which holds 1 where drawing that value leads there."""
    after = (_STATES + 2 * _VALUES[:, None]) | (_VALUES[:, None] == ACE)
    draws: Floats = np.eye(_BUST + 1)[np.minimum(after, _BUST)]
    return draws


def _standing(odds: Floats, draw: Floats, hit_soft_17: bool) -> Floats:
    """Return the value of standing, by state and upcard, given that the dealer has no natural."""
    stops = (_TOTALS >= 17) & ~(hit_soft_17 & _SOFT & (_TOTALS == 17))
    finals = np.linalg.matrix_power(np.where(stops[:, None], np.eye(_BUST + 1), draw), 8)
    holes = np.tile(odds, (len(_VALUES), 1))
    holes[ACE - 1, TEN - 1] = holes[TEN - 1, ACE - 1] = 0
    two_cards = np.einsum("uh,hus->us", holes / holes.sum(axis=1, keepdims=True), _draws()[:, _ONE_CARD])
    stand: Floats = _PAYOFFS @ (two_cards @ finals).T
    return stand


def rough_values(shoe: Sequence[int], hands: Ints, hit_soft_17: bool, double_after_split: bool) -> dict[str, Floats]:
    """Return each action's values, by hand and upcard. Each row of `hands` has the values of one hand's cards."""
    odds = np.array(shoe) / sum(shoe)
    draw = np.tensordot(odds, _draws(), 1)
    best = stand = _standing(odds, draw, hit_soft_17)
    for _ in range(_MOST_HITS):
        best = np.maximum(stand, draw @ best)
    hit, double = draw @ best, 2 * draw @ stand
    split = 2 * draw[_ONE_CARD] @ (np.maximum(best, double) if double_after_split else best)
    split[ACE - 1] = double[_ONE_CARD[ACE - 1]]
    states = 2 * hands.sum(axis=1) + (hands == ACE).any(axis=1)
    values = {"hit": hit[states], "stand": stand[states], "double": double[states], "split": split[hands[:, 0] - 1]}
    fixed = {"surrender": -0.5, "insurance": (3 * odds[TEN - 1] - 1) / 2, "no_insurance": 0.0}
    return values | {action: np.full((len(hands), len(_VALUES)), value) for action, value in fixed.items()}
