"""A batch queue is a back end that gathers one player's calls into batches, and waits for their results."""

import asyncio
import json
import secrets
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

from feltbench.analysis.formatting import plural
from feltbench.core.calls import Reply
from feltbench.core.errors import Paused
from feltbench.players.backend import Request
from feltbench.players.models.batch.base import BatchLine, BatchProvider, Ended, NoRoom
from feltbench.players.models.calling.faults import ProviderError
from feltbench.players.spec import PlayerSpec
from feltbench.runner.batches.coordinator import BatchCoordinator
from feltbench.runner.batches.room import QueueRoom
from feltbench.store.batches import LABEL_PREFIX, StoredBatch, add_batch, confirm_batch, confirmed_ids, drop_batch
from feltbench.store.journal import Journal

GATHER_SECONDS = 0.5
"""A batch is submitted once no call has joined it for this long."""
FIRST_POLL_SECONDS = 1.0
LONGEST_POLL_SECONDS = 60.0
LISTING_SECONDS = 5.0
"""A batch may take this long to show in the provider's list."""

_KEPT_SECONDS = 29 * 24 * 3600
_WAITING = "It may take a day. You can stop this, and the same command collects the results."
_T = TypeVar("_T")


class _Place(NamedTuple):
    """This is where a call is in a batch. The outcome is None if the batch never ran, and the call must go again."""

    outcome: Awaitable[Ended | None]
    batch: StoredBatch
    number: int


class _Gathered(NamedTuple):
    match_id: str
    line: BatchLine
    place: asyncio.Future[_Place]


class _Gone(Paused):
    """The provider does not have a batch, or no longer has its results."""


class BatchQueue:
    """A batch is on disk before it is submitted, and a line stays there until its reply or its fault is."""

    def __init__(
        self,
        key: str,
        player: PlayerSpec,
        provider: BatchProvider,
        room: QueueRoom,
        journal: Journal,
        coordinator: BatchCoordinator,
        inform: Callable[[str], None],
    ) -> None:
        self._key = key
        self._player = player
        self._provider = provider
        self._room = room
        self._journal = journal
        self._coordinator = coordinator
        self._inform = inform
        self._gathering: dict[tuple[str, str], list[_Gathered]] = defaultdict(list)
        """The calls that wait to be submitted are grouped by what the lines of one batch must share."""
        self._resumed: dict[str, asyncio.Task[Ended | None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def max_tokens(self) -> int:
        return self._provider.max_tokens

    async def complete(self, request: Request) -> Reply:
        """Return the reply once its batch has ended, or raise `Paused` if it cannot be collected now."""
        return await self._provider.complete(request, partial(self._send, request.match_id))

    async def aclose(self) -> None:
        if self._tasks:
            self._tell("what was submitted goes on, and the same command collects it.")
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _tell(self, text: str) -> None:
        if self._provider.is_waited_for:
            self._inform(f"{self._player.name}: {text}")

    def _start(self, work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _send(self, match_id: str, line: BatchLine) -> tuple[Any, Mapping[str, Any]]:
        place = self._earlier_place(match_id, line) or await self._join(match_id, line)
        while (ended := await asyncio.shield(place.outcome)) is None:
            place = await self._join(match_id, line)
        if (line_id := self._provider.line_id(place.batch.label, place.number)) not in ended.results:
            raise ended.rest.with_traceback(None)
        return ended.results[line_id], place.batch.sent

    def _earlier_place(self, match_id: str, line: BatchLine) -> _Place | None:
        if (stored := self._coordinator.awaited.pop(match_id, None)) is None:
            return None
        batch = stored.batch
        if batch.label not in self._resumed:
            self._resumed[batch.label] = self._run(batch, line.size * batch.lines, self._resume(batch, line))
        return _Place(self._resumed[batch.label], batch, stored.number)

    def _join(self, match_id: str, line: BatchLine) -> Awaitable[_Place]:
        if not self._gathering:
            self._start(self._submit_gathered())
        place: asyncio.Future[_Place] = asyncio.get_running_loop().create_future()
        self._gathering[line.group, json.dumps(line.sent)].append(_Gathered(match_id, line, place))
        return place

    async def _submit_gathered(self) -> None:
        while self._gathering:
            count = 0
            while count < (count := sum(map(len, self._gathering.values()))):
                await asyncio.sleep(GATHER_SECONDS)
            await self._room.wait_for_turn()
            if not (calls := self._next_portion()):
                continue
            lines = [call.line for call in calls]
            batch = StoredBatch(LABEL_PREFIX + secrets.token_hex(10), self._key, len(calls), lines[0].sent, time.time())
            worst_cases = {call.match_id: self._coordinator.worst_case_of(call.match_id) for call in calls}
            outcome = self._run(batch, sum(line.size for line in lines), self._submit(batch, worst_cases, lines))
            for number, call in enumerate(calls):
                call.place.set_result(_Place(outcome, batch, number))

    def _next_portion(self) -> list[_Gathered]:
        """Take as many of the first group's calls as one batch can hold, and at least one."""
        group = next(iter(self._gathering))
        calls = [call for call in self._gathering.pop(group) if not call.place.cancelled()]
        size, most_bytes = 0, min(self._provider.most_bytes, self._room.most_bytes)
        for count, call in enumerate(calls):
            size += call.line.size
            if count and not self._room.why_shut and (count == self._provider.most_lines or size > most_bytes):
                self._gathering[group] = calls[count:]
                return calls[:count]
        return calls

    def _run(self, batch: StoredBatch, size: int, work: Awaitable[Ended | None]) -> asyncio.Task[Ended | None]:
        async def if_there_is_room() -> Ended | None:
            try:
                ended = await work
            except NoRoom as refusal:
                async with self._journal.alone() as writer:
                    drop_batch(writer, batch.label)
                self._room.refused(refusal, size, batch.lines)
                if not self._room.why_shut:
                    self._tell(
                        f"the provider has no room for {plural(batch.lines, 'question')} at once. Sending fewer."
                    )
                    await asyncio.sleep(min(refusal.retry_after or FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS))
                return None
            self._room.accepted()
            return ended

        self._room.enter(task := self._start(if_there_is_room()))
        return task

    async def _submit(self, batch: StoredBatch, worst_cases: dict[str, float], lines: Sequence[BatchLine]) -> Ended:
        if said := self._room.why_shut:
            raise Paused(
                f"{self._player.name}: the provider has no room for even one question in a batch. {said} "
                "Run again once the account's other batches have ended, or without --batch."
            )
        async with self._journal.alone() as writer:
            add_batch(writer, batch, worst_cases)
        try:
            provider_id = await self._provider.submit(batch.label, lines)
        except ProviderError as failure:
            # Only a refusal is sure. After any other failure, the provider may have the batch.
            was_refused = 400 <= (failure.status or 0) < 500 and failure.kind not in ("timeout", "server")
            if not was_refused and failure.kind != "unreachable" and (found := await self._find(batch, lines[0])):
                return found
            raise
        await self._confirm(batch, provider_id)
        self._tell(f"submitted {plural(batch.lines, 'question')} as {provider_id}. {_WAITING}")
        return await self._wait(batch, provider_id, lines[0])

    async def _resume(self, batch: StoredBatch, like: BatchLine) -> Ended | None:
        self._tell(f"collecting an earlier batch of {plural(batch.lines, 'question')}. {_WAITING}")
        return await (self._wait(batch, batch.provider_id, like) if batch.provider_id else self._find(batch, like))

    async def _confirm(self, batch: StoredBatch, provider_id: str) -> None:
        async with self._journal.alone() as writer:
            confirm_batch(writer, batch.label, provider_id)

    async def _find(self, batch: StoredBatch, like: BatchLine) -> Ended | None:
        """Return the results of a batch whose submission was never confirmed, or None if the provider lacks it."""
        async with self._journal.alone() as writer:
            others = confirmed_ids(writer)
        for wait in (0, LISTING_SECONDS):
            await asyncio.sleep(wait)
            found = await self._patiently(lambda: self._provider.candidates(batch.label, batch.lines, batch.begun_at))
            for candidate in (each for each in found if each not in others):
                others.add(candidate)
                if self._provider.has_labels:
                    await self._confirm(batch, candidate)
                    return await self._wait(batch, candidate, like)
                # Anthropic's batches can be told apart only by their results, and those of an old one are gone.
                with suppress(_Gone):
                    ended = await self._poll(candidate, like)
                    if any(line_id.startswith(batch.label) for line_id in ended.results):
                        await self._confirm(batch, candidate)
                        return ended
        return None

    async def _wait(self, batch: StoredBatch, provider_id: str, like: BatchLine) -> Ended:
        try:
            return await self._poll(provider_id, like)
        except _Gone:
            if time.time() - batch.begun_at < _KEPT_SECONDS:
                raise
        raise ProviderError("broken_reply", "the batch is too old to be collected")

    async def _poll(self, provider_id: str, like: BatchLine) -> Ended:
        intervals = _intervals()
        while (ended := await self._patiently(lambda: self._provider.ended(provider_id, like))) is None:
            await asyncio.sleep(next(intervals))
        return ended

    async def _patiently(self, ask: Callable[[], Awaitable[_T]]) -> _T:
        """A failure to ask after a batch is no failure of its lines, which must not be submitted again."""
        intervals, retries = _intervals(), self._player.settings.fault_retries
        while True:
            try:
                return await ask()
            except ProviderError as failure:
                fault = self._provider.fault_of(failure)
            if fault.kind == "not_found":
                advice = "Use a key of the account that submitted it, and the same command collects it."
                raise _Gone(f"{self._player.name}: the provider does not know its batch. {advice}")
            if not fault.passing or (retries := retries - 1) < 0:
                raise Paused(f"{self._player.name}: its batch cannot be collected now. {fault}")
            await asyncio.sleep(max(next(intervals), min(fault.retry_after or 0, LONGEST_POLL_SECONDS)))


def _intervals() -> Iterator[float]:
    seconds = FIRST_POLL_SECONDS
    while True:
        yield seconds
        seconds = min(1.5 * seconds, LONGEST_POLL_SECONDS)
