"""This module puts names, moves and losses as a reader sees them."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from feltbench.analysis.formatting import capital as capital
from feltbench.analysis.formatting import figure
from feltbench.analysis.formatting import spoken as spoken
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
        if isinstance(part, Mapping) and "action" in part:
            yield f"{indent}{name}: {move_text(part)}"
        elif part and isinstance(part, Mapping | list):
            yield f"{indent}{name}:"
            yield from _outline(part, f"{indent}  ")
        else:
            yield f"{indent}{name}: {part}"


def move_outline(move: Mapping[str, Any]) -> str:
    """Set out the fields of a long answer, such as a strategy or a plan, one to a line.

    >>> print(move_outline({"action": "plan", "moves": [{"action": "bank", "card": "5M"}], "start": {"bet": "QQ+"}}))
    moves:
      1: bank 5M
    start:
      bet: QQ+
    """
    return "\n".join(_outline({name: part for name, part in move.items() if name != "action"}, ""))
