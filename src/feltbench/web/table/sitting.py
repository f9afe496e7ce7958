"""A sitting is a person's time at the table. This module has those that play a match or review one."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from feltbench.core.game import AnyGame
from feltbench.core.records import MatchRecord, MatchSpec
from feltbench.core.registry import game_of
from feltbench.core.text import printable
from feltbench.players.spec import PlayerSpec
from feltbench.players.threads import in_daemon_thread
from feltbench.runner.progress import Reporter
from feltbench.runner.session import open_session
from feltbench.runner.single_match import play_single_match
from feltbench.store.reader import read_run
from feltbench.web.table.review import match_review
from feltbench.web.table.seat import BrowserSeat, seat_of_person

_log = logging.getLogger("feltbench")

SECONDS_FOR_A_CALL_TO_LAND = 2.0

_GRADING = "Grading your decisions"
_MAY_QUOTE_THE_PROMPT = {
    "server": "its server failed",
    "broken_reply": "its server sent a broken reply",
    "context_window": "the request was too long for it",
    "bad_request": "its server refused the request",
}


@dataclass(frozen=True)
class Room:
    """The table gives this to each sitting."""

    folder: Path
    budget_usd: float | None
    on_change: Callable[[], None]


class Sitting(Reporter, ABC):
    """A sitting ends with a `review`, or stops with a `reason`."""

    patience = SECONDS_FOR_A_CALL_TO_LAND
    """A call in flight is paid for, but one that hangs must not hold the only table."""

    def __init__(self, room: Room, game: AnyGame, players: Sequence[PlayerSpec]) -> None:
        slow = [each.settings.display_name or each.name for each in players if each.kind not in ("bot", "human")]
        self.room = room
        self.game = game
        self.players = players
        self.seat = BrowserSeat(game, room.on_change, slow)
        self.task: asyncio.Task[None] | None = None
        self.leaving = False
        self.left_while: str | None = None
        """This is the status that it had when the person left."""
        self.reason: str | None = None
        self.review: dict[str, Any] | None = None
        self.work: str | None = None
        """This names the slow job that the person waits for, if they do not wait for a player."""

    @abstractmethod
    async def play(self) -> None:
        """Play to the end, or until play cannot go on."""

    @abstractmethod
    def resumed(self) -> Self:
        """Return a new sitting that goes on from where this one stopped."""

    def paused(self, reason: str) -> None:
        """Log nothing, since the table shows the reason."""

    @property
    def status(self) -> str:
        if self.leaving:
            return "leaving"
        if self.task is None:
            return "over" if self.review else "paused"
        return "asking" if self.seat.question else "waiting"

    def state(self) -> dict[str, Any]:
        """Return all that the browser is told."""
        return {
            "status": self.status,
            "title": self.game.title,
            "rules": self.game.view.guide(),
            "scene": self.seat.scene,
            "question": self.seat.question,
            "awaited": self.seat.awaited,
            "work": self.work,
            "reason": self.reason,
            "review": self.review,
        }


class MatchSitting(Sitting):
    """With `unfinished`, it takes up that stored match. `typed` has what the person typed for a player, by its key."""

    def __init__(
        self,
        room: Room,
        game: AnyGame,
        players: Sequence[PlayerSpec],
        typed: Mapping[str, str],
        unfinished: MatchSpec | None = None,
    ) -> None:
        super().__init__(room, game, players)
        self.typed = typed
        self._unfinished = unfinished
        self._is_answered = False

    def resumed(self) -> Self:
        return type(self)(self.room, self.game, self.players, self.typed, self._unfinished)

    def call_answered(self, cost_usd: float | None) -> None:
        self._is_answered = True

    @property
    def doubts_addresses(self) -> bool:
        """Say whether a typed address may be wrong, since play was held up or it was typed again and is untried."""
        return self.left_while in ("paused", "waiting") or (self._unfinished is not None and not self._is_answered)

    def match_finished(self) -> None:
        self.seat.reveal()
        if self.game.review_version:
            self.work = _GRADING
            self.room.on_change()

    async def play(self) -> None:
        folder, seat = self.room.folder, self.seat
        match_id, paused = await play_single_match(
            folder,
            self.game,
            self.players,
            self,
            person=seat,
            unfinished=self._unfinished,
            budget_usd=self.room.budget_usd,
        )
        if not paused:
            self.review = await in_daemon_thread(lambda: match_review(folder, match_id, seat.number))
        elif not self.leaving:
            reason = next(iter(paused))
            _log.warning(reason)
            self.reason = await in_daemon_thread(lambda: self._discreet(match_id, reason))

    def _discreet(self, match_id: str, reason: str) -> str:
        """A server's own words are left out where they may quote a prompt, and so an opponent's cards."""
        with read_run(self.room.folder) as reader:
            faults = [(key, kind) for match, key, kind in reader.faults() if match == match_id]
        for player in self.players:
            kinds = [kind for key, kind in faults if key == player.entrant().key]
            if kinds and kinds[-1] in _MAY_QUOTE_THE_PROMPT and reason.startswith(f"{player.name}: "):
                return f"{player.name} cannot go on: {_MAY_QUOTE_THE_PROMPT[kinds[-1]]}. The terminal has the details."
        return printable(reason)


class ReopenedMatch(Sitting):
    """It shows a finished match's review again, and first grades the match if the person left before that was done."""

    def __init__(self, room: Room, spec: MatchSpec) -> None:
        super().__init__(room, game_of(spec), [])
        self._spec, self._number = spec, seat_of_person(spec)

    def resumed(self) -> Self:
        return type(self)(self.room, self._spec)

    def _read(self) -> tuple[MatchRecord, bool]:
        version = self.game.review_version
        with read_run(self.room.folder) as reader:
            is_reviewed = not version or self._number in reader.grades.reviews(self._spec.id, version)
            return reader.record(self._spec.id), is_reviewed

    async def play(self) -> None:
        folder, match_id = self.room.folder, self._spec.id
        record, is_graded = await in_daemon_thread(self._read)
        self.seat.look_back(record, self._number)
        if not is_graded:
            self.work = _GRADING
            async with open_session(folder, [], [], self) as session:
                await session.grade(only={match_id})
        self.review = await in_daemon_thread(lambda: match_review(folder, match_id, self._number))
