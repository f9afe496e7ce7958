"""This module finds a free place for the label of each point on a chart. All sizes are in points."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

SIZE = 11
LINE_HEIGHT = 14

_GAP = 7
_DOT = 4.5


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def overlaps(self, other: Self) -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top

    def holds(self, other: Self) -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.bottom <= other.bottom and other.top <= self.top


def width_of(text: str) -> float:
    """Measure a label in matplotlib's own font, which is wider than those of browsers."""
    return float(text_to_path.get_text_width_height_descent(text, FontProperties(size=SIZE), ismath=False)[0])


def _offsets(reach: int) -> list[tuple[float, float]]:
    steps = [(across, up) for across in range(reach + 1) for up in range(-reach, reach + 1)]
    nearest_first = sorted(steps, key=lambda step: math.hypot(*step))
    return [
        (side * (_GAP + across * LINE_HEIGHT), -up * LINE_HEIGHT) for across, up in nearest_first for side in (1, -1)
    ]


def _boxes(x: float, y: float, width: float, offsets: Sequence[tuple[float, float]]) -> Iterator[Box]:
    for across, up in offsets:
        left = x + across - (width if across < 0 else 0)
        yield Box(left, y + up - LINE_HEIGHT / 2 + 0.5, left + width, y + up + LINE_HEIGHT / 2 - 0.5)


def place(labels: Sequence[str], points: Sequence[tuple[float, float]], room: Box, reach: int) -> list[Box | None]:
    """Give each label the nearest free box within `reach` lines of its point, or None if there is none."""
    taken = [Box(x - _DOT, y - _DOT, x + _DOT, y + _DOT) for x, y in points]
    offsets = _offsets(reach)
    placed: list[Box | None] = []
    for label, (x, y) in zip(labels, points, strict=True):
        boxes = _boxes(x, y, width_of(label), offsets)
        box = next((box for box in boxes if room.holds(box) and not any(map(box.overlaps, taken))), None)
        placed.append(box)
        if box:
            taken.append(box._replace(left=box.left - 3, right=box.right + 3))
    return placed
