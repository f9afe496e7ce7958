"""The host keeps the server's one table, where a person sits down, pauses, resumes and leaves."""

import asyncio
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from feltbench.core.errors import FeltbenchError, InputError, StorageError
from feltbench.core.game import setup_key
from feltbench.core.moves import Move
from feltbench.core.text import printable
from feltbench.web.exam.sitting import ExamSitting
from feltbench.web.table.sitting import SECONDS_FOR_A_CALL_TO_LAND, Room, Sitting

_log = logging.getLogger("feltbench")

_LONGEST_POLL_SECONDS = 25


class OutOfTurn(FeltbenchError):
    """The table is not in the state that the browser took it to be."""


class Host:
    def __init__(self, folder: Path, budget_usd: float | None) -> None:
        self.room = Room(folder, budget_usd, self._changed)
        self._sitting: Sitting | None = None
        self._stamp = 0
        """It counts only changes that the person is shown, so it tells nothing more about the other seats."""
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
        return {"stamp": self._stamp, **(self._sitting.state() if self._sitting else {"status": "empty"})}

    def exam_under_way(self) -> str | None:
        """Return the setup key of the exam that is being sat, if one is."""
        sitting = self._sitting
        return setup_key(sitting.game) if isinstance(sitting, ExamSitting) and not sitting.review else None

    async def sit(self, sitting: Sitting) -> None:
        """Return once play has begun, or raise if it cannot begin."""
        if self._sitting and not self._sitting.review:
            raise OutOfTurn("A match is already under way at this table. Finish it or leave it first.")
        await self._begin(sitting)

    async def resume(self) -> Sitting:
        before = self._sitting
        if before is None or before.status != "paused":
            raise OutOfTurn("No match is paused.")
        sitting = before.resumed()
        sitting.seat.scene = before.seat.scene
        await self._begin(sitting)
        return sitting

    async def _begin(self, sitting: Sitting) -> None:
        self._check_open()
        before, self._sitting = self._sitting, sitting
        playing = sitting.task = asyncio.create_task(self._play(sitting))
        playing.add_done_callback(lambda _: self._ended(sitting))
        seated = asyncio.create_task(sitting.seat.is_seated.wait())
        await asyncio.wait([playing, seated], return_when=asyncio.FIRST_COMPLETED)
        seated.cancel()
        if not sitting.seat.is_seated.is_set() and not sitting.leaving:
            self._sitting = before
            self._changed()
            raise InputError(sitting.reason)
        if sitting.status == "waiting":
            self._changed()

    async def _play(self, sitting: Sitting) -> None:
        try:
            await sitting.play()
        except (InputError, StorageError) as error:
            sitting.reason = printable(str(error))
        except Exception:
            # The error's own words could hold hidden cards.
            _log.exception("The match at the table stopped.")
            sitting.reason = "The match stopped on an error. The terminal has the details."

    def _ended(self, sitting: Sitting) -> None:
        sitting.task = sitting.work = None
        if sitting.leaving and self._sitting is sitting:
            self._sitting = None
        if sitting.leaving or sitting.seat.is_seated.is_set():
            self._changed()

    def _at(self, stamp: int, status: str) -> Sitting:
        if self._sitting is None or self._sitting.status != status or stamp != self._stamp:
            raise OutOfTurn("That question has already been answered.")
        return self._sitting

    def play(self, stamp: int, move: Move) -> None:
        self._at(stamp, "asking").seat.answer(move)
        self._changed()

    def go_on(self, stamp: int) -> None:
        """Go on from an exam's marked answer to its next question."""
        sitting = self._at(stamp, "answered")
        assert isinstance(sitting, ExamSitting)
        sitting.go_on()
        self._changed()

    def leave(self) -> None:
        """What was played is kept, and the lobby offers it."""
        sitting = self._sitting
        if sitting is None or sitting.leaving:
            return
        sitting.left_while, sitting.leaving = sitting.status, True
        if sitting.task is None:
            self._sitting = None
        elif sitting.seat.question:
            sitting.seat.answer(None)
        else:
            sitting.task.cancel()
        self._changed()

    async def close(self) -> None:
        self._closed = True
        playing = self._sitting and self._sitting.task
        self.leave()
        self._changed()
        while playing and not playing.done():
            await asyncio.wait([playing], timeout=SECONDS_FOR_A_CALL_TO_LAND)
            playing.cancel()
