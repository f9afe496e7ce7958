"""A cluster's workers run these tasks, and a plugin keeps a run's players open between them."""

import asyncio
import concurrent.futures
import pickle
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from importlib.metadata import version
from typing import Any, TypeAlias, TypeVar, cast

from distributed import Reschedule, WorkerPlugin, get_worker, secede

from feltbench.core.errors import FeltbenchError, InputError
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.records import MatchSpec
from feltbench.core.registry import Recipe, build
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.coordinator import Coordinator
from feltbench.runner.match import Match
from feltbench.runner.players import open_players

T = TypeVar("T")

Outcome: TypeAlias = tuple[Any, Exception | None]

TOPIC = "feltbench"
"""A match asks its driver through events on this topic."""


class UnfitWorker(InputError):
    """A worker lacks a key or a package, or has another version."""


class RunPlugin(WorkerPlugin):
    """Dask installs it on every worker, also on those that join later. Keys come from the worker's own environment."""

    def __init__(self, games: Sequence[AnyGame], players: Sequence[PlayerSpec]) -> None:
        self.name = f"feltbench-{uuid.uuid4().hex}"
        # Packed, so that a worker without a game's package is refused by name and still starts.
        self._games = {setup_key(game): pickle.dumps(Recipe.of(game)) for game in games}
        self._version = version("feltbench")
        self._specs = players
        self._stack = AsyncExitStack()
        self._matches: dict[str, concurrent.futures.Future[None]] = {}
        self.waiting: dict[str, asyncio.Future[Outcome]] = {}
        self.unfit: UnfitWorker | None = None

    async def setup(self, worker: Any) -> None:
        self._worker, self._loop = worker, asyncio.get_running_loop()
        try:
            keys = [setup_key(build(pickle.loads(recipe))) for recipe in self._games.values()]
            if (version("feltbench"), keys) != (self._version, list(self._games)):
                raise InputError("Its version of Feltbench, or of a game, is not the driver's.")
            self._players = await self._stack.enter_async_context(open_players(self._specs))
        except (InputError, ImportError) as error:
            self.unfit = UnfitWorker(f"The worker at {worker.address} cannot play. {error}")
            raise self.unfit from None

    async def teardown(self, worker: Any) -> None:
        for match in list(self._matches.values()):
            match.cancel()
        await self._stack.aclose()

    def transition(self, key: Any, start: str, finish: str, **_: Any) -> None:
        # Dask cannot stop a running task. It only releases it, as when its driver has gone.
        if finish == "released" and (match := self._matches.get(key)):
            match.cancel()

    def play(self, spec: MatchSpec) -> None:
        """Play a match from a task's thread. Matches share the worker's event loop, and so their connections."""
        if any(player.kind != "bot" for player in spec.players):
            # It mostly waits, so it leaves its thread's place to the next task.
            secede()
        key = self._worker.get_current_task()
        self._matches[key] = asyncio.run_coroutine_threadsafe(self._play(spec), self._loop)
        try:
            self._matches[key].result()
        except concurrent.futures.CancelledError:
            raise Reschedule from None
        finally:
            del self._matches[key]

    async def _play(self, spec: MatchSpec) -> None:
        driver = _Driver(partial(self._ask, spec.id, uuid.uuid4().hex))
        await Match(spec, await driver.saved_play(), self._players, cast(Coordinator, driver)).play()

    async def _ask(self, match: str, attempt: str, method: str, *arguments: Any, **named: Any) -> Any:
        answer = self.waiting[ticket := uuid.uuid4().hex] = self._loop.create_future()
        ask = {"run": self.name, "match": match, "attempt": attempt, "ticket": ticket}
        # The scheduler adds the worker's address.
        self._worker.log_event(TOPIC, ask | {"call": pickle.dumps((method, arguments, named))})
        try:
            value, error = await answer
        finally:
            del self.waiting[ticket]
        if error:
            raise error
        return value


class _Driver:
    """It stands for the driver's coordinator, and each method is called there."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        self._ask = ask

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._ask, method)


def deliver(plugin: str, answers: Mapping[str, Outcome], dask_worker: Any) -> None:
    """Hand matches their driver's answers, by ticket."""
    for ticket, outcome in answers.items():
        if (waiting := dask_worker.plugins[plugin].waiting.get(ticket)) and not waiting.done():
            waiting.set_result(outcome)


def play_match(plugin: str, spec: MatchSpec) -> None:
    """Play a match from where the driver's store has it, so Dask may run the task again after a loss."""
    cast(RunPlugin, get_worker().plugins[plugin]).play(spec)


def run_task(plugin: str, work: Callable[[], T]) -> tuple[str, T | None, FeltbenchError | None]:
    """Return the worker's address, and the result or an expected error, which Dask would log if it were raised."""
    worker = get_worker()
    try:
        if unfit := cast(RunPlugin, worker.plugins[plugin]).unfit:
            raise unfit
        return worker.address, work(), None
    except FeltbenchError as error:
        return worker.address, None, error
