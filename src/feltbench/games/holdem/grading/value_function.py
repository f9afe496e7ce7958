"""AIVAT's value function: what a position is worth to the house's rival, as a weighted sum of features.

The first feature is the value of a showdown with no more betting. The others foresee the betting to come. Their weights
are fitted by scripts/fit_holdem_value_function.py; they change how much luck cancels, and never a score's mean.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from feltbench.games.holdem.engine.holdings import Floats, strengths

WEIGHTS_FILE = "value_weights.json"

_STAKES = 6
_MOMENTS = 3
_HOLE_POWERS = np.array([1, 4, 30])
SHOWDOWN = 0
_FIRST_BY_STREET = 1 + len(_HOLE_POWERS)
_PER_STREET = _STAKES * _MOMENTS
FEATURES = _FIRST_BY_STREET + 4 * _PER_STREET


class Outlook(NamedTuple):
    """The chips in a position, for one player."""

    board_cards: int
    matched: int
    bet: int
    """By the house, and not yet answered."""
    behind: int
    round_closed: bool


def features(outlook: Outlook, edges: Floats, shares: Floats) -> Floats:
    """The features of several positions, added up in these shares. An edge is the chance to win less that to lose."""
    board_cards, matched, bet, behind, round_closed = outlook
    street = max(board_cards - 2, 0)
    rounds_left = 4 - street - round_closed
    # What a pot-sized bet would add in the next round of betting, and in all that are left.
    soon = min(behind, 2 * (matched + bet)) * (rounds_left > 0)
    in_all = min(behind, (matched + bet) * 3**rounds_left) * (rounds_left > 1)
    stakes = (bet, matched, soon, in_all, 0, 0) if bet else (0, 0, 0, 0, soon, in_all)
    moments = np.array([shares.sum(), shares @ edges, shares @ (edges * edges)])
    total = np.zeros(FEATURES)
    total[SHOWDOWN] = matched * moments[1]
    start = _FIRST_BY_STREET + street * _PER_STREET
    total[start : start + _PER_STREET] = np.multiply.outer(stakes, moments).ravel()
    return total


def hole_card_features(holding: int, big_blind: int) -> Floats:
    """Those of one holding, less the mean of all."""
    total = np.zeros(FEATURES)
    total[SHOWDOWN + 1 : _FIRST_BY_STREET] = big_blind * _centred_strengths()[holding]
    return total


@cache
def _centred_strengths() -> Floats:
    powers = strengths(())[:, None] ** _HOLE_POWERS
    centred: Floats = powers - powers.mean(axis=0)
    return centred


@cache
def weights() -> Floats:
    return np.array(json.loads((files(__package__) / WEIGHTS_FILE).read_text(encoding="utf-8")))
