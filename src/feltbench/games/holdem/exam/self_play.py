"""River subgames that real play reaches: the house plays both seats from the flop, and their ranges are followed."""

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
from feltbench.games.holdem.exam.position import BIG_BLIND, Line, RiverTerms, play
from feltbench.games.holdem.exam.selection import pick
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.house.strategy import move_chances
from feltbench.games.holdem.solver.ranges import read_range, write_range

LONGEST_RANGES = 480
"""In characters, for the two together. That is about 400 tokens."""

_STACKS = (30, 40, 50, 60, 75, 100)
_LEAST_POT = 10 * BIG_BLIND
_DEPTHS = (0.5, 4)
"""The stack over the pot. Deeper than this, random play's all-ins are most of what it gives up."""
_BETS = ([50, 100], [33, 75], [33, 100], [75], [50, 150], [33, 75, 150])
_RAISES: tuple[list[int], ...] = ([], [50], [100])
_FEWEST_STARTING_HANDS = 15


class River(NamedTuple):
    line: Line
    terms: RiverTerms
    """With the first player in seat 0."""


def deal_river(chance: Chance) -> River:
    while True:
        if river := _play_to_river(chance):
            return river


def _play_to_river(chance: Chance) -> River | None:
    opening = chance.choice(OPENINGS)
    line = Line(chance.choice(_STACKS) * BIG_BLIND, board=tuple(chance.sample(DECK, 5)), moves=opening.moves)
    possible = HOLDINGS.apart_from(one_set(line.board)).astype(np.float64)
    hand, ranges = line.hand(), [read_range(text) * possible for text in (opening.big_blind, opening.button)]
    while hand.waiting and len(hand.board) < 5:
        seat = hand.waiting[0]
        moves, chances = move_chances(observe_hand(hand, seat, [0, 0], []))
        chances = chances[:, buckets(tuple(hand.board))]
        made = pick(chance, (chances * ranges[seat]).sum(axis=1))
        ranges[seat] *= chances[made]
        line = line.then(moves[made])
        play(hand, moves[made], line.board)
    pot, stack = sum(hand.paid), hand.stacks[0]
    # Every size is a whole number of chips where the pot is a whole number of hundreds.
    if not hand.waiting or pot < _LEAST_POT or pot % 100 or not _DEPTHS[0] <= stack / pot <= _DEPTHS[1]:
        return None
    for steps in (2, 1):
        rounded = [_rounded(weights, possible, steps) for weights in ranges]
        written = [write_range(weights.tolist()) for weights in rounded]
        if len("".join(written)) <= LONGEST_RANGES and min(map(np.count_nonzero, rounded)) >= _FEWEST_STARTING_HANDS:
            bets, raises = chance.choice(_BETS), chance.choice(_RAISES)
            return River(line, RiverTerms(ranges=written, pot=pot, stack=stack, bets=bets, raises=raises))
    return None


def _rounded(weights: Floats, possible: Floats, steps: int) -> Floats:
    """A weight for each starting hand, in so many steps from 0 to 1, where 1 is the weight of a typical hand held."""
    held = weight_by_starting_hand(weights)
    means = share_of(held, weight_by_starting_hand(possible))
    typical = (held * means).sum() / held.sum()
    rounded: Floats = np.rint(steps * np.minimum(means / typical, 1)) / steps
    return rounded
