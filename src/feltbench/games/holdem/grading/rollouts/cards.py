"""This module gives the buckets and the showdown of a deal, as `house.abstraction` and `engine.holdings` do.

Those modules rank all 1,326 holdings on one board. A rollout needs two holdings on each of thousands of boards, so here
the holdings that must have the same value are counted together. A card is its number in the deck, 13 to a suit.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from feltbench.core import compiled
from feltbench.games.holdem.engine.holdings import (
    FLUSH_DRAW,
    HOLE_CARDS,
    NO_DRAW,
    OPEN_ENDED,
    RANK_KEYS,
    STARTING_HAND,
    Floats,
    Ints,
    Values,
    flush_table,
    straight_outs,
    unsuited_table,
)
from feltbench.games.holdem.house.abstraction import STRENGTH_STEPS

_KEYS = np.array(RANK_KEYS)
_MOST_CLASSES = 26 * 27 // 2


class Ranking(NamedTuple):
    """These are the look-up tables of `engine.holdings`."""

    unsuited: tuple[Values, Values, Values]
    """These are for five, six and seven cards."""
    flushes: Values
    outs: Ints


@cache
def ranking() -> Ranking:
    return Ranking((unsuited_table(5), unsuited_table(6), unsuited_table(7)), flush_table(), straight_outs())


class _Board(NamedTuple):
    key: int
    ranks: int
    rank_counts: int
    """Each rank has four bits, and so has each suit in `suit_counts`."""
    suit_counts: int
    suit: int
    """This is the suit that can make a flush, or -1 if there is none."""
    suited_ranks: int


@compiled
def _read_board(cards: Ints, size: int) -> _Board:
    key = ranks = rank_counts = suit_counts = mask = 0
    flush_suit = -1
    for place in range(size):
        suit, rank = divmod(cards[place], 13)
        key += _KEYS[rank]
        ranks |= 1 << rank
        mask |= 1 << cards[place]
        rank_counts += 1 << 4 * rank
        suit_counts += 1 << 4 * suit
        if suit_counts >> 4 * suit & 15 == 3:
            flush_suit = suit
    suited_ranks = mask >> 13 * flush_suit & 8191 if flush_suit >= 0 else 0
    return _Board(key, ranks, rank_counts, suit_counts, flush_suit, suited_ranks)


@compiled
def _value(unsuited: Values, flushes: Values, board: _Board, holding: int) -> int:
    key, suited = board.key, board.suited_ranks
    for place in range(2):
        suit, rank = divmod(HOLE_CARDS[holding, place], 13)
        key += _KEYS[rank]
        suited |= (suit == board.suit) << rank
    return int(flushes[suited] or unsuited[key])


@compiled
def _rivals(unsuited: Values, flushes: Values, board: _Board, kinds: Ints, classes: NDArray[np.int32]) -> int:
    """Fill `classes` with the value and the size of each class of holdings, and return how many classes there are."""
    found = 0
    for rank in range(13):
        suited = int(board.suit >= 0 and not board.suited_ranks >> rank & 1)
        for count, bit in ((4 - (board.rank_counts >> 4 * rank & 15) - suited, 0), (suited, 1 << rank)):
            if count:
                kinds[found, 0], kinds[found, 1], kinds[found, 2] = count, _KEYS[rank], bit
                found += 1
    filled = 0
    for first in range(found):
        count, key, bits = kinds[first, 0], board.key + kinds[first, 1], board.suited_ranks | kinds[first, 2]
        for second in range(first + (count > 1)):
            classes[0, filled] = flushes[bits | kinds[second, 2]] or unsuited[key + kinds[second, 1]]
            classes[1, filled] = count * (count - 1) // 2 if second == first else count * kinds[second, 0]
            filled += 1
    return filled


@compiled
def _strength_step(value: int, classes: NDArray[np.int32], filled: int) -> int:
    halves = rivals = 0
    for place in range(filled):
        halves += classes[1, place] * ((classes[0, place] < value) + (classes[0, place] <= value))
        rivals += classes[1, place]
    strength, step = halves / (2 * rivals), 0
    for bound in STRENGTH_STEPS:
        step += bound < strength
    return step


@compiled
def _draw(outs: Ints, board: _Board, holding: int) -> int:
    ranks, suit_counts = board.ranks, board.suit_counts
    for place in range(2):
        suit, rank = divmod(HOLE_CARDS[holding, place], 13)
        ranks |= 1 << rank
        suit_counts += 1 << 4 * suit
    if (suit_counts + 0x4444) & ~(board.suit_counts + 0x4444) & 0x8888:
        return FLUSH_DRAW
    return int(max(NO_DRAW, min(outs[ranks] - outs[board.ranks], OPEN_ENDED)))


@compiled
def read_deals(tables: Ranking, holdings: Ints, boards: Ints, street: int) -> tuple[Ints, Ints]:
    """Return each deal's buckets by seat and street, from `street` on, and its showdown for seat 0 as 1, 0 or -1."""
    buckets, showdowns = np.zeros((len(boards), 2, 4), np.int64), np.zeros(len(boards), np.int64)
    kinds, classes = np.empty((26, 3), np.int64), np.empty((2, _MOST_CLASSES), np.int32)
    flushes, outs = tables.flushes, tables.outs
    for later in range(max(street, 1), 4):
        unsuited = tables.unsuited[later - 1]
        last, filled = _read_board(boards[0], 0), 0
        for deal in range(len(boards)):
            board = _read_board(boards[deal], later + 2)
            if board != last:
                last, filled = board, _rivals(unsuited, flushes, board, kinds, classes)
            lead = 0
            for seat in range(2):
                holding = holdings[deal, seat]
                value = _value(unsuited, flushes, board, holding)
                draw = _draw(outs, board, holding) if later < 3 else NO_DRAW
                buckets[deal, seat, later] = 4 * _strength_step(value, classes, filled) + draw
                buckets[deal, seat, 0] = STARTING_HAND[holding]
                lead += value * (1 - 2 * seat)
            showdowns[deal] = (lead > 0) - (lead < 0)
    return buckets, showdowns


@compiled
def showdown_edge(tables: Ranking, holding: int, weights: Floats, boards: Ints) -> float:
    """Return a holding's chance to win less its chance to lose against a range, over all of these boards."""
    unsuited, flushes = tables.unsuited[2], tables.flushes
    held = np.flatnonzero(weights)
    edge = met = 0.0
    for cards in boards:
        board, mask = _read_board(cards, 5), 0
        for card in cards:
            mask |= 1 << card
        own = _value(unsuited, flushes, board, holding)
        for rival in held:
            if not (mask >> HOLE_CARDS[rival, 0] | mask >> HOLE_CARDS[rival, 1]) & 1:
                value = _value(unsuited, flushes, board, int(rival))
                edge += weights[rival] * ((own > value) - (own < value))
                met += weights[rival]
    return edge / met
