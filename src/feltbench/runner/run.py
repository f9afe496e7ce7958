"""A plan is carried out on all of its seeds, or on only as many as a verdict needs."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from feltbench.analysis.boards.estimators import estimator_for
from feltbench.analysis.boards.pools import load_pools
from feltbench.analysis.boards.ranks import open_places
from feltbench.analysis.statistics.intervals import MIN_SEEDS_TO_STOP
from feltbench.config.plan import Plan, Task
from feltbench.core.exam.exam import Exam
from feltbench.core.exam.paper import first_questions
from feltbench.core.game import setup_key
from feltbench.core.records import MatchSpec
from feltbench.grading.questions import questions_for
from feltbench.players.terminal import TerminalPerson
from feltbench.runner.progress import Reporter
from feltbench.runner.schedule import Schedule
from feltbench.runner.seeds import commit_to, seeds_of
from feltbench.runner.session import Session, open_session
from feltbench.runner.sittings import begin_sittings, end_sittings

_LEAST_SEEDS_BETWEEN_LOOKS = 5


async def run_plan(
    plan: Plan, folder: Path, reporter: Reporter, cluster: str | None = None, announce: bool = True
) -> Mapping[str, int]:
    """Play a plan, and return each reason for a pause with the number of matches that it holds up."""
    games = [task.game for task in plan.tasks]
    budget, person = plan.settings.budget, TerminalPerson()
    async with open_session(
        folder,
        games,
        plan.everyone,
        reporter,
        budget_usd=budget,
        cluster=cluster,
        batch=plan.settings.batch,
        person=person,
    ) as session:
        async with session.journal.alone() as writer:
            series, seeds = seeds_of(plan, writer.reader)
            announcement = commit_to(writer, series, seeds)
            for game in games if plan.settings.until_decided else ():
                writer.mark_watched(setup_key(game))
        if announce:
            reporter.inform(announcement)
        schedule = Schedule(plan, seeds)
        planned = [share for task in plan.tasks for share in schedule.planned(task, len(seeds))]
        async with session.journal.alone() as writer:
            begin_sittings(writer, games, planned)
        if plan.settings.until_decided:
            await _play_until_decided(session, plan, schedule, reporter)
        else:
            await _play(session, schedule, dict.fromkeys(plan.tasks), len(seeds), reporter)
        await session.grade()
        if not session.paused:
            async with session.journal.alone() as writer:
                end_sittings(writer, games, planned, series)
        return session.paused


async def _play(
    session: Session, schedule: Schedule, players: Mapping[Task, set[str] | None], seeds: int, reporter: Reporter
) -> None:
    """Play each task's first `seeds` at the tables of the players named for it. None names all."""
    for task in players:
        if isinstance(task.game, Exam) and task.questions:
            on_seeds = schedule.seeds[: min(seeds, task.seeds)]
            found = await questions_for(task.game, on_seeds, session.journal, session.workers, reporter.working)
            schedule.papers[task] = first_questions(found, task.questions)
    planned = [share for task, named in players.items() for share in schedule.planned(task, seeds, named)]
    async with session.journal.alone() as writer:
        writer.set_planned(planned)

    def matches() -> Iterator[MatchSpec]:
        # Seed by seed, so that a run stopped at any point has treated all players alike.
        for number in range(seeds):
            for task, named in players.items():
                yield from schedule.block(task, number, named) if number < task.seeds else ()

    await session.play(matches(), sum(schedule.count(task, seeds, named) for task, named in players.items()))


def next_look(seeds: int) -> int:
    """Say at how many seeds to look again. Nothing else bears on it, so a resumed run stops where it would have."""
    return max(MIN_SEEDS_TO_STOP, seeds + max(_LEAST_SEEDS_BETWEEN_LOOKS, seeds // 5))


async def _play_until_decided(session: Session, plan: Plan, schedule: Schedule, reporter: Reporter) -> None:
    everyone = {task: [player.key for player in schedule.players_at(task.game)] for task in plan.tasks}
    still_open = {task: set(players) for task, players in everyone.items()}
    seeds = 0
    while still_open:
        seeds = next_look(seeds)
        await _play(session, schedule, still_open, seeds, reporter)
        await session.grade(reviews=False)
        async with session.journal.alone() as writer:
            pools = {pool.key: pool for pool in load_pools(writer.reader, set(schedule.seeds[:seeds]))}
        for task in list(still_open):
            pool = pools.get(setup_key(task.game))
            playing = [player for player in everyone[task] if not session.why_paused(player)]
            places = still_open[task] = open_places(estimator_for(pool), playing, task.margin) if pool else set()
            if session.paused and not places:
                del still_open[task]
            elif not places or seeds >= task.seeds:
                outcome = f"{len(places)} places are still open at the cap of" if places else "no place is open after"
                reporter.inform(f"{task.game.title}: {outcome} {task.extent(seeds)}.")
                del still_open[task]
