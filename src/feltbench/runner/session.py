"""A session is a run that is open for play, with its store, its limits and the place where it plays."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Container, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from feltbench.analysis.boards.labels import labels_of
from feltbench.core.errors import InputError, Paused, StorageError
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec
from feltbench.grading.matches import Grading, grade_run
from feltbench.grading.workers import Workers, local_workers
from feltbench.players.models import Pricing, cost_of
from feltbench.players.person import Onlooker, Person
from feltbench.players.sandbox import sandbox_for
from feltbench.players.spec import PlayerSpec
from feltbench.runner.batches.coordinator import BatchCoordinator
from feltbench.runner.batches.opening import goes_in_batches, hosted_providers, open_queues
from feltbench.runner.batches.pending import check_pending
from feltbench.runner.batches.sheet import take_replies
from feltbench.runner.calls.budget import Budget
from feltbench.runner.calls.coordinator import Coordinator, DirectCoordinator
from feltbench.runner.calls.ledger import Ledger, price_list
from feltbench.runner.cluster import open_cluster
from feltbench.runner.cut_offs import raised_limits
from feltbench.runner.dispatch import Dispatcher
from feltbench.runner.match import LoadSaved, Match, Venue
from feltbench.runner.players import OpenPlayers, by_key, open_players, refuse_sheets
from feltbench.runner.progress import Reporter
from feltbench.store.batches import awaited_lines
from feltbench.store.calls import dearest_calls, first_served_models, reprice, unconfirmed_usd
from feltbench.store.cut_offs import questions_lost_to_limits, reopen
from feltbench.store.journal import Journal
from feltbench.store.reader import SavedPlay
from feltbench.store.writer import RunWriter, write_run


class Session:
    """It plays matches at `venue`, but those whose calls go in batches at `batch_venue`, which is always here."""

    def __init__(
        self,
        journal: Journal,
        ledger: Ledger,
        batches: BatchCoordinator,
        venue: Venue,
        batch_venue: Venue,
        workers: Workers,
        players: Mapping[str, PlayerSpec],
        reporter: Reporter,
    ) -> None:
        self.journal = journal
        self._ledger = ledger
        self._direct = DirectCoordinator(ledger, reporter)
        self._batches = batches
        self.workers = workers
        self._venue = venue
        self._batch_venue = batch_venue
        self._players = players
        self._reporter = reporter
        self._begun: set[str] = set()
        self._paused: dict[str, str] = {}
        self._reasons_told: set[str] = set()
        self._waiting_for: dict[str, str] = {}

    @property
    def paused(self) -> dict[str, int]:
        """Return each reason for a pause, with the number of matches that it holds up."""
        return dict(Counter(self._paused.values()))

    def why_paused(self, player_key: str) -> str | None:
        """Return why this player cannot play on for now, or None if it can."""
        return self._ledger.why_paused(player_key) or self._waiting_for.get(player_key)

    async def play(self, specs: Iterable[MatchSpec], count: int) -> None:
        """Play those of `count` matches that are neither finished nor paused."""
        async with self.journal.alone() as writer:
            if lost := questions_lost_to_limits(writer.reader, raised_limits(self._players.values())):
                specs = list(specs)
                reopen(writer, lost & {spec.id for spec in specs})
            done, self._begun = writer.reader.finished_ids(), writer.reader.unfinished_ids()
            awaited = awaited_lines(writer)
        done.update(self._paused)
        if awaited:
            specs = list(specs)
            ours = (spec.id for spec in specs if spec.id in awaited and spec.id not in done)
            self._batches.resume_lines({match_id: awaited[match_id] for match_id in ours})
        self._reporter.planned(count)

        def is_wanted(spec: MatchSpec) -> bool:
            if spec.id in done:
                self._reporter.planned(-1)
            return spec.id not in done

        dispatcher = Dispatcher(self._players, self._batches.players)
        try:
            await dispatcher.play_all(specs, is_wanted, self._play_match)
        except BaseException as error:
            self._ledger.stopped = True
            if not isinstance(error, StorageError | KeyboardInterrupt):
                await self._let_calls_land(
                    self._reporter.patience if isinstance(error, asyncio.CancelledError) else None
                )
            raise
        finally:
            for task in dispatcher.running:
                task.cancel()
            await asyncio.gather(*dispatcher.running, return_exceptions=True)

    async def grade(self, *, reviews: bool = True, bots: bool = False, only: Container[str] | None = None) -> Grading:
        """Store the grades that the run lacks. This comes after play, so that it slows no call that is being timed."""
        return await grade_run(
            self.journal, self.workers, self._reporter.working, reviews=reviews, bots=bots, only=only
        )

    async def _let_calls_land(self, patience: float | None) -> None:
        """Wait for the direct calls in flight, which are paid for whether or not we wait."""
        if calls := self._direct.calls_in_flight:
            self._reporter.inform(f"Stopping once the calls in flight ({calls}) are stored. Ctrl-C gives them up.")
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while self._direct.calls_in_flight:
                    await asyncio.sleep(0.02)

    async def _saved_play(self, match_id: str) -> SavedPlay:
        if match_id not in self._begun:
            self._begun.add(match_id)
            return SavedPlay([], [])
        # A lost worker's call will never be answered.
        self._direct.end_call(match_id)
        async with self.journal.alone() as writer:
            return writer.reader.saved_play(match_id)

    async def _play_match(self, spec: MatchSpec) -> None:
        is_batched = spec.players[0].key in self._batches.players
        venue = self._batch_venue if is_batched else self._venue
        coordinator = self._batches if is_batched else self._direct
        try:
            if spec.id not in self._batches.awaited:
                for player in spec.players:
                    self._ledger.check_not_paused(player.key)
            await venue(spec, partial(self._saved_play, spec.id), coordinator)
            self._reporter.match_finished()
        except Paused as pause:
            self._paused[spec.id] = reason = str(pause)
            if is_batched:
                self._waiting_for[spec.players[0].key] = reason
            if reason not in self._reasons_told and not self._ledger.stopped:
                self._reasons_told.add(reason)
                self._reporter.paused(reason)
        finally:
            self._begun.discard(spec.id)
            coordinator.end_call(spec.id)


@asynccontextmanager
async def open_session(
    folder: Path,
    games: Sequence[AnyGame],
    players: Sequence[PlayerSpec],
    reporter: Reporter,
    *,
    budget_usd: float | None = None,
    cluster: str | None = None,
    batch: bool = False,
    person: Person | None = None,
    onlooker: Onlooker | None = None,
) -> AsyncIterator[Session]:
    """Open a run for play. Whatever can be known to be wrong is raised before the folder is touched."""
    prices = price_list(players, budget_usd)
    if not all(game.is_exam for game in games):
        refuse_sheets(players)
    if batch and cluster:
        raise InputError("--batch leaves a cluster nothing to do. Drop one of them.")
    batched = [player for player in players if goes_in_batches(player, batch)]
    direct = [player for player in players if not goes_in_batches(player, batch)]
    async with AsyncExitStack() as stack:
        hosted = hosted_providers(batched, stack)
        venue: Venue
        workers: Workers
        if cluster:
            workers = await stack.enter_async_context(open_cluster(cluster, games, direct, reporter))
            venue = workers.play
        else:
            workers = stack.enter_context(local_workers())
            venue = _played_here(await stack.enter_async_context(open_players(direct, person, onlooker)))

        sandbox = await sandbox_for(batched, stack)
        writer = stack.enter_context(write_run(folder))
        check_pending(writer, games, [player.entrant() for player in players], reporter.warn)
        for sheet in {player.sheet: None for player in batched if player.kind == "sheet"}:
            take_replies(writer, sheet, reporter.warn)
        journal = Journal(writer)
        stack.push_async_callback(journal.aclose)
        labels = labels_of([*writer.reader.players(), *(player.entrant() for player in players)])
        labelled = {key: replace(player, name=labels[key]) for key, player in by_key(players).items()}
        ledger = Ledger(journal, labelled, prices, _resumed_budget(writer, players, prices, budget_usd), reporter)
        ledger.warnings.served_models |= first_served_models(writer)
        for key, dearest in dearest_calls(writer).items() if budget_usd is not None else ():
            if key in ledger.standings:
                ledger.standings[key].dearest = dearest
        batches = BatchCoordinator(ledger, by_key(batched).keys())
        queues = open_queues(labelled, hosted, journal, batches, reporter, stack)
        in_batches = _played_here(OpenPlayers(by_key(batched), queues, None, None, sandbox, batches.players))
        yield Session(journal, ledger, batches, venue, in_batches, workers, by_key(players), reporter)


def _played_here(players: OpenPlayers) -> Venue:
    async def venue(spec: MatchSpec, saved: LoadSaved, coordinator: Coordinator) -> None:
        await Match(spec, await saved(), players, coordinator).play()

    return venue


def _resumed_budget(
    writer: RunWriter, players: Sequence[PlayerSpec], prices: Mapping[str, Pricing | None], limit: float | None
) -> Budget | None:
    """Bring the stored players' names and prices up to date, and return the budget with what they have spent."""
    for player in players:
        if player.settings.display_name:
            writer.set_display_name(player.entrant())
        if price := prices.get(player.key):
            reprice(writer, player.key, price.name, partial(cost_of, price))
    spent = writer.reader.spent_usd() + sum(line.usd for line in awaited_lines(writer).values())
    return None if limit is None else Budget(limit, spent, unconfirmed_usd(writer))
