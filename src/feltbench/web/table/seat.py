"""A person's seat in the browser decides all that the browser is told of a match."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from feltbench.core.display.choices import Choice
from feltbench.core.display.picture import Picture
from feltbench.core.errors import Paused
from feltbench.core.game import AnyGame
from feltbench.core.moves import Event, Move
from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.core.text import printable
from feltbench.match.prompts import Prompt
from feltbench.players.person import fallback_line
from feltbench.report.replay.frames import Lexicon, tell

_FRAMES_SENT = 80
_SEAT_NUMBER = re.compile(r"\bPlayer (\d{1,2})\b")


def seat_of_person(spec: MatchSpec) -> int:
    return [player.kind for player in spec.players].index("human")


def with_names(text: str, names: Sequence[str]) -> str:
    """Make a view's text printable, and call each seat by its player's name.

    >>> with_names("You owe Player 2 5M. Player 3?", ["Ada", "Player 1"])
    'You owe Player 1 5M. Player 3?'
    """
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    return printable(_SEAT_NUMBER.sub(lambda found: by_number.get(found[1], found[0]), text))


def _choice(choice: Choice, names: Sequence[str]) -> dict[str, Any]:
    return {
        "label": with_names(choice.label, names),
        "brief": with_names(choice.brief, names),
        "group": with_names(choice.group, names),
        "card": choice.card and choice.card._asdict(),
        "move": choice.move,
        "ask": choice.ask and {"kind": type(choice.ask).__name__, **asdict(choice.ask)},
    }


def _question(prompt: Prompt, names: Sequence[str]) -> dict[str, Any]:
    view, asked = prompt.game.view, (prompt.observation, prompt.decision)
    return {
        "text": with_names(view.question(*asked), names),
        "place": printable(view.place(*asked)),
        "position": printable(view.position(*asked).strip()),
        "choices": [_choice(choice, names) for choice in view.choices(*asked)],
        "rejection": prompt.rejection and with_names(prompt.rejection.reason, names),
    }


class BrowserSeat:
    """Events are held back until this seat is asked, another is openly awaited, or the match ends.

    Sent as they came, the breaks between them would show when an opponent was asked something that it kept to itself,
    such as whether to use a card that it holds. `slow` names the opponents that are not bots.
    """

    def __init__(self, game: AnyGame, on_change: Callable[[], None], slow: Sequence[str]) -> None:
        self.is_seated = asyncio.Event()
        self.number = 0
        self.names: Sequence[str] = ()
        self.scene: dict[str, Any] | None = None
        self.question: dict[str, Any] | None = None
        self.awaited: Sequence[str] = ()
        self._game = game
        self._on_change = on_change
        self._slow = [printable(name) for name in slow]
        self._events: list[Event] = []
        self._fallbacks: list[tuple[int, str]] = []
        """For each default move, it holds how many events came before it, and its player's name."""
        self._has_just_moved = False
        self._answer: asyncio.Future[Move | None] | None = None

    def sit_down(self, names: Sequence[str], seat: int = 0) -> None:
        """Sit down at an empty table, unless a scene is there already."""
        self.names, self.number = names, seat
        self.scene = self.scene or self._scene(0)
        self.is_seated.set()

    def clear(self) -> None:
        """Forget the events, before another match."""
        self._events, self._fallbacks = [], []

    def see(self, game: AnyGame, names: Sequence[str], seat: int, events: Sequence[Event]) -> None:
        self.sit_down(names, seat)
        before = len(self._events)
        self._events += events
        if self._has_just_moved and self._slow and events:
            # The first event is the move itself. Those after it may depend on who is asked next.
            self.scene = self._scene(before + 1)
            self._on_change()
        self._has_just_moved = False

    def see_fallback(self, name: str) -> None:
        self._fallbacks.append((len(self._events), name))

    def look_back(self, record: MatchRecord, seat: int) -> None:
        """Show the end of a stored match, as this seat saw it."""
        names = [player.display_name or player.name for player in record.spec.players]
        self._events = [event for event in record.opening if event.visible_to(seat)]
        for step in record.steps:
            if step.fallback and step.kind not in self._game.secret_kinds:
                self.see_fallback(names[step.seat])
            self._events += [event for event in step.events if event.visible_to(seat)]
        self.sit_down(names, seat)
        self.reveal()

    def wait_for(self, seat: int) -> None:
        scene, awaited = self._scene(len(self._events)), [printable(self.names[seat])]
        if (scene, awaited) != (self.scene, self.awaited):
            self.scene, self.awaited = scene, awaited
            self._on_change()

    def reveal(self) -> None:
        """Show every event so far."""
        self.scene, self.awaited = self._scene(len(self._events)), ()

    def _scene(self, events: int) -> dict[str, Any]:
        told = tell(self._game.view, self._events[:events], self.names)
        fallbacks = [(place, name) for place, name in self._fallbacks if place <= events]
        for place, name in reversed(fallbacks):
            told.insert(place, (f"⚠ {fallback_line(name)}", told[place - 1][1] if place else Picture(())))
        lexicon = Lexicon()
        return {
            "names": [printable(name) for name in self.names],
            "seat": self.number,
            "events": len(told),
            "fallbacks": list(Counter(printable(name) for _, name in fallbacks).items()),
            "frames": lexicon.frames(told[-_FRAMES_SENT:]),
            **lexicon.tables(),
        }

    async def choose(self, prompt: Prompt) -> Move:
        self.reveal()
        # In an exam, the seats of the position are not those of the match.
        self.question = _question(prompt, () if self._game.is_exam else self.names)
        self._answer = asyncio.get_running_loop().create_future()
        self._on_change()
        try:
            move = await self._answer
        finally:
            self.question = None
        if move is None:
            raise Paused("You left the table.")
        return move

    def answer(self, move: Move | None) -> None:
        """Answer the open question, with None to leave."""
        assert self._answer is not None
        self.question, self.awaited, self._has_just_moved = None, self._slow, True
        self._answer.set_result(move)
