"""A person is offered these choices, as numbered lines at the terminal and as buttons in the browser."""

from dataclasses import dataclass

from feltbench.core.display.picture import Face
from feltbench.core.moves import Move


@dataclass(frozen=True, slots=True)
class AskNumber:
    """The move needs a whole number in `field`."""

    field: str
    low: int
    high: int


@dataclass(frozen=True, slots=True)
class AskItems:
    """The move needs a list in `field`: some of the `items`, each a (value, label) pair and used once at most."""

    field: str
    items: tuple[tuple[str, str], ...]
    suggested: tuple[int, ...] = ()
    """These places in `items` make one legal selection."""
    amounts: tuple[int, ...] = ()
    """Each item counts for this much in `unit`. A person then sees a running total, which must reach `needed`."""
    unit: str = ""
    """The unit is written straight after a total, as in "M" or " cards"."""
    needed: int = 0
    exact: bool = False
    """The total may not pass `needed` either."""


@dataclass(frozen=True, slots=True)
class Spot:
    """A spot is a place to put a stake. A person at the terminal types its label and an amount."""

    label: str
    entry: Move
    group: str = ""
    colour: str = ""


@dataclass(frozen=True, slots=True)
class AskStakes:
    """The move needs a list in `field`: the `entry` of each chosen spot, with an `amount`.

    Each amount is at least `low`, and together they are at most `high`.
    """

    field: str
    spots: tuple[Spot, ...]
    low: int
    high: int
    most_spots: int | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """A choice is one thing to do. `move` is whole unless `ask` names a part that the person supplies."""

    label: str
    move: Move
    ask: AskNumber | AskItems | AskStakes | None = None
    group: str = ""
    """Long lists are sorted under this heading."""
    card: Face | None = None
    """The group of choices plays this card, which is drawn beside them with its hint."""
    brief: str = ""
    """This shorter label is used where the heading is in sight."""
