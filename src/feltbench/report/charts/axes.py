"""This module chooses the range of an axis, so that one huge interval does not shrink the rest to dots."""

from collections.abc import Sequence
from typing import NamedTuple, Self

_WIDE_FROM_RATIO = 5
_MARGIN = 0.04


class Interval(NamedTuple):
    name: str
    value: float
    low: float
    high: float
    ranked: bool = True

    def within(self, limits: tuple[float, float]) -> Self:
        """Return a copy in which whatever lies beyond the limits is moved onto them."""
        value, low, high = (min(limits[1], max(limits[0], each)) for each in (self.value, self.low, self.high))
        return self._replace(value=value, low=low, high=high)


def padded(low: float, high: float) -> tuple[float, float]:
    room = (high - low) * _MARGIN or 1.0
    return low - room, high + room


def axis_range(intervals: Sequence[Interval]) -> tuple[float, float]:
    """The range holds each ranked score and each interval of a usual width. A wide one stretches it only so far.

    >>> axis_range([Interval("a", 1, 0, 2), Interval("b", 4, 3, 5), Interval("c", 2, -900, 900)])
    (-2.9, 7.9)
    """
    widths = sorted(each.high - each.low for each in intervals if each.high > each.low) or [0]
    widest = _WIDE_FROM_RATIO * widths[(len(widths) - 1) // 4]
    kept = [end for each in intervals if each.high - each.low <= widest for end in (each.low, each.high)]
    kept += [each.value for each in intervals if each.ranked]
    stretch = (max(kept) - min(kept)) / 2
    low = max(min(kept) - stretch, min(each.low for each in intervals))
    high = min(max(kept) + stretch, max(each.high for each in intervals))
    return padded(low, high)
