"""A game's own figures for one player, as data. The report draws them."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


class Moment(NamedTuple):
    """A decision that a figure links to."""

    match_id: str
    step: int


@dataclass(frozen=True, slots=True)
class Cell:
    """One square of a `Grid`."""

    text: str
    loss: float
    """Sets the colour: 0 is no loss."""
    hint: str = ""
    moment: Moment | None = None


@dataclass(frozen=True, slots=True)
class Grid:
    """A chart of cells by row and column. A cell that is None was never met."""

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[Cell | None, ...], ...]
    note: str = ""


@dataclass(frozen=True, slots=True)
class Paths:
    """One line for each match, with a point for each x from 0."""

    title: str
    x_label: str
    y_label: str
    lines: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, slots=True)
class Listing:
    """A table of text. `moments`, if given, has one entry for each row."""

    title: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    moments: tuple[Moment | None, ...] = ()


Exhibit: TypeAlias = Grid | Paths | Listing
