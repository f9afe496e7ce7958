"""The driver submits matches and grading as tasks, and answers what the matches ask."""

import asyncio
import logging
import pickle
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

from distributed import Client, KilledWorker, LocalCluster

from feltbench.core.errors import FeltbenchError, InputError, Paused
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec
from feltbench.grading.workers import work_batch
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.coordinator import Coordinator
from feltbench.runner.cluster.worker import TOPIC, Outcome, RunPlugin, UnfitWorker, deliver, play_match, run_task
from feltbench.runner.match import LoadSaved
from feltbench.runner.progress import Reporter

T = TypeVar("T")

SECONDS_WITHOUT_WORKERS = 60.0

_CONNECT_SECONDS = 10
_TASKS_A_THREAD = 4
"""This is more than can run at once, because adaptive scaling goes by the tasks that wait."""


@dataclass
class _Playing:
    saved: LoadSaved
    coordinator: Coordinator
    attempts: dict[str, str] = field(default_factory=dict)
    """This holds each start of the task by Dask, with its worker. Only the last is answered."""
    answering: set[asyncio.Task[None]] = field(default_factory=set)

    async def stop_answering(self) -> None:
        # Replies that arrived reach the journal in their task's first step, so let each take that step.
        await asyncio.sleep(0)
        others = self.answering - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


class Cluster:
    """Its `play` is a `Venue`, and it is a grader's `Workers`."""

    def __init__(self, client: Any, plugin: str, reporter: Reporter) -> None:
        self._client, self._plugin, self._reporter = client, plugin, reporter
        self._playing: dict[str, _Playing] = {}
        self._answers: dict[str, dict[str, Outcome]] = defaultdict(dict)
        self._senders: dict[str, asyncio.Task[None]] = {}
        self._threads: dict[str, int] = {}
        self._unfit: set[str] = set()
        self._lost: set[str] = set()
        client.subscribe_topic(TOPIC, self._asked)
        self._watch = asyncio.create_task(self._until_deserted())

    def close(self) -> None:
        for task in (self._watch, *self._senders.values()):
            task.cancel()

    async def _until_deserted(self) -> str:
        manned = time.monotonic()
        while time.monotonic() - manned < SECONDS_WITHOUT_WORKERS:
            try:
                self._threads = await self._client.nthreads()
            except Exception:
                return "The cluster's scheduler can no longer be reached."
            manned = time.monotonic() if self._threads.keys() - self._unfit else manned
            await asyncio.sleep(0.5)
        return "The cluster has no worker that can be used."

    async def _submit(self, name: str, work: Callable[[], T]) -> T:
        while not self._watch.done():
            key = f"{name}-{uuid.uuid4().hex}"
            fit = list(self._threads.keys() - self._unfit) if self._unfit else []
            future = self._client.submit(partial(run_task, self._plugin, work), key=key, workers=fit or None)
            outcome = asyncio.ensure_future(future)
            try:
                await asyncio.wait([outcome, self._watch], return_when=asyncio.FIRST_COMPLETED)
                if not outcome.done():
                    break
                worker, value, error = outcome.result()
            except (KilledWorker, CancelledError) as loss:
                raise Paused(f"The cluster gave a task up ({type(loss).__name__}). See its logs.") from None
            finally:
                outcome.cancel()
                future.release()
            if not error:
                return cast(T, value)
            if not isinstance(error, UnfitWorker):
                raise error
            if worker not in self._unfit:
                self._unfit.add(worker)
                self._reporter.warn(str(error))
            await asyncio.sleep(0.5)
        raise Paused(f"{self._watch.result()} Once that is mended, the same command resumes.")

    @property
    def room(self) -> int:
        return _TASKS_A_THREAD * max(1, sum(self._threads.values()))

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        name = (arguments[0] if function is work_batch else function).__name__
        return await self._submit(name, partial(function, *arguments))

    async def play(self, spec: MatchSpec, saved: LoadSaved, coordinator: Coordinator) -> None:
        self._playing[spec.id] = _Playing(saved, coordinator)
        try:
            await self._submit(f"play_{spec.game}", partial(play_match, self._plugin, spec))
        finally:
            await self._playing.pop(spec.id).stop_answering()

    def _asked(self, event: tuple[float, dict[str, Any]]) -> None:
        _, ask = event
        if ask["run"] == self._plugin and (match := self._playing.get(ask["match"])):
            match.attempts.setdefault(ask["attempt"], ask["worker"])
            if ask["attempt"] == next(reversed(match.attempts)):
                match.answering.add(task := asyncio.create_task(self._answer(match, ask)))
                task.add_done_callback(match.answering.discard)

    async def _answer(self, match: _Playing, ask: dict[str, Any]) -> None:
        method, arguments, named = pickle.loads(ask["call"])
        outcome: Outcome
        try:
            call = partial(self._begin, match) if method == "saved_play" else getattr(match.coordinator, method)
            outcome = await call(*arguments, **named), None
        except Exception as error:
            outcome = None, error
        self._answers[worker := ask["worker"]][ask["ticket"]] = outcome
        if worker not in self._senders:
            self._senders[worker] = asyncio.create_task(self._send(worker))

    async def _send(self, worker: str) -> None:
        """The answers that gather meanwhile go together in the next message."""
        while answers := self._answers.pop(worker, None):
            try:
                await self._client.run(deliver, self._plugin, answers, workers=[worker])
            except Exception:
                await asyncio.sleep(1)
                if worker in self._threads:
                    self._answers[worker] |= answers
        del self._senders[worker]

    async def _begin(self, match: _Playing) -> Any:
        for worker in set(list(match.attempts.values())[:-1]) - self._lost:
            self._lost.add(worker)
            self._reporter.warn(f"The worker at {worker} was lost. Its matches resume elsewhere.")
        await match.stop_answering()
        return await match.saved()


class ClusterUnreachable(FeltbenchError):
    """No scheduler answers at the address."""


async def _connect(address: str, stack: AsyncExitStack) -> Any:
    target: Any = address
    if address.lower() == "local":
        local = LocalCluster(
            host="127.0.0.1",
            processes=True,
            threads_per_worker=1,
            dashboard_address=None,
            # Without a dashboard the scheduler still serves health checks, on every interface unless told otherwise.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
            asynchronous=True,
        )
        target = await stack.enter_async_context(local)
    try:
        client = Client(target, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS)
        return await stack.enter_async_context(client)
    except OSError:
        raise ClusterUnreachable(f"Cannot reach a Dask scheduler at {address}. Check that it is running.") from None
    except (ValueError, TypeError):
        raise InputError(
            f"--cluster takes local, or an address such as tcp://127.0.0.1:8786, not {address!r}."
        ) from None


@asynccontextmanager
async def connected(
    address: str, games: Sequence[AnyGame], players: Sequence[PlayerSpec], reporter: Reporter
) -> AsyncIterator[Cluster]:
    """Connect to a cluster. Raise `InputError` if a worker that is there already cannot play."""
    plugin = RunPlugin(games, players)
    async with AsyncExitStack() as stack:
        client = await _connect(address, stack)
        try:
            await client.register_plugin(plugin)
            cluster = Cluster(client, plugin.name, reporter)
            stack.callback(cluster.close)
            yield cluster
        finally:
            with suppress(Exception):
                await asyncio.wait_for(client.unregister_worker_plugin(plugin.name), _CONNECT_SECONDS)
