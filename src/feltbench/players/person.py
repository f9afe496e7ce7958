"""This is what the runner needs of a person, wherever they sit."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from feltbench.core.game import AnyGame
from feltbench.core.moves import Event, Move
from feltbench.match.prompts import Prompt

Onlooker: TypeAlias = Callable[[AnyGame, Sequence[str], Sequence[Event]], None]
"""An onlooker has no seat, and is given the players' names and every event, hidden ones too."""


def fallback_line(name: str) -> str:
    """Return the line that announces a default move."""
    return f"{name} gave no usable answer, so the default move is played for it"


class Person(Protocol):
    def see(self, game: AnyGame, names: Sequence[str], seat: int, events: Sequence[Event]) -> None:
        """Show the events that this seat may see, in order. A resumed match sends its earlier ones again."""

    def see_fallback(self, name: str) -> None:
        """The events that come next are those of a default move, played for want of this player's answer."""

    def wait_for(self, seat: int) -> None:
        """Another seat is being asked, and may take its time."""

    async def choose(self, prompt: Prompt) -> Move:
        """Return a move for the game to judge, or raise `Paused` to leave the match for later."""
