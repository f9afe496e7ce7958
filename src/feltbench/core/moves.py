"""The words that every game shares: a decision, a move, an event and a result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

Move: TypeAlias = dict[str, Any]
"""A move as JSON: `{"action": "bet", "amount": 50}`."""


class MoveForm(BaseModel):
    """The fields of one action. A subclass adds them; whether the move is legal is for `Game.transition` to say."""

    model_config = ConfigDict(extra="ignore", frozen=True)

    action: str


@dataclass(frozen=True, slots=True)
class Decision:
    """What a seat is asked. `bounds` gives the lowest and highest value of a move's numeric fields."""

    seat: int
    kind: str
    actions: tuple[str, ...]
    bounds: Mapping[str, tuple[int, int]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened. `data` is plain JSON. `seen_by` lists the seats that may see it; None means all."""

    kind: str
    data: Mapping[str, Any] = field(default_factory=dict)
    seen_by: tuple[int, ...] | None = None

    def visible_to(self, seat: int) -> bool:
        """Whether that seat may know of it."""
        return self.seen_by is None or seat in self.seen_by


@dataclass(frozen=True, slots=True)
class Result:
    """How a match ended: each seat's plain winnings, and anything else worth keeping as JSON."""

    payoffs: tuple[float, ...]
    data: Mapping[str, Any] = field(default_factory=dict)
