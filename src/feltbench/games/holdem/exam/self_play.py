"""Subgames come from real play: the house plays both seats from the flop, and their ranges are followed."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from feltbench.core import DECK, Chance
from feltbench.games.holdem.engine.holdings import (
    HOLDINGS,
    Floats,
    one_set,
    share_of,
    weight_by_starting_hand,
)
from feltbench.games.holdem.engine.observation import observe_hand
from feltbench.games.holdem.exam.openings import OPENINGS
from feltbench.games.holdem.exam.position import BIG_BLIND, Line, Terms, play
from feltbench.games.holdem.exam.selection import pick
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.house.strategy import move_chances
from feltbench.games.holdem.solver.ranges import read_range, write_range

LONGEST_RANGES = 480
"""The two ranges together have no more characters than this, which is about 400 tokens."""

_STACKS = (30, 40, 50, 60, 75, 100)
_LEAST_POT = 10 * BIG_BLIND
_FEWEST_STARTING_HANDS = 15
_RAREST_WAY_ON = 0.05
"""A hand is given up where the house goes on less often than this, since its ranges are then mostly noise."""

_opening_range = cache(read_range)


class Menu(NamedTuple):
    """A menu says which subgames are wanted."""

    cards: int
    """The board has four cards on the turn, and five on the river."""
    depths: tuple[float, float]
    """The stack is from so many pots to so many. Past four, random play's all-ins are most of what it gives up."""
    bets: Sequence[list[int]]
    """A subgame gets one of these lists of sizes, and one of the `raises`."""
    raises: Sequence[list[int]]


class Street(NamedTuple):
    line: Line
    terms: Terms
    """These have the first player in seat 0."""


def deal_street(chance: Chance, menu: Menu) -> Street:
    while True:
        if street := _play_to_street(chance, menu):
            return street


def _play_to_street(chance: Chance, menu: Menu) -> Street | None:
    opening = chance.choice(OPENINGS)
    board = tuple(chance.sample(DECK, menu.cards))
    line = Line(chance.choice(_STACKS) * BIG_BLIND, board=board, moves=opening.moves)
    possible = HOLDINGS.apart_from(one_set(board)).astype(np.float64)
    hand, ranges = line.hand(), [_opening_range(text) * possible for text in (opening.big_blind, opening.button)]
    shallowest, deepest = menu.depths
    while len(hand.board) < menu.cards:
        seat, bucket = hand.waiting[0], buckets(tuple(hand.board))
        moves, chances = move_chances(observe_hand(hand, seat, [0, 0], []))
        made = (chances * np.bincount(bucket, ranges[seat], chances.shape[1])).sum(axis=1)
        # Only moves that can lead to a wanted subgame are drawn, which saves playing out most hands for nothing.
        paid = [hand.paid[seat] - hand.bets[seat] + move.get("raise_amount", max(hand.bets)) for move in moves]
        made *= [
            move["action"] != "fold" and line.stack - each >= 2 * shallowest * each
            for move, each in zip(moves, paid, strict=True)
        ]
        if made.sum() < _RAREST_WAY_ON * ranges[seat].sum():
            return None
        place = pick(chance, made)
        ranges[seat] *= chances[place, bucket]
        line = line.then(moves[place])
        play(hand, moves[place], board)
    pot, stack = sum(hand.paid), hand.stacks[0]
    # Every size is a whole number of chips where the pot is a whole number of hundreds.
    if pot < _LEAST_POT or pot % 100 or stack > deepest * pot:
        return None
    for steps in (2, 1):
        rounded = [_rounded(weights, possible, steps) for weights in ranges]
        written = [write_range(weights.tolist()) for weights in rounded]
        if len("".join(written)) <= LONGEST_RANGES and min(map(np.count_nonzero, rounded)) >= _FEWEST_STARTING_HANDS:
            bets, raises = chance.choice(menu.bets), chance.choice(menu.raises)
            return Street(line, Terms(ranges=written, pot=pot, stack=stack, bets=bets, raises=raises))
    return None


def _rounded(weights: Floats, possible: Floats, steps: int) -> Floats:
    """Weigh each starting hand in so many steps from 0 to 1, where 1 is the weight of a typical hand held."""
    held = weight_by_starting_hand(weights)
    means = share_of(held, weight_by_starting_hand(possible))
    typical = (held * means).sum() / held.sum()
    rounded: Floats = np.rint(steps * np.minimum(means / typical, 1)) / steps
    return rounded
