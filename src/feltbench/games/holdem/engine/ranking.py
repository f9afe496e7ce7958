"""This module says which poker hand is better. A set of cards is a bit mask, with 13 bits for each suit."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import comb

from feltbench.core import DECK

UNKNOWN = "??"
"""This stands for a card that an imported hand does not name."""

CARD_NUMBER = {card: number for number, card in enumerate(DECK)}
ONE_SUIT = (1 << 13) - 1

CATEGORIES = (
    "high card",
    "a pair",
    "two pair",
    "three of a kind",
    "a straight",
    "a flush",
    "a full house",
    "four of a kind",
    "a straight flush",
)
_HIGH_CARD, _PAIR, _TWO_PAIR, _TRIPS, _STRAIGHT, _FLUSH, _FULL_HOUSE, _QUADS, _STRAIGHT_FLUSH = range(9)
_CATEGORY_SIZE = 4096


def card_mask(cards: Iterable[str]) -> int:
    return sum(1 << CARD_NUMBER[card] for card in cards)


def hand_value(cards: Iterable[str]) -> int:
    """Return the value of the best five of five to seven cards. Higher is better, and it fits in 16 bits.

    >>> category(hand_value(["A♣", "2♦", "3♥", "4♠", "5♣", "9♦", "J♥"]))
    'a straight'
    """
    mask = card_mask(cards)
    a, b, c, d = suits = [mask >> shift & ONE_SUIT for shift in (0, 13, 26, 39)]
    # Seven cards that hold a flush cannot also hold a full house or four of a kind.
    if flush := max(map(flush_value, suits)):
        return flush
    twice = a & b | c & d | (a | b) & (c | d)
    return unsuited_value(a | b | c | d, twice, a & b & (c | d) | c & d & (a | b), a & b & c & d)


def category(value: int) -> str:
    return CATEGORIES[value // _CATEGORY_SIZE]


def flush_value(suit: int) -> int:
    """Return the value of the ranks held in one suit, or 0 if they are too few."""
    if suit.bit_count() < 5:
        return 0
    top = straight_top(suit)
    return _value(_STRAIGHT_FLUSH, top) if top else _value(_FLUSH, _highest(suit, 5))


def unsuited_value(once: int, twice: int, thrice: int, four_times: int) -> int:
    """Return the value of a hand with no flush, from the ranks that it holds at least so many times."""
    if four_times:
        return _value(_QUADS, four_times, _highest(once ^ four_times, 1))
    if thrice and twice.bit_count() > 1:
        trips = _highest(thrice, 1)
        return _value(_FULL_HOUSE, trips, _highest(twice ^ trips, 1))
    if top := straight_top(once):
        return _value(_STRAIGHT, top)
    if thrice:
        return _value(_TRIPS, thrice, _highest(once ^ thrice, 2))
    if twice.bit_count() > 1:
        pairs = _highest(twice, 2)
        return _value(_TWO_PAIR, pairs, _highest(once ^ pairs, 1))
    if twice:
        return _value(_PAIR, twice, _highest(once ^ twice, 3))
    return _value(_HIGH_CARD, _highest(once, 5))


def straight_top(ranks: int) -> int:
    """Return the bit of the top card of the best straight, or 0. The ace also counts as low."""
    line = ranks << 1 | ranks >> 12
    starts = line & line >> 1 & line >> 2 & line >> 3 & line >> 4
    return 4 << starts.bit_length() if starts else 0


def _highest(ranks: int, count: int) -> int:
    while ranks.bit_count() > count:
        ranks &= ranks - 1
    return ranks


def _value(kind: int, ranks: int, kickers: int = 0) -> int:
    place = _places()
    return kind * _CATEGORY_SIZE + place[ranks] * comb(13, kickers.bit_count()) + place[kickers]


@cache
def _places() -> list[int]:
    """Return each set of ranks' place, from the lowest, among the sets of its size."""
    seen: Counter[int] = Counter()
    places = []
    for ranks in range(ONE_SUIT + 1):
        places.append(seen[ranks.bit_count()])
        seen[ranks.bit_count()] += 1
    return places
