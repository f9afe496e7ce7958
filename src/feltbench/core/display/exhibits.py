"""A game describes its own figures with these records, and the report draws them."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


class Moment(NamedTuple):
    """A figure links to a decision by its moment."""

    match_id: str
    step: int


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell is one square of a `Grid`."""

    text: str
    loss: float
    """This sets the colour, and 0 is no loss."""
    hint: str = ""
    moment: Moment | None = None


@dataclass(frozen=True, slots=True)
class Grid:
    """A grid is a chart of cells by row and column. A cell that is None was never met."""

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[Cell | None, ...], ...]
    note: str = ""


@dataclass(frozen=True, slots=True)
class Paths:
    """This chart has one line for each match, with a point for each x from 0."""

    title: str
    x_label: str
    y_label: str
    lines: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, slots=True)
class Listing:
    """A listing is a table of text. `moments`, if given, has one entry for each row."""

    title: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    moments: tuple[Moment | None, ...] = ()


@dataclass(frozen=True, slots=True)
class MixCell:
    """This is one square of a `MixGrid`, such as one class of hands in a range."""

    text: str
    weight: float = 0.0
    """This says how much of it is in play, from 0 to 1."""
    shares: tuple[float, ...] = ()
    """These say how often it makes each of the grid's `moves`."""
    marked: bool = False
    """The marked cell is the one that the player holds."""


@dataclass(frozen=True, slots=True)
class MixGrid:
    """Each cell of this grid is filled to its weight and split by its moves. List any `moves` meekest first."""

    title: str
    cells: tuple[tuple[MixCell, ...], ...]
    moves: tuple[str, ...] = ()
    note: str = ""


Exhibit: TypeAlias = Grid | MixGrid | Paths | Listing
