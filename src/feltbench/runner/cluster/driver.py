"""Playing on a Dask cluster: the driver's side.

Dask finds the workers and carries the messages. Matches are not Dask tasks, because Dask runs a lost task again from
its start, which would repeat paid calls; here a lost worker's matches resume from the store.
"""

import asyncio
import logging
import pickle
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from feltbench.core.errors import FeltbenchError, InputError, Paused
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.coordinator import Coordinator
from feltbench.runner.cluster import worker as station
from feltbench.runner.cluster.worker import Ask, Done, Play, Setup, Tell
from feltbench.runner.match import Venue, VenueLost
from feltbench.runner.progress import Reporter
from feltbench.store.reader import SavedPlay

SECONDS_WITHOUT_WORKERS = 60.0

_SECONDS_BETWEEN_ROLL_CALLS = 1.0
_CONNECT_SECONDS = 10


class _Link:
    """The driver's end of one worker's station."""

    def __init__(self, client: Any, worker: str) -> None:
        self._client = client
        self._worker = worker
        self._name = secrets.token_hex(8)
        self._outbox: asyncio.Queue[Play | Tell] = asyncio.Queue()
        self._serving: set[asyncio.Task[None]] = set()
        self.matches: dict[str, tuple[Coordinator, asyncio.Future[None]]] = {}

    async def _remotely(self, function: Any, *arguments: Any) -> Any:
        results = await self._client.run(function, self._name, *arguments, workers=[self._worker])
        return results[self._worker]

    async def open(self, setup: Setup) -> None:
        try:
            problem = await self._remotely(station.open_station, pickle.dumps(setup))
        except ImportError as error:
            problem = f"It lacks a package: {error}."
        if problem:
            raise InputError(f"The worker at {self._worker} cannot play. {problem}")

    async def close(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._remotely(station.close_station), _CONNECT_SECONDS)

    async def play(self, spec: MatchSpec, progress: SavedPlay, coordinator: Coordinator) -> None:
        ended = asyncio.get_running_loop().create_future()
        self.matches[spec.id] = coordinator, ended
        self._outbox.put_nowait(Play(spec, progress))
        try:
            await ended
        finally:
            del self.matches[spec.id]

    async def _send(self) -> None:
        while True:
            batch = await station.next_batch(self._outbox)
            await self._remotely(station.deliver, pickle.dumps(batch))

    async def _receive(self) -> None:
        while True:
            for message in pickle.loads(await self._remotely(station.collect)):
                if message.match_id not in self.matches:
                    continue
                coordinator, ended = self.matches[message.match_id]
                if isinstance(message, Ask):
                    task = asyncio.create_task(self._serve(coordinator, message))
                    self._serving.add(task)
                    task.add_done_callback(self._serving.discard)
                elif not ended.done():
                    assert isinstance(message, Done)
                    station.resolve(ended, message.error)

    async def _serve(self, coordinator: Coordinator, ask: Ask) -> None:
        try:
            await getattr(coordinator, ask.method)(*ask.arguments)
            self._outbox.put_nowait(Tell(ask.match_id, None))
        except Exception as error:
            self._outbox.put_nowait(Tell(ask.match_id, error))

    async def relay(self) -> None:
        """Carry messages both ways. Returns when the worker can no longer be reached."""
        carriers = [asyncio.create_task(self._send()), asyncio.create_task(self._receive())]
        try:
            await asyncio.wait(carriers, return_when=asyncio.FIRST_COMPLETED)
        finally:
            # Replies that arrived reach the journal in their task's first step, so let each take that step.
            await asyncio.sleep(0)
            tasks = [*carriers, *self._serving]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def give_up_matches(self) -> None:
        for _, ended in self.matches.values():
            if not ended.done():
                ended.set_exception(VenueLost())


class _Cluster:
    def __init__(self, client: Any, setup: Setup, reporter: Reporter) -> None:
        self._client = client
        self._setup = setup
        self._reporter = reporter
        self._links: dict[str, _Link] = {}
        self._relays: set[asyncio.Task[None]] = set()
        self._refused: set[str] = set()
        self._link_of_seed: dict[str, _Link] = {}
        self._deserted = False

    async def _join(self, worker: str) -> None:
        link = _Link(self._client, worker)
        await link.open(self._setup)
        self._links[worker] = link
        self._relays.add(asyncio.create_task(self._relay(worker, link)))

    async def _relay(self, worker: str, link: _Link) -> None:
        await link.relay()
        del self._links[worker]
        self._reporter.warn(f"The worker at {worker} was lost. Its {len(link.matches)} matches resume elsewhere.")
        link.give_up_matches()
        await link.close()

    async def roll_call(self) -> list[InputError]:
        """Open a station on each new worker. Returns why any of them cannot play."""
        workers = (await self._client.nthreads()).keys() - self._links.keys() - self._refused
        outcomes = await asyncio.gather(*map(self._join, workers), return_exceptions=True)
        refusals = {worker: why for worker, why in zip(workers, outcomes, strict=True) if isinstance(why, InputError)}
        self._refused.update(refusals)
        return list(refusals.values())

    async def keep_calling_roll(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_ROLL_CALLS)
            with suppress(Exception):
                for refusal in await self.roll_call():
                    self._reporter.warn(str(refusal))

    async def _link_for(self, seed: str) -> _Link:
        """All matches on one seed go to one worker, for as long as it lasts."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_WITHOUT_WORKERS):
                while not self._links and not self._deserted:
                    await asyncio.sleep(0.1)
        self._deserted = not self._links
        if self._deserted:
            raise Paused("The cluster has no worker that can play.")
        if self._link_of_seed.get(seed) not in self._links.values():
            self._link_of_seed[seed] = min(self._links.values(), key=lambda link: len(link.matches))
        return self._link_of_seed[seed]

    async def play(self, spec: MatchSpec, progress: SavedPlay, coordinator: Coordinator) -> None:
        await (await self._link_for(spec.seed)).play(spec, progress, coordinator)

    async def aclose(self) -> None:
        for relay in self._relays:
            relay.cancel()
        await asyncio.gather(*self._relays, return_exceptions=True)
        await asyncio.gather(*(link.close() for link in self._links.values()))


class ClusterUnreachable(FeltbenchError):
    """No scheduler answers at the address."""


async def _connect(address: str, stack: AsyncExitStack) -> Any:
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise InputError('--cluster needs Dask. Install the extra: pip install ".[cluster]"') from None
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
async def open_cluster(
    address: str, games: Sequence[AnyGame], players: Sequence[PlayerSpec], reporter: Reporter
) -> AsyncIterator[Venue]:
    for player in players:
        if player.kind in ("human", "function"):
            raise InputError(f"{player.name} cannot play on a cluster; only models and bots can.")
    async with AsyncExitStack() as stack:
        cluster = _Cluster(await _connect(address, stack), station.setup_of(games, players), reporter)
        stack.push_async_callback(cluster.aclose)
        for refusal in await cluster.roll_call():
            raise refusal
        stack.callback(asyncio.create_task(cluster.keep_calling_roll()).cancel)
        yield cluster.play
