"""Hand histories spell cards in letters, as in `AsTd`, and PHH has its own order for the forced bets."""

import re
from collections.abc import Sequence
from typing import TypeVar

from feltbench.core.cards import SUITS
from feltbench.core.errors import InputError, brief
from feltbench.games.holdem.engine.ranking import UNKNOWN

T = TypeVar("T")

_CARD = re.compile(r"(10|[2-9TJQKA?])([CDHS♣♦♥♠?])")
_SUIT_OF_LETTER = dict(zip("CDHS", SUITS, strict=True))
_LETTER_OF_SUIT = dict(zip(SUITS, "cdhs", strict=True))


def read_cards(text: str) -> list[str]:
    """Return the cards that a text names, in any letter case.

    >>> read_cards("Tc??")
    ['10♣', '??']
    """
    if _CARD.sub("", text.upper()):
        raise InputError(f"{brief(text)} is not a list of cards, such as AsTd")
    return [
        UNKNOWN if "?" in (rank, suit) else rank.replace("T", "10") + _SUIT_OF_LETTER.get(suit, suit)
        for rank, suit in _CARD.findall(text.upper())
    ]


def write_cards(cards: Sequence[str]) -> str:
    return "".join(
        card if card == UNKNOWN else card[:-1].replace("10", "T") + _LETTER_OF_SUIT[card[-1]] for card in cards
    )


def swap_heads_up(forced_bets: list[T]) -> list[T]:
    """With two players, PHH lists antes and blinds in reverse: the first entry is the second player's."""
    return forced_bets[::-1] if len(forced_bets) == 2 else forced_bets
