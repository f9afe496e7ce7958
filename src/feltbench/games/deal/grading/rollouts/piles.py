"""This module moves cards among hands, banks and the draw pile."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from feltbench.games.deal.grading.rollouts.table import CARD_COUNT, NONE, VALUE, Record, compiled


@compiled
def lowest(bits: int) -> int:
    """Return the place of the lowest bit that is set."""
    return trailing_zeros(bits)  # type: ignore[call-arg]


@compiled
def roll(table: Record, limit: int) -> int:
    """Return a whole number below `limit`, by SplitMix64."""
    word = np.uint64(table.dice) + np.uint64(0x9E3779B97F4A7C15)
    table.dice = np.int64(word)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(word >> np.uint64(33)) * limit >> 31)


@compiled
def to_hand(seat: Record, card: int) -> None:
    seat.hand[card] += 1
    seat.hand_size += 1
    seat.held |= 1 << card


@compiled
def from_hand(seat: Record, card: int) -> None:
    seat.hand[card] -= 1
    seat.hand_size -= 1
    if not seat.hand[card]:
        seat.held &= ~(1 << card)


@compiled
def to_bank(seat: Record, card: int, count: int) -> None:
    seat.bank[card] += count
    seat.cash += VALUE[card] * count


@compiled
def shuffle(table: Record, counts: Record) -> None:
    """Move cards into a new draw pile. `counts` has the number of each."""
    size = 0
    for card in range(CARD_COUNT):
        for _ in range(counts[card]):
            place = roll(table, size + 1)
            table.deck[size] = table.deck[place]
            table.deck[place] = card
            size += 1
        counts[card] = 0
    table.deck_size = table.deck_left = size
    for lane in range(table.lanes):
        table.cursors[lane] = lane * size // table.lanes


@compiled
def draw(table: Record, seat: Record, count: int, lane: int) -> None:
    """Each lane draws from its own part of the shuffled pile. With one lane, that is the top.

    Any unseen card is as likely as any other, so lanes change no odds. But with one for each seat's turns and one for
    its Pass Gos, two moves that are tried in the same world go on to meet the same cards, and differ by less luck.
    """
    lane %= table.lanes
    for _ in range(count):
        if not table.deck_left:
            shuffle(table, table.discards)
            if not table.deck_left:
                return
        place = table.cursors[lane]
        while table.deck[place] == NONE:
            place = place + 1 if place + 1 < table.deck_size else 0
        to_hand(seat, table.deck[place])
        table.deck[place] = NONE
        table.cursors[lane] = place
        table.deck_left -= 1
