"""What a person is offered, as numbered lines at the terminal and as buttons in the browser."""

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
    """Positions in `items` of one selection that is legal."""
    amounts: tuple[int, ...] = ()
    """What each item counts for, in `unit`. Given these, a person sees a running total, which must reach `needed`."""
    unit: str = ""
    """Written straight after a total, as in "M" or " cards"."""
    needed: int = 0
    exact: bool = False
    """The total may not pass `needed` either."""


@dataclass(frozen=True, slots=True)
class Spot:
    """A place to put a stake. A person at the terminal types its label and an amount."""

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
    """One thing to do. `move` is whole unless `ask` names a part that the person supplies."""

    label: str
    move: Move
    ask: AskNumber | AskItems | AskStakes | None = None
    group: str = ""
    """A heading that long lists are sorted under."""
    card: Face | None = None
    """The card that its group of choices plays. It is drawn beside them, with its hint."""
    brief: str = ""
    """A shorter label, for where the heading is in sight."""
