"""This module puts names, moves and losses as a reader sees them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from feltbench.analysis.formatting import capital as capital
from feltbench.analysis.formatting import figure
from feltbench.analysis.formatting import spoken as spoken
from feltbench.analysis.text.table import Line
from feltbench.core.scoring import Metric, Scale, SeatScore


def match_unit(metric: Metric) -> str:
    """One match has no rating, so a rated game tells its plain outcome."""
    return (metric.raw if metric.rating else metric.score).label


def match_figure(metric: Metric, seat: SeatScore) -> str:
    if metric.rating:
        return figure(metric.raw.format, seat.raw)
    return figure(metric.score.format, metric.score.within(seat.score))


def amount(scale: Scale, value: float) -> str:
    """Write a size in a scale's format, with no sign."""
    return scale.format.format(abs(value)).replace("+", "")


def settings(values: Mapping[str, object]) -> list[tuple[str, str]]:
    return [(name, value if isinstance(value, str) else json.dumps(value)) for name, value in values.items()]


def by_name(lines: Iterable[Line]) -> list[tuple[str, list[Line]]]:
    """Gather each run of a table's lines that have one name, so that the name is written once."""
    return [(name, list(own)) for name, own in groupby(lines, lambda line: line.name)]


def quoted_parts(note: str) -> list[tuple[str, bool]]:
    """Split a note at the commands that it quotes, and say of each part whether it is one.

    >>> quoted_parts("Try `feltbench demo`.")
    [('Try ', False), ('feltbench demo', True), ('.', False)]
    """
    return [(part, place % 2 == 1) for place, part in enumerate(re.split(r"`(feltbench [^`]*)`", note))]


def _value_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return " ".join(map(_value_text, value.values()))
    if isinstance(value, list):
        return ", ".join(map(_value_text, value))
    return spoken(str(value))


def move_text(move: Mapping[str, Any]) -> str:
    """Write a move in a line.

    >>> move_text({"action": "bet", "amount": 5}), move_text({"action": "sly_deal", "player": 2, "take": "red"})
    ('bet 5', 'sly deal: player 2, take red')
    """
    action = spoken(str(move.get("action", "")))
    fields = {spoken(name): _value_text(value) for name, value in move.items() if name != "action"}
    if len(fields) > 1:
        return f"{action}: {', '.join(f'{name} {value}' for name, value in fields.items())}"
    return " ".join([action, *fields.values()])


def _outline(value: Any, indent: str) -> Iterator[str]:
    for name, part in value.items() if isinstance(value, Mapping) else enumerate(value, 1):
        if part and isinstance(part, Mapping | list):
            yield f"{indent}{name}:"
            yield from _outline(part, f"{indent}  ")
        else:
            yield f"{indent}{name}: {part}"


def move_outline(move: Mapping[str, Any]) -> str:
    """Set out the fields of a long answer, such as a strategy, one to a line.

    >>> print(move_outline({"action": "strategy", "start": {"bet": "QQ+"}, "sizes": [5]}))
    start:
      bet: QQ+
    sizes:
      1: 5
    """
    return "\n".join(_outline({name: part for name, part in move.items() if name != "action"}, ""))
