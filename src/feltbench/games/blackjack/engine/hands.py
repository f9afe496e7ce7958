"""This module says what cards are worth, and what a hand may do."""

from collections.abc import Iterable, Sequence

from feltbench.core import DECK
from feltbench.games.blackjack.options import BlackjackOptions

ACE = 1
TEN = 10
MOST_HANDS = 4
"""A player may split up to three times."""

_COURT = {"A": ACE, "J": TEN, "Q": TEN, "K": TEN}
POINTS = {card: _COURT.get(card[:-1]) or int(card[:-1]) for card in DECK}
"""Each card has this value, with an ace as 1."""
VALUE_NAMES = ("A", *map(str, range(2, TEN + 1)))
"""The names are in the order of a shoe's counts."""


def points(cards: Iterable[str]) -> list[int]:
    return [POINTS[card] for card in cards]


def count(values: Sequence[int]) -> tuple[int, bool]:
    """Return the best total, and whether it is soft, which means that an ace counts as 11.

    >>> count([1, 6]), count([1, 6, 10])
    ((17, True), (17, False))
    """
    hard = sum(values)
    return (hard + 10, True) if hard <= 11 and ACE in values else (hard, False)


def total(cards: Iterable[str]) -> int:
    return count(points(cards))[0]


def is_natural(cards: Sequence[str]) -> bool:
    """Say whether the cards make 21 in two. That is a natural only for a hand that was not split."""
    return len(cards) == 2 and total(cards) == 21


def is_pair(cards: Sequence[str]) -> bool:
    return len(cards) == 2 and POINTS[cards[0]] == POINTS[cards[1]]


def is_peeked(upcard: str) -> bool:
    """Say whether the dealer checks for a natural under this card."""
    return POINTS[upcard] in (ACE, TEN)


def describe(cards: Sequence[str], split: bool = False) -> str:
    """
    >>> describe(["A♠", "6♦"]), describe(["K♠", "6♦", "9♣"]), describe(["A♠", "Q♦"])
    ('soft 17', '25, bust', 'blackjack')
    """
    best, soft = count(points(cards))
    if best >= 21:
        return f"{best}, bust" if best > 21 else "blackjack" if len(cards) == 2 and not split else "21"
    return f"{'soft' if soft else 'hard'} {best}"


def dealer_hits(values: Sequence[int], hit_soft_17: bool) -> bool:
    best, soft = count(values)
    return best < 17 or (best == 17 and soft and hit_soft_17)


def allowed_actions(options: BlackjackOptions, cards: Sequence[str], hands: int, funded: bool) -> tuple[str, ...]:
    """Return what a hand may do, as one of so many hands. `funded` says that the balance covers another bet."""
    actions = ["hit", "stand"]
    if len(cards) == 2:
        if funded and (hands == 1 or options.double_after_split):
            actions.append("double")
        if funded and is_pair(cards) and hands < MOST_HANDS:
            actions.append("split")
        if options.surrender and hands == 1:
            actions.append("surrender")
    return tuple(actions)
