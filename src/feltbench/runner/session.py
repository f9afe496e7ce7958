"""A run that is open for play: its store, its limits, and the place where its matches are played."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from feltbench.core.errors import StorageError
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec
from feltbench.players.asking import Paused
from feltbench.players.person import Onlooker, Person
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.budget import Budget
from feltbench.runner.calls.coordinator import CallCoordinator, Coordinator, price_list
from feltbench.runner.dispatch import Dispatcher
from feltbench.runner.match import Match
from feltbench.runner.players import by_key, open_players
from feltbench.runner.progress import Reporter
from feltbench.store.journal import Journal
from feltbench.store.reader import Progress
from feltbench.store.writer import write_run

Venue: TypeAlias = Callable[[MatchSpec, Progress, Coordinator], Awaitable[None]]
"""Plays one match, here or on a cluster."""


class VenueLost(Exception):
    """The machine that was playing a match is gone. The match can resume on another."""


class Session:
    def __init__(
        self,
        journal: Journal,
        coordinator: CallCoordinator,
        venue: Venue,
        players: Mapping[str, PlayerSpec],
        reporter: Reporter,
    ) -> None:
        self.journal = journal
        self.coordinator = coordinator
        self._venue = venue
        self._players = players
        self._reporter = reporter
        self._begun: set[str] = set()
        self._paused: dict[str, str] = {}
        self._reasons_told: set[str] = set()

    @property
    def paused(self) -> dict[str, int]:
        """Each reason for a pause, with the number of matches that it holds up."""
        return dict(Counter(self._paused.values()))

    async def play(self, specs: Callable[[], Iterable[MatchSpec]]) -> None:
        """Play the matches that are neither finished nor paused. `specs` is called twice, so none need be kept."""
        async with self.journal.alone() as writer:
            done, self._begun = writer.reader.finished_ids(), writer.reader.unfinished_ids()
        done.update(self._paused)
        self._reporter.planned(sum(spec.id not in done for spec in specs()))
        dispatcher = Dispatcher(self._players)
        try:
            await dispatcher.play_all((spec for spec in specs() if spec.id not in done), self._play_match)
        except BaseException as error:
            self.coordinator.stopped = True
            if not isinstance(error, StorageError | KeyboardInterrupt):
                await self._let_calls_land(
                    self._reporter.patience if isinstance(error, asyncio.CancelledError) else None
                )
            raise
        finally:
            for task in dispatcher.running:
                task.cancel()
            await asyncio.gather(*dispatcher.running, return_exceptions=True)

    async def _let_calls_land(self, patience: float | None) -> None:
        """They are paid for whether or not we wait."""
        if calls := self.coordinator.calls_in_flight:
            self._reporter.inform(f"Stopping once the calls in flight ({calls}) are stored. Ctrl-C gives them up.")
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while self.coordinator.calls_in_flight:
                    await asyncio.sleep(0.02)

    async def _progress(self, match_id: str) -> Progress:
        if match_id not in self._begun:
            return Progress([], [])
        async with self.journal.alone() as writer:
            return writer.reader.progress(match_id)

    async def _play_match(self, spec: MatchSpec) -> None:
        while True:
            try:
                if reason := next(filter(None, (self.coordinator.why_paused(seat.key) for seat in spec.players)), None):
                    raise Paused(reason)
                await self._venue(spec, await self._progress(spec.id), self.coordinator)
                self._reporter.match_finished()
                return
            except VenueLost:
                self._begun.add(spec.id)
            except Paused as pause:
                self._paused[spec.id] = reason = str(pause)
                if reason not in self._reasons_told and not self.coordinator.stopped:
                    self._reasons_told.add(reason)
                    self._reporter.paused(reason)
                return
            finally:
                self.coordinator.end_call(spec.id)


@asynccontextmanager
async def open_session(
    folder: Path,
    games: Sequence[AnyGame],
    players: Sequence[PlayerSpec],
    reporter: Reporter,
    *,
    budget_usd: float | None = None,
    cluster: str | None = None,
    person: Person | None = None,
    onlooker: Onlooker | None = None,
) -> AsyncIterator[Session]:
    """Whatever can be known to be wrong is raised before the folder is touched."""
    prices = price_list(players, budget_usd)
    async with AsyncExitStack() as stack:
        venue: Venue
        if cluster:
            from feltbench.runner.cluster.driver import open_cluster

            venue = await stack.enter_async_context(open_cluster(cluster, games, players, reporter))
        else:
            lineup = await stack.enter_async_context(open_players(games, players, person, onlooker))

            def venue(spec: MatchSpec, progress: Progress, coordinator: Coordinator) -> Awaitable[None]:
                return Match(spec, progress, lineup, coordinator).play()

        writer = stack.enter_context(write_run(folder))
        for player in players:
            entrant = player.entrant()
            if entrant.display_name:
                writer.set_display_name(entrant)
            if price := prices.get(entrant.key):
                writer.fill_in_costs(entrant.key, price.cost)
        budget = None if budget_usd is None else Budget(budget_usd, writer.reader.spent_usd())
        journal = Journal(writer)
        stack.push_async_callback(journal.aclose)
        coordinator = CallCoordinator(journal, by_key(players), prices, budget, reporter)
        yield Session(journal, coordinator, venue, by_key(players), reporter)
