"""What the runner needs of a person, wherever they sit."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from feltbench.core.game import AnyGame
from feltbench.core.play import Event, Move
from feltbench.core.prompts import Prompt

Onlooker: TypeAlias = Callable[[AnyGame, Sequence[str], Sequence[Event]], None]
"""Someone with no seat, who is given the players' names and every event, hidden ones too."""


class Person(Protocol):
    def see(self, game: AnyGame, names: Sequence[str], seat: int, events: Sequence[Event]) -> None:
        """Events that this seat may see, in order. A resumed match sends its earlier ones again."""

    async def choose(self, prompt: Prompt) -> Move:
        """A move, which the game will judge; or raise `Paused` to leave the match for later."""
