"""This module makes a game's own figures ready for the templates."""

import json
import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from feltbench.core.display.exhibits import Exhibit, MixCell, MixGrid, Paths
from feltbench.core.text import printable
from feltbench.report.charts.axes import padded
from feltbench.report.charts.drawing import Chart, paths_chart

LOSS_STEPS = (0.01, 0.05, 0.15, 0.4)
"""A cell turns a shade darker at each of these losses. They are fixed, so that charts compare across reports."""


class Shown(NamedTuple):
    """This is an exhibit, with its chart if it needs one."""

    exhibit: Exhibit
    chart: Chart | None

    @property
    def kind(self) -> str:
        return type(self.exhibit).__name__.lower()


def shown(exhibit: Exhibit, others: Sequence[Exhibit] = ()) -> Shown:
    """Paths are drawn on the same axes as those among `others` that measure the same thing."""
    if not isinstance(exhibit, Paths):
        return Shown(exhibit, None)
    alike = [each for each in (exhibit, *others) if isinstance(each, Paths) and each.y_label == exhibit.y_label]
    lines = [line for each in alike for line in each.lines if line] or [(0,)]
    limits = padded(min(map(min, lines)), max(map(max, lines)))
    return Shown(exhibit, paths_chart(exhibit, limits, max(map(len, lines)) - 1))


def shade(loss: float) -> int:
    """Return the number of the shade that a loss is drawn in.

    >>> shade(0), shade(0.001), shade(0.05), shade(1)
    (0, 1, 3, 5)
    """
    return 1 + bisect_right(LOSS_STEPS, loss) if loss > 0 else 0


def mix_data(grid: MixGrid) -> str:
    """Pack a grid for exhibits.js, in far less room than its markup would take. Shares are whole percentages."""

    def figures(cell: MixCell) -> list[int]:
        in_play = [int(cell.marked), math.ceil(100 * cell.weight), *(round(100 * share) for share in cell.shares)]
        return in_play if cell.weight or cell.marked else []

    # One string of names needs no quotes, each of which would be escaped twice over.
    names = "\n".join(printable(cell.text).replace("\n", " ") for row in grid.cells for cell in row)
    cells = [list(map(figures, row)) for row in grid.cells]
    return json.dumps([list(map(printable, grid.moves)), names, cells], separators=(",", ":"))
