"""A card of the 52-card deck is its rank and suit as people write them, such as `10♣` or `A♠`."""

from feltbench.core.display.picture import Face

SUITS = ("♣", "♦", "♥", "♠")
RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)


def card_face(card: str) -> Face:
    """Return the face with which a playing card is drawn."""
    return Face(text=card[:-1], suit=card[-1])
