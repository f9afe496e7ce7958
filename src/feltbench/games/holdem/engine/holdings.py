"""These arrays cover all 1,326 pairs of hole cards at once, with their values, strengths and draws on a board."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from feltbench.core import DECK
from feltbench.games.holdem.engine.ranking import CARD_NUMBER, ONE_SUIT, flush_value, straight_top, unsuited_value

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Values: TypeAlias = NDArray[np.uint16]
Flags: TypeAlias = NDArray[np.bool_]

NO_DRAW, GUTSHOT, OPEN_ENDED, FLUSH_DRAW = range(4)

# Hands of one size with different ranks have different sums of these, so that the sum can index a table.
RANK_KEYS = (0, 1, 5, 22, 98, 453, 2031, 8698, 22854, 83661, 262349, 636345, 1479181)
RANK_BITS = (1 << 32) - 1
# Above those bits, four bits count each suit. Adding 3 to a count of five or more sets its top bit.
THREE_EACH, TOP_BITS = 0x3333 << 32, 0x8888 << 32
_SUIT_SHIFTS = np.arange(4)[:, None] * 13


class Cards(NamedTuple):
    """Each element of the arrays is a set of cards. Values mean nothing where joined sets overlap."""

    mask: Ints
    key: Ints

    def join(self, other: "Cards") -> "Cards":
        return Cards(self.mask | other.mask, self.key + other.key)

    def pick(self, which: Ints) -> "Cards":
        return Cards(self.mask[which], self.key[which])

    def apart_from(self, other: "Cards") -> Flags:
        return ~(self.mask & other.mask).astype(bool)

    def values(self, size: int = 7) -> Values:
        """Return the `hand_value` of each set. All must have this size."""
        values: Values = unsuited_table(size).take(self.key & RANK_BITS, mode="clip")
        flushes = np.flatnonzero((self.key + THREE_EACH) & TOP_BITS != 0)
        if flushes.size:
            values.put(flushes, flush_table()[self.mask.take(flushes) >> _SUIT_SHIFTS & ONE_SUIT].max(axis=0))
        return values


_CARD_KEYS = [key + (1 << 32 + 4 * suit) for suit in range(4) for key in RANK_KEYS]
SINGLES = Cards(1 << np.arange(52), np.array(_CARD_KEYS))
_SECOND, _FIRST = np.tril_indices(52, -1)
HOLDINGS = SINGLES.pick(_FIRST).join(SINGLES.pick(_SECOND))
HIGH_RANK, LOW_RANK = np.maximum(_FIRST % 13, _SECOND % 13), np.minimum(_FIRST % 13, _SECOND % 13)
SUITED = _FIRST // 13 == _SECOND // 13
HOLE_CARDS: Ints = np.stack([_FIRST, _SECOND], axis=1)
STARTING_HAND: Ints = np.where(SUITED, HIGH_RANK * 13 + LOW_RANK, LOW_RANK * 13 + HIGH_RANK)
"""This says which of the 169 starting hands each holding is. From last to first, they fill the usual 13 × 13 grid."""


def one_set(cards: Iterable[str]) -> Cards:
    numbers = [CARD_NUMBER[card] for card in cards]
    mask, key = sum(1 << number for number in numbers), sum(_CARD_KEYS[number] for number in numbers)
    return Cards(np.array([mask]), np.array([key]))


def holding_number(cards: Sequence[str]) -> int:
    """Return the place of two cards in `HOLDINGS`."""
    first, second = sorted(CARD_NUMBER[card] for card in cards)
    return second * (second - 1) // 2 + first


def holding_cards(number: int) -> list[str]:
    """Return the two cards at this place in `HOLDINGS`, the higher first."""
    return [DECK[card] for card in sorted(HOLE_CARDS[number], key=lambda card: -(card % 13))]


def weight_by_card(weights: Floats) -> Floats:
    """Return, for each card, the total weight of the holdings that have it."""
    return np.add(np.bincount(_FIRST, weights, 52), np.bincount(_SECOND, weights, 52), dtype=np.float64)


def weight_apart(weights: Floats) -> Floats:
    """Return, for each holding, the total weight of those that share no card with it."""
    by_card = weight_by_card(weights)
    apart: Floats = weights.sum() - by_card[_FIRST] - by_card[_SECOND] + weights
    return apart


def share_of(part: Floats, whole: Floats) -> Floats:
    """Return one over the other, and 0 where the whole is nothing."""
    share: Floats = np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)
    return share


def weight_by_starting_hand(weights: Floats) -> Floats:
    return np.bincount(STARTING_HAND, weights, 169).astype(np.float64)


@lru_cache(maxsize=256)
def strengths(board: tuple[str, ...]) -> Floats:
    """Return the share of possible holdings that each one beats as the cards lie, with a tie as half."""
    if not board:
        points = _chen_points()
        return _shares_beaten(points, points)
    shared = one_set(board)
    values = HOLDINGS.join(shared).values(len(board) + 2)
    return _shares_beaten(values, values[HOLDINGS.apart_from(shared)])


@lru_cache(maxsize=256)
def draws(board: tuple[str, ...]) -> Ints:
    """Return each holding's best draw on a flop or turn, beyond what the board gives everyone."""
    if len(board) not in (3, 4):
        return np.full(len(SUITED), NO_DRAW)
    shared = one_set(board)
    ranks = sum({1 << CARD_NUMBER[card] % 13 for card in board})
    outs = straight_outs()[ranks | 1 << HIGH_RANK | 1 << LOW_RANK] - straight_outs()[ranks]
    # Counts of four or more reach the top bit when 4 is added.
    four_suited = (HOLDINGS.key + shared.key + (0x4444 << 32)) & ~(shared.key + (0x4444 << 32)) & TOP_BITS
    return np.where(four_suited, FLUSH_DRAW, outs.clip(NO_DRAW, OPEN_ENDED))


def _shares_beaten(values: Floats | Values, rivals: Floats | Values) -> Floats:
    ordered = np.sort(rivals)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * len(ordered))


def _chen_points() -> Floats:
    """Return Bill Chen's rule of thumb for starting hands, unrounded, with ties broken by the lower card."""
    high = np.array([1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10])[HIGH_RANK]
    gap = HIGH_RANK - LOW_RANK - 1
    unpaired = high + 2 * SUITED - np.array([0, 1, 2, 4, 5])[gap.clip(0, 4)] + ((gap <= 1) & (HIGH_RANK < 10))
    points: Floats = np.where(gap < 0, np.maximum(2 * high, 5), unpaired) + LOW_RANK / 100
    return points


@cache
def unsuited_table(size: int) -> Values:
    table = np.zeros(size * RANK_KEYS[-1], np.uint16)
    for ranks in combinations_with_replacement(range(13), size):
        once = twice = thrice = four_times = five_times = key = 0
        for rank in ranks:
            bit = 1 << rank
            five_times |= four_times & bit
            four_times |= thrice & bit
            thrice |= twice & bit
            twice |= once & bit
            once |= bit
            key += RANK_KEYS[rank]
        if not five_times:
            table[key] = unsuited_value(once, twice, thrice, four_times)
    return table


@cache
def flush_table() -> Values:
    return np.array([flush_value(suit) for suit in range(ONE_SUIT + 1)], np.uint16)


@cache
def straight_outs() -> Ints:
    """Return how many ranks would turn each set of ranks into a straight."""
    ranks = np.arange(ONE_SUIT + 1)
    straight = np.array([straight_top(held) > 0 for held in range(ONE_SUIT + 1)])
    return np.where(straight, 0, straight[ranks | 1 << np.arange(13)[:, None]].sum(axis=0))
