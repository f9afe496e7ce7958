"""This module finds known hands' shares of a pot, over the ways that the board may end. Sets of cards are bit masks."""

import numpy as np

from feltbench.core import announce_compiling, compiled
from feltbench.games.holdem.engine.holdings import RANK_BITS, SINGLES, THREE_EACH, TOP_BITS, Floats, Ints, Values
from feltbench.games.holdem.engine.ranking import ONE_SUIT

_KEYS = SINGLES.key


@compiled
def _key_and_size(mask: int) -> tuple[int, int]:
    key = size = 0
    for card in range(52):
        if mask >> card & 1:
            key, size = key + _KEYS[card], size + 1
    return key, size


@compiled
def runout_values(unsuited: Values, flushes: Values, holes: Ints, board: int, dice: Floats) -> Values:
    """Return the value of each hole on each runout. A hole that is not known in full gets no values.

    With one card or none to come, every runout is taken. Otherwise each column of `dice` draws one with replacement,
    and it is dropped if it holds a card twice.
    """
    seen = board
    for hole in holes:
        seen |= hole
    deck, left = np.empty(52, np.int64), 0
    for card in range(52):
        deck[left] = card
        left += not seen >> card & 1
    board_key, due = _key_and_size(board)[0], 5 - _key_and_size(board)[1]
    tries = dice.shape[1] if due > 1 else left if due else 1
    masks, keys, found = np.empty(tries, np.int64), np.empty(tries, np.int64), 0
    for runout in range(tries):
        mask, key, twice = board, board_key, 0
        for place in range(due):
            card = deck[int(dice[place, runout] * left) if due > 1 else runout]
            mask, key, twice = mask | 1 << card, key + _KEYS[card], twice | mask >> card & 1
        masks[found], keys[found] = mask, key
        found += not twice
    values = np.zeros((len(holes), found), np.uint16)
    for row, hole in enumerate(holes):
        hole_key, size = _key_and_size(hole)
        for runout in range(found if size == 2 else 0):
            key = keys[runout] + hole_key
            if (key + THREE_EACH) & TOP_BITS:
                for suit in range(4):
                    values[row, runout] |= flushes[(masks[runout] | hole) >> 13 * suit & ONE_SUIT]
            else:
                values[row, runout] = unsuited[key & RANK_BITS]
    return values


@compiled
def add_pot_shares(values: Values, rows: Ints, shares: Floats) -> None:
    """Add to `shares` the mean share of a pot that goes to each of these rows of `values`."""
    for runout in range(values.shape[1]):
        best = winners = 0
        for row in rows:
            best = max(best, values[row, runout])
        for row in rows:
            winners += values[row, runout] == best
        part = 1 / (winners * values.shape[1])
        for place, row in enumerate(rows):
            shares[place] += part * (values[row, runout] == best)


announce_compiling(runout_values, "Hold'em's measure of luck")
