"""The server's one table: seating a person, pausing, resuming and leaving."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from feltbench.core.errors import FeltbenchError, InputError, StorageError
from feltbench.core.game import AnyGame
from feltbench.core.play import Move
from feltbench.core.text import printable
from feltbench.players.spec import PlayerSpec
from feltbench.players.threads import in_daemon_thread
from feltbench.runner.progress import Reporter
from feltbench.runner.single_match import play_single_match
from feltbench.web.endings import pause_reason, review
from feltbench.web.seat import BrowserSeat

_log = logging.getLogger("feltbench")

_LONGEST_POLL_SECONDS = 25
_SECONDS_FOR_A_CALL_TO_LAND = 2


class OutOfTurn(FeltbenchError):
    """The table is not in the state that the browser took it to be."""


class _TableWatcher(Reporter):
    patience = None
    """A person who leaves is in no hurry, and the call in flight is paid for."""

    def paused(self, reason: str) -> None:
        """The table tells why."""


@dataclass
class _Match:
    game: AnyGame
    players: Sequence[PlayerSpec]
    seat: BrowserSeat
    task: asyncio.Task[None] | None = None
    leaving: bool = False
    paused: str | None = None
    review: dict[str, Any] | None = None

    @property
    def status(self) -> str:
        if self.leaving:
            return "leaving"
        if self.task is None:
            return "over" if self.review else "paused"
        return "asking" if self.seat.question else "waiting"


class Table:
    def __init__(self, folder: Path, budget_usd: float | None) -> None:
        self._folder = folder
        self._budget_usd = budget_usd
        self._match: _Match | None = None
        self._stamp = 0
        """Counts only what the person did or was asked, so it tells nothing about the other seats."""
        self._change = asyncio.Event()
        self._closed = False

    def _changed(self) -> None:
        self._stamp += 1
        self._change.set()
        self._change = asyncio.Event()

    async def change_from(self, stamp: str | None) -> None:
        """Wait, for a while, until the state is no longer the one with this stamp."""
        if stamp == str(self._stamp) and not self._closed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._change.wait(), _LONGEST_POLL_SECONDS)
        self._check_open()

    def _check_open(self) -> None:
        if self._closed:
            raise OutOfTurn("The server has stopped. All that was played is stored.")

    def state(self) -> dict[str, Any]:
        match = self._match
        if match is None:
            return {"stamp": self._stamp, "status": "empty"}
        return {
            "stamp": self._stamp,
            "status": match.status,
            "title": match.game.title,
            "rules": match.game.view.rules(),
            "scene": match.seat.scene,
            "question": match.seat.question,
            "reason": match.paused,
            "review": match.review,
        }

    async def sit(self, game: AnyGame, players: Sequence[PlayerSpec]) -> None:
        """Returns once play has begun, and raises if it cannot."""
        if self._match and not self._match.review:
            raise OutOfTurn("A match is already under way at this table. Finish it or leave it first.")
        await self._begin(_Match(game, players, BrowserSeat(game, self._changed)))

    async def resume(self) -> None:
        before = self._match
        if before is None or before.status != "paused":
            raise OutOfTurn("No match is paused.")
        seat = BrowserSeat(before.game, self._changed)
        seat.scene = before.seat.scene
        await self._begin(_Match(before.game, before.players, seat))

    async def _begin(self, match: _Match) -> None:
        self._check_open()
        before, self._match = self._match, match
        playing = match.task = asyncio.create_task(self._play(match))
        playing.add_done_callback(lambda _: self._ended(match))
        seated = asyncio.create_task(match.seat.is_seated.wait())
        await asyncio.wait([playing, seated], return_when=asyncio.FIRST_COMPLETED)
        seated.cancel()
        if not match.seat.is_seated.is_set() and not match.leaving:
            self._match = before
            self._changed()
            raise InputError(match.paused)
        if match.status == "waiting":
            self._changed()

    async def _play(self, match: _Match) -> None:
        folder, game, seat = self._folder, match.game, match.seat
        try:
            match_id, paused = await play_single_match(
                folder, game, match.players, _TableWatcher(), person=seat, budget_usd=self._budget_usd
            )
            if not paused:
                seat.reveal()
                match.review = await in_daemon_thread(lambda: review(folder, game, match_id, seat.number))
            elif not match.leaving:
                reason = next(iter(paused))
                _log.warning(reason)
                match.paused = await in_daemon_thread(lambda: pause_reason(folder, match_id, match.players, reason))
        except (InputError, StorageError) as error:
            match.paused = printable(str(error))
        except Exception:
            # The error's own words could hold hidden cards.
            _log.exception("The match at the table stopped.")
            match.paused = "The match stopped on an error. The terminal has the details."

    def _ended(self, match: _Match) -> None:
        match.task = None
        if match.leaving and self._match is match:
            self._match = None
        if match.leaving or match.seat.is_seated.is_set():
            self._changed()

    def play(self, stamp: int, move: Move) -> None:
        if self._match is None or self._match.status != "asking" or stamp != self._stamp:
            raise OutOfTurn("That question has already been answered.")
        self._match.seat.answer(move)
        self._changed()

    def leave(self) -> None:
        """What was played is kept, and the same choices in the lobby take it up again."""
        match = self._match
        if match is None or match.leaving:
            return
        match.leaving = True
        if match.task is None:
            self._match = None
        elif match.seat.question:
            match.seat.answer(None)
        else:
            match.task.cancel()
        self._changed()

    async def close(self) -> None:
        self._closed = True
        playing = self._match and self._match.task
        self.leave()
        self._changed()
        while playing and not playing.done():
            await asyncio.wait([playing], timeout=_SECONDS_FOR_A_CALL_TO_LAND)
            playing.cancel()
