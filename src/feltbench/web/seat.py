"""A person's seat in the browser, and all that the browser is told from it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from feltbench.core.choices import Choice
from feltbench.core.errors import Paused
from feltbench.core.game import AnyGame
from feltbench.core.play import Event, Move
from feltbench.core.prompts import Prompt
from feltbench.core.text import printable
from feltbench.report.frames import Lexicon, tell

_FRAMES_SENT = 80


def _choice(choice: Choice) -> dict[str, Any]:
    ask = choice.ask and {"kind": type(choice.ask).__name__, **asdict(choice.ask)}
    return {"label": printable(choice.label), "group": printable(choice.group), "move": choice.move, "ask": ask}


def _question(question: Prompt) -> dict[str, Any]:
    view, asked = question.game.view, (question.observation, question.decision)
    return {
        "position": printable(view.position(*asked).strip()),
        "choices": [_choice(choice) for choice in view.choices(*asked)],
        "rejection": question.rejection and printable(question.rejection.reason),
    }


class BrowserSeat:
    """Events are held back until this seat is asked or the match ends.

    Sent as they came, the breaks between them would show when an opponent was asked something that it kept to itself,
    such as whether to use a card that it holds.
    """

    def __init__(self, game: AnyGame, on_question: Callable[[], None]) -> None:
        self.is_seated = asyncio.Event()
        self.number = 0
        self.scene: dict[str, Any] | None = None
        self.question: dict[str, Any] | None = None
        self._game = game
        self._on_question = on_question
        self._names: Sequence[str] = ()
        self._events: list[Event] = []
        self._answer: asyncio.Future[Move | None] | None = None

    def see(self, game: AnyGame, names: Sequence[str], seat: int, events: Sequence[Event]) -> None:
        self._names, self.number = names, seat
        self._events += events
        if not self.is_seated.is_set():
            self.scene = self.scene or self._scene([])
            self.is_seated.set()

    def see_fallback(self, name: str) -> None:
        pass

    def wait_for(self, seat: int) -> None:
        pass

    def reveal(self) -> None:
        self.scene = self._scene(self._events)

    def _scene(self, events: Sequence[Event]) -> dict[str, Any]:
        lexicon = Lexicon()
        frames = lexicon.frames(tell(self._game.view, events, self._names)[-_FRAMES_SENT:])
        names = [printable(name) for name in self._names]
        return {"names": names, "seat": self.number, "events": len(events), "frames": frames, **lexicon.tables()}

    async def choose(self, question: Prompt) -> Move:
        self.reveal()
        self.question = _question(question)
        self._answer = asyncio.get_running_loop().create_future()
        self._on_question()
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
        self.question = None
        self._answer.set_result(move)
