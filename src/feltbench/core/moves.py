"""Every game shares these words: a decision, a move, an event and a result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

Move: TypeAlias = dict[str, Any]
"""A move is JSON, such as `{"action": "bet", "amount": 50}`."""


class MoveForm(BaseModel):
    """A subclass declares the fields of one action. Whether a move is legal is for `Game.transition` to say."""

    model_config = ConfigDict(extra="ignore", frozen=True)

    action: str


@dataclass(frozen=True, slots=True)
class Decision:
    """A decision is what a seat is asked. `bounds` gives the lowest and highest value of each numeric field."""

    seat: int
    kind: str
    actions: tuple[str, ...]
    bounds: Mapping[str, tuple[int, int]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Event:
    """An event is something that happened. `data` is plain JSON, and only `seen_by` may see it, or all if None."""

    kind: str
    data: Mapping[str, Any] = field(default_factory=dict)
    seen_by: tuple[int, ...] | None = None

    def visible_to(self, seat: int) -> bool:
        """Say whether a seat may know of the event."""
        return self.seen_by is None or seat in self.seen_by


@dataclass(frozen=True, slots=True)
class Result:
    """A result holds each seat's plain winnings, and anything else about the ending that is worth keeping as JSON."""

    payoffs: tuple[float, ...]
    data: Mapping[str, Any] = field(default_factory=dict)
