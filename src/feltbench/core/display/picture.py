"""A game's table as data. The replay and the live table draw any game from these."""

from typing import NamedTuple


class Face(NamedTuple):
    """One card, chip or pocket."""

    text: str = ""
    suit: str = ""
    """Set for a playing card: ♣ ♦ ♥ or ♠."""
    note: str = ""
    """Small print, such as a card's cash value."""
    colours: tuple[str, ...] = ()
    """Bands of colour, each `#rrggbb`. The text must say the same, for readers who cannot tell them apart."""
    round: bool = False
    """Drawn as a disc filled with its first colour, not as a card."""
    face_down: bool = False
    hint: str = ""
    """A sentence on what it does."""


FACE_DOWN = Face(face_down=True)


class Pile(NamedTuple):
    """Cards that lie together."""

    faces: tuple[Face, ...]
    label: str = ""
    in_play: bool = False
    """Whether the next move is for this hand, where a seat has several."""


class Area(NamedTuple):
    """A part of the table. A seat's area is headed by its player's name; one with no seat lies in the middle."""

    piles: tuple[Pile, ...] = ()
    title: str = ""
    note: str = ""
    seat: int | None = None
    dimmed: bool = False


class Picture(NamedTuple):
    """The whole table at one moment."""

    areas: tuple[Area, ...]
    caption: str = ""
