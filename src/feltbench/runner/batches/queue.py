"""A back end that gathers one player's calls into batches, and waits for their results."""

from __future__ import annotations

import asyncio
import json
import secrets
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from feltbench.analysis.formatting import plural
from feltbench.core.calls import Reply
from feltbench.core.errors import Paused
from feltbench.players.backend import Request
from feltbench.players.models.calling.call import Call
from feltbench.players.models.calling.faults import ProviderError
from feltbench.players.spec import PlayerSpec
from feltbench.runner.batches.coordinator import BatchCoordinator
from feltbench.store.batches import StoredBatch, add_batch, confirm_batch, confirmed_ids
from feltbench.store.journal import Journal

if TYPE_CHECKING:
    from pydantic_ai.models.batch import EncodedBatchRequest

    from feltbench.players.models.batch.providers import BatchApi, Ended

GATHER_SECONDS = 0.5
"""A batch is submitted once no call has joined it for this long."""
FIRST_POLL_SECONDS = 1.0
LONGEST_POLL_SECONDS = 60.0
LISTING_SECONDS = 5.0
"""How long a batch may take to show in the provider's list."""

_KEPT_SECONDS = 29 * 24 * 3600
_WAITING = "It may take a day. You can stop this, and the same command collects the results."
_T = TypeVar("_T")


class _Place(NamedTuple):
    """Of a call in a batch."""

    outcome: Awaitable[Ended]
    line_id: str


class _Gathered(NamedTuple):
    match_id: str
    line: EncodedBatchRequest
    place: asyncio.Future[_Place]


class BatchQueue:
    """A batch is on disk before it is submitted, and a line stays there until its reply or its fault is."""

    def __init__(
        self,
        key: str,
        player: PlayerSpec,
        api: BatchApi,
        journal: Journal,
        coordinator: BatchCoordinator,
        inform: Callable[[str], None],
    ) -> None:
        self._key = key
        self._player = player
        self._api = api
        self._journal = journal
        self._coordinator = coordinator
        self._inform = inform
        self._gathering: dict[tuple[str, str], list[_Gathered]] = defaultdict(list)
        """By what the lines of one batch must share: the library's group, and the settings that they carry."""
        self._resumed: dict[str, asyncio.Task[Ended | None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def max_tokens(self) -> int:
        return self._api.backend.max_tokens

    async def complete(self, request: Request) -> Reply:
        """Raises `Paused` if its batch cannot be collected now."""
        return await self._api.backend.complete(request, self._send)

    async def aclose(self) -> None:
        if self._tasks:
            self._inform(f"{self._player.name}: what was submitted goes on, and the same command collects it.")
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _send(self, call: Call) -> Reply:
        line = await self._api.encode(call)
        if stored := self._coordinator.awaited.pop(call.request.match_id, None):
            batch = stored.batch
            if batch.label not in self._resumed:
                self._resumed[batch.label] = self._start(self._resume(batch, line))
            if ended := await asyncio.shield(self._resumed[batch.label]):
                call.sent = dict(batch.sent)
                return self._reply(ended, _line_id(batch, stored.number), call)
        outcome, line_id = await self._join(call, line)
        return self._reply(await asyncio.shield(outcome), line_id, call)

    def _reply(self, ended: Ended, line_id: str, call: Call) -> Reply:
        if line_id not in ended.results:
            raise ended.rest.with_traceback(None)
        return self._api.reply(ended.results[line_id], call)

    def _join(self, call: Call, line: EncodedBatchRequest) -> Awaitable[_Place]:
        if not self._gathering:
            self._start(self._gather())
        adjusted = {"adjusted": " ".join(call.settings.notes)} if call.settings.notes else {}
        place: asyncio.Future[_Place] = asyncio.get_running_loop().create_future()
        self._gathering[line.group, json.dumps(call.sent | adjusted)].append(
            _Gathered(call.request.match_id, line, place)
        )
        return place

    async def _gather(self) -> None:
        count = 0
        while count < (count := sum(map(len, self._gathering.values()))):
            await asyncio.sleep(GATHER_SECONDS)
        groups, self._gathering = self._gathering, defaultdict(list)
        for (_, sent), group in groups.items():
            calls = [call for call in group if not call.place.cancelled()]
            for portion in filter(None, (calls[part] for part in self._api.portions([call.line for call in calls]))):
                label = f"feltbench-{secrets.token_hex(10)}"
                batch = StoredBatch(label, self._key, len(portion), json.loads(sent), time.time())
                worst_cases = {call.match_id: self._coordinator.worst_case_of(call.match_id) for call in portion}
                outcome = self._start(self._submit(batch, worst_cases, [call.line for call in portion]))
                for number, call in enumerate(portion):
                    call.place.set_result(_Place(outcome, _line_id(batch, number)))

    async def _submit(
        self, batch: StoredBatch, worst_cases: dict[str, float], lines: Sequence[EncodedBatchRequest]
    ) -> Ended:
        async with self._journal.alone() as writer:
            add_batch(writer, batch, worst_cases)
        try:
            by_id = {_line_id(batch, number): line for number, line in enumerate(lines)}
            provider_id = await self._api.submit(batch.label, by_id)
        except ProviderError as failure:
            # Only a refusal is sure. After any other failure, the provider may have the batch.
            was_refused = 400 <= (failure.status or 0) < 500 and failure.kind not in ("timeout", "server")
            if not was_refused and failure.kind != "unreachable" and (found := await self._find(batch, lines[0])):
                return found
            raise
        await self._confirm(batch, provider_id)
        self._inform(f"{self._player.name}: submitted {plural(batch.lines, 'question')} as {provider_id}. {_WAITING}")
        return await self._wait(batch, provider_id, lines[0])

    async def _resume(self, batch: StoredBatch, like: EncodedBatchRequest) -> Ended | None:
        self._inform(
            f"{self._player.name}: collecting an earlier batch of {plural(batch.lines, 'question')}. {_WAITING}"
        )
        return await (self._wait(batch, batch.provider_id, like) if batch.provider_id else self._find(batch, like))

    async def _confirm(self, batch: StoredBatch, provider_id: str) -> None:
        async with self._journal.alone() as writer:
            confirm_batch(writer, batch.label, provider_id)

    async def _find(self, batch: StoredBatch, like: EncodedBatchRequest) -> Ended | None:
        """The results of a batch whose submission was never confirmed; or None, if the provider does not have it."""
        async with self._journal.alone() as writer:
            others = confirmed_ids(writer)
        for wait in (0, LISTING_SECONDS):
            await asyncio.sleep(wait)
            candidates = await self._patiently(lambda: self._api.candidates(batch.label, batch.lines, batch.begun_at))
            for candidate in (each for each in candidates if each not in others):
                others.add(candidate)
                if self._api.has_labels:
                    await self._confirm(batch, candidate)
                    return await self._wait(batch, candidate, like)
                # Anthropic's batches can be told apart only by their results, and those of an old one are gone.
                with suppress(_Gone):
                    ended = await self._poll(candidate, like)
                    if any(line_id.startswith(batch.label) for line_id in ended.results):
                        await self._confirm(batch, candidate)
                        return ended
        return None

    async def _wait(self, batch: StoredBatch, provider_id: str, like: EncodedBatchRequest) -> Ended:
        try:
            return await self._poll(provider_id, like)
        except _Gone:
            if time.time() - batch.begun_at < _KEPT_SECONDS:
                raise
        raise ProviderError("broken_reply", "the batch is too old to be collected")

    async def _poll(self, provider_id: str, like: EncodedBatchRequest) -> Ended:
        intervals = _intervals()
        while (ended := await self._patiently(lambda: self._api.ended(provider_id, like))) is None:
            await asyncio.sleep(next(intervals))
        return ended

    async def _patiently(self, ask: Callable[[], Awaitable[_T]]) -> _T:
        """A failure to ask after a batch is no failure of its lines, which must not be submitted again."""
        intervals, retries = _intervals(), self._player.settings.fault_retries
        while True:
            try:
                return await ask()
            except ProviderError as failure:
                fault = self._api.backend.fault_of(failure)
            if fault.kind == "not_found":
                advice = "Use a key of the account that submitted it, and the same command collects it."
                raise _Gone(f"{self._player.name}: the provider does not know its batch. {advice}")
            if not fault.passing or (retries := retries - 1) < 0:
                raise Paused(f"{self._player.name}: its batch cannot be collected now. {fault}")
            await asyncio.sleep(max(next(intervals), min(fault.retry_after or 0, LONGEST_POLL_SECONDS)))


class _Gone(Paused):
    """The provider does not have a batch, or no longer has its results."""


def _line_id(batch: StoredBatch, number: int) -> str:
    return f"{batch.label}-{number}"


def _intervals() -> Iterator[float]:
    seconds = FIRST_POLL_SECONDS
    while True:
        yield seconds
        seconds = min(1.5 * seconds, LONGEST_POLL_SECONDS)
