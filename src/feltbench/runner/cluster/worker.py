"""Playing on a Dask cluster: a worker's side. It plays matches, and asks the driver before and after every call."""

import asyncio
import pickle
import time
import traceback
from collections.abc import Sequence
from contextlib import AsyncExitStack
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar

from feltbench.core.errors import FeltbenchError, InputError
from feltbench.core.facts import Answered, Fact
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.records import MatchSpec
from feltbench.core.registry import Recipe, build
from feltbench.players.backend import Fault
from feltbench.players.spec import PlayerSpec
from feltbench.runner.match import Match
from feltbench.runner.players import OpenPlayers, open_players
from feltbench.store.reader import SavedPlay

T = TypeVar("T")

_LONG_POLL_SECONDS = 1.0
_SECONDS_WITHOUT_DRIVER = 120.0


class Setup(NamedTuple):
    feltbench_version: str
    games: dict[str, Recipe]
    """By setup key."""
    players: Sequence[PlayerSpec]


class Play(NamedTuple):
    spec: MatchSpec
    progress: SavedPlay


class Ask(NamedTuple):
    """A call of one of `Coordinator`'s methods. A match has one at a time."""

    match_id: str
    method: str
    arguments: tuple[Any, ...]


class Tell(NamedTuple):
    match_id: str
    error: BaseException | None


class Done(NamedTuple):
    match_id: str
    error: BaseException | None


def setup_of(games: Sequence[AnyGame], players: Sequence[PlayerSpec]) -> Setup:
    named = {setup_key(game): Recipe.of(game) for game in games}
    return Setup(version("feltbench"), named, players)


async def next_batch(queue: asyncio.Queue[T]) -> list[T]:
    return [await queue.get(), *(queue.get_nowait() for _ in range(queue.qsize()))]


def resolve(future: asyncio.Future[None], error: BaseException | None) -> None:
    if error:
        future.set_exception(error)
    else:
        future.set_result(None)


class _RemoteCoordinator:
    def __init__(self, match_id: str, station: "_Station") -> None:
        self._match_id = match_id
        self._station = station

    async def _ask(self, method: str, *arguments: Any) -> None:
        told = self._station.asked[self._match_id] = asyncio.get_running_loop().create_future()
        self._station.outbox.put_nowait(Ask(self._match_id, method, arguments))
        await told

    async def commit(self, facts: Sequence[Fact]) -> None:
        await self._ask("commit", facts)

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> None:
        await self._ask("admit", match_id, player_key, most_input, most_output)

    async def answered(self, facts: Sequence[Fact], answer: Answered) -> None:
        await self._ask("answered", facts, answer)

    async def faulted(self, match_id: str, fault: Fault) -> None:
        await self._ask("faulted", match_id, fault)


class _Station:
    def __init__(self, name: str, lineup: OpenPlayers, stack: AsyncExitStack) -> None:
        self._lineup = lineup
        self._stack = stack
        self._matches: set[asyncio.Task[None]] = set()
        self.outbox: asyncio.Queue[Ask | Done] = asyncio.Queue()
        self.asked: dict[str, asyncio.Future[None]] = {}
        self.last_heard = time.monotonic()
        self._watchdog = asyncio.create_task(self._close_if_forgotten(name))

    async def _close_if_forgotten(self, name: str) -> None:
        while name in _stations and time.monotonic() - self.last_heard < _SECONDS_WITHOUT_DRIVER:
            await asyncio.sleep(_LONG_POLL_SECONDS)
        await close_station(name)

    def take(self, message: Play | Tell) -> None:
        if isinstance(message, Tell):
            resolve(self.asked.pop(message.match_id), message.error)
        else:
            task = asyncio.create_task(self._play(*message))
            self._matches.add(task)
            task.add_done_callback(self._matches.discard)

    async def _play(self, spec: MatchSpec, progress: SavedPlay) -> None:
        failure: Exception | None = None
        try:
            await Match(spec, progress, self._lineup, _RemoteCoordinator(spec.id, self)).play()
        except FeltbenchError as error:
            failure = error
        except Exception:
            failure = RuntimeError(f"A match failed on a worker:\n{traceback.format_exc()}")
        self.outbox.put_nowait(Done(spec.id, failure))

    async def aclose(self) -> None:
        for task in self._matches:
            task.cancel()
        await asyncio.gather(*self._matches, return_exceptions=True)
        await self._stack.aclose()


_stations: dict[str, _Station] = {}


async def open_station(name: str, packed_setup: bytes) -> str | None:
    """Returns why this worker cannot play, if it cannot. Keys come from its own environment."""
    setup: Setup = pickle.loads(packed_setup)
    stack = AsyncExitStack()
    try:
        games = [build(game) for game in setup.games.values()]
        if setup_of(games, setup.players) != setup:
            raise InputError("Its version of Feltbench, or of a game, is not the driver's.")
        _stations[name] = _Station(name, await stack.enter_async_context(open_players(setup.players)), stack)
    except InputError as error:
        return str(error)
    return None


async def close_station(name: str) -> None:
    if station := _stations.pop(name, None):
        await station.aclose()


async def deliver(name: str, packed: bytes) -> None:
    for message in pickle.loads(packed):
        _stations[name].take(message)


async def collect(name: str) -> bytes:
    station = _stations[name]
    station.last_heard = time.monotonic()
    try:
        async with asyncio.timeout(_LONG_POLL_SECONDS):
            return pickle.dumps(await next_batch(station.outbox))
    except TimeoutError:
        return pickle.dumps([])
