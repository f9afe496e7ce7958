"""A table of text is what the terminal prints and the report draws. Both find its columns by key."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from feltbench.analysis.formatting import NOT_APPLICABLE

T = TypeVar("T")


class Cell(NamedTuple):
    """A cell holds a figure, and in `small` any interval or count that goes under it."""

    text: str
    small: str = ""
    tone: str = ""
    """The tone is `ahead`, `behind`, `flagged` or `faint`, if there is one."""


class Heading(NamedTuple):
    """The `key` of a column stays the same when its `text` is reworded."""

    key: str
    text: str
    in_words: bool = False
    """The column holds words rather than figures, so it is set flush left."""


class Line(NamedTuple):
    """A line has a name, and a cell under the key of each heading."""

    name: str
    cells: Mapping[str, Cell]


class TextTable(NamedTuple):
    """The `note` goes above the table and the `legend` below it. The `corner` heads the names of its lines."""

    title: str
    headings: Sequence[Heading]
    lines: Sequence[Line]
    corner: str = "Player"
    note: str = ""
    legend: tuple[str, ...] = ()


Columns: TypeAlias = dict[Heading, Callable[[T], Cell | str]]


def _cell(value: Cell | str) -> Cell:
    return value if isinstance(value, Cell) else Cell(value, tone="faint" if value in ("0", NOT_APPLICABLE) else "")


def tabulate(
    title: str,
    items: Iterable[tuple[str, T]],
    columns: Columns[T],
    corner: str = "Player",
    note: str = "",
    legend: Iterable[str] = (),
) -> TextTable | None:
    """Return a table with a line for each named item, or None if it would be empty."""
    lines = [
        Line(name, {heading.key: _cell(column(item)) for heading, column in columns.items()}) for name, item in items
    ]
    return TextTable(title, list(columns), lines, corner, note, tuple(legend)) if lines and columns else None
