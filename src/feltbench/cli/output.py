"""Results go to standard output. Whatever a cell holds is printed as text, never as markup or control codes."""

import json
import sys
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from feltbench.core.text import printable

_WIDTH_OFF_A_TERMINAL = 10_000
_WIDEST_PROSE = 110
_GAP = 2


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    left: bool = False

    @property
    def width(self) -> int:
        return max(cell_len(printable(line)) for line in (*self.heading.split("\n"), *self.cells)) + _GAP


def _console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else _WIDTH_OFF_A_TERMINAL)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_line(text: str = "", style: str = "") -> None:
    console = _console()
    lines = (
        textwrap.fill(printable(text), min(console.width, _WIDEST_PROSE)) if sys.stdout.isatty() else printable(text)
    )
    console.print(Text(lines, style), soft_wrap=True)


def print_table(keys: Sequence[Column], columns: Sequence[Column]) -> None:
    """Columns that do not fit go into a further table, which repeats the `keys`; no figure is ever cut short."""
    console = _console()
    room = console.width - sum(key.width for key in keys)
    parts: list[list[Column]] = [[]]
    for column in columns:
        if parts[-1] and sum(other.width for other in parts[-1]) + column.width > room:
            parts.append([])
        parts[-1].append(column)
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        shown = [*keys, *part]
        for column in shown:
            table.add_column(
                Text(printable(column.heading)), justify="left" if column.left else "right", overflow="fold"
            )
        for cells in zip(*(column.cells for column in shown), strict=True):
            table.add_row(*(Text(printable(cell).replace("\n", " ")) for cell in cells))
        console.print(table)
        console.print()
