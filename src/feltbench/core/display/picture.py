"""These records describe a game's table, so that the replay and the live table can draw any game."""

from typing import NamedTuple


class Face(NamedTuple):
    """A face is one card, chip or pocket."""

    text: str = ""
    suit: str = ""
    """A playing card has one of ♣ ♦ ♥ ♠ here."""
    note: str = ""
    """This is small print, such as a card's cash value."""
    colours: tuple[str, ...] = ()
    """Each band of colour is `#rrggbb`. The text must say the same, for readers who cannot tell them apart."""
    round: bool = False
    """A round face is drawn as a disc filled with its first colour, not as a card."""
    face_down: bool = False
    hint: str = ""
    """This sentence says what it does."""


FACE_DOWN = Face(face_down=True)


class Pile(NamedTuple):
    """A pile is cards that lie together."""

    faces: tuple[Face, ...]
    label: str = ""
    in_play: bool = False
    """This marks the hand that the next move is for, where a seat has several."""


class Area(NamedTuple):
    """An area is a part of the table. A seat's is headed by its player's name, and any other lies in the middle."""

    piles: tuple[Pile, ...] = ()
    title: str = ""
    note: str = ""
    seat: int | None = None
    dimmed: bool = False


class Picture(NamedTuple):
    """A picture is the whole table at one moment."""

    areas: tuple[Area, ...]
    caption: str = ""
