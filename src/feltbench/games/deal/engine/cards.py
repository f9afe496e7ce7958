"""These are the 106 cards. Copies of a card share one name, so a name says nothing of where its card has been."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

ANY_WILD = "wild_any"
ANY_RENT = "rent_any"
UNSEEN = "unseen"
"""This stands in for a card that lies face down."""


class Colour(NamedTuple):
    value: int
    rents: tuple[int, ...]
    """These are the rents for a set of one card, two cards and so on. The last is for a full set."""


class Card(NamedTuple):
    kind: Literal["money", "property", "rent", "action"]
    value: int
    copies: int
    colours: tuple[str, ...] = ()


COLOURS = {
    "brown": Colour(1, (1, 2)),
    "light_blue": Colour(1, (1, 2, 3)),
    "pink": Colour(2, (1, 2, 4)),
    "orange": Colour(2, (1, 3, 5)),
    "red": Colour(3, (2, 3, 6)),
    "yellow": Colour(3, (2, 4, 6)),
    "green": Colour(4, (2, 4, 7)),
    "dark_blue": Colour(4, (3, 8)),
    "railroad": Colour(2, (1, 2, 3, 4)),
    "utility": Colour(2, (1, 2)),
}
SET_SIZE = {name: len(colour.rents) for name, colour in COLOURS.items()}
BUILDING_RENT = {"house": 3, "hotel": 4}
NO_BUILDINGS = ("railroad", "utility")
FIXED_DEBTS = {"birthday": 2, "debt_collector": 5}


def _two_colour(prefix: str, first: str, second: str, value: int, copies: int) -> dict[str, Card]:
    card = Card("rent" if prefix == "rent" else "property", value, copies, (first, second))
    return {f"{prefix}_{first}_{second}": card}


CARDS: dict[str, Card] = {
    **{f"{value}M": Card("money", value, copies) for value, copies in {1: 6, 2: 5, 3: 3, 4: 3, 5: 2, 10: 1}.items()},
    **{name: Card("property", colour.value, SET_SIZE[name], (name,)) for name, colour in COLOURS.items()},
    **_two_colour("wild", "pink", "orange", value=2, copies=2),
    **_two_colour("wild", "red", "yellow", value=3, copies=2),
    **_two_colour("wild", "light_blue", "brown", value=1, copies=1),
    **_two_colour("wild", "light_blue", "railroad", value=4, copies=1),
    **_two_colour("wild", "green", "railroad", value=4, copies=1),
    **_two_colour("wild", "dark_blue", "green", value=4, copies=1),
    **_two_colour("wild", "utility", "railroad", value=2, copies=1),
    ANY_WILD: Card("property", value=0, copies=2, colours=tuple(COLOURS)),
    **_two_colour("rent", "brown", "light_blue", value=1, copies=2),
    **_two_colour("rent", "pink", "orange", value=1, copies=2),
    **_two_colour("rent", "red", "yellow", value=1, copies=2),
    **_two_colour("rent", "green", "dark_blue", value=1, copies=2),
    **_two_colour("rent", "railroad", "utility", value=1, copies=2),
    ANY_RENT: Card("rent", value=3, copies=3, colours=tuple(COLOURS)),
    "pass_go": Card("action", value=1, copies=10),
    "double_rent": Card("action", value=1, copies=2),
    "birthday": Card("action", value=2, copies=3),
    "debt_collector": Card("action", value=3, copies=3),
    "sly_deal": Card("action", value=3, copies=3),
    "forced_deal": Card("action", value=3, copies=3),
    "house": Card("action", value=3, copies=3),
    "hotel": Card("action", value=4, copies=2),
    "just_say_no": Card("action", value=4, copies=3),
    "deal_breaker": Card("action", value=5, copies=2),
}
DECK = tuple(name for name, card in CARDS.items() for _ in range(card.copies))
VALUE = {name: card.value for name, card in CARDS.items()}
PROPERTIES = frozenset(name for name, card in CARDS.items() if card.kind == "property")
RENTS = frozenset(name for name, card in CARDS.items() if card.kind == "rent")

_RANK = {name: rank for rank, name in enumerate([*CARDS, UNSEEN])}


def cash(cards: Iterable[str]) -> int:
    return sum(map(VALUE.__getitem__, cards))


def in_order(cards: Iterable[str]) -> list[str]:
    """Sort cards into money, properties, rents, then actions."""
    return sorted(cards, key=_RANK.__getitem__)


def counted(cards: Iterable[str]) -> dict[str, int]:
    return dict(Counter(in_order(cards)))


def less(cards: tuple[str, ...], card: str) -> tuple[str, ...]:
    """Return the cards without one copy of `card`."""
    at = cards.index(card)
    return cards[:at] + cards[at + 1 :]
