"""These functions play matches and exams, and say what they would cost before they are paid for."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, Unpack

from feltbench.api.stored import PathLike, Run, as_path, open_run
from feltbench.checks.dry_run import CostEstimate, estimate_plan
from feltbench.checks.players import PlayerCheck, check_each
from feltbench.config.arguments import PlayerLike, RunOptions
from feltbench.config.plan import Plan
from feltbench.config.resolve import make_plan, make_trial
from feltbench.core.errors import FeltbenchError
from feltbench.core.speed.gc_tuning import collecting_seldom
from feltbench.grading.matches import Grading
from feltbench.runner.progress import Reporter
from feltbench.runner.run import run_plan
from feltbench.runner.session import open_session

T = TypeVar("T")

EXAM_FOLDER = Path("runs", "exam")
"""It is always the same, so that the same command resumes and never submits a batch again."""


class RunPaused(FeltbenchError):
    """Some matches are unfinished. `run` has what was played, and the same call resumes."""

    def __init__(self, run: Run, reasons: Mapping[str, int]) -> None:
        super().__init__(" ".join(reasons))
        self.run = run
        self.reasons = dict(reasons)
        """This gives each reason, with the number of matches that it holds up."""


def finished_run(folder: Path, paused: Mapping[str, int]) -> Run:
    if paused:
        raise RunPaused(Run(folder), paused)
    return Run(folder)


def blocking(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        work.close()
        raise RuntimeError("An event loop is running, as in a notebook. Await the _async form, such as run_async.")
    with collecting_seldom():
        return asyncio.run(work)


def folder_for(out: PathLike | None, purpose: str) -> Path:
    """Return the folder that was asked for, or else a new one under ./runs."""
    if out is not None:
        return as_path(out)
    stem = f"{purpose}-{datetime.now():%Y%m%d-%H%M%S}"
    names = (Path("runs", f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    return next(folder for folder in names if not folder.exists())


def reporter_for(
    progress: bool, live: bool = True, noun: tuple[str, str] | None = ("match", "matches")
) -> AbstractContextManager[Reporter]:
    if not progress:
        return nullcontext(Reporter())
    from feltbench.runner.progress_bar import ProgressBar

    return ProgressBar(live, noun)


async def _carry_out(plan: Plan, folder: Path, cluster: str | None, progress: bool) -> Run:
    words = plan.tasks[0].game.scoring.metric.words
    noun = words.match, words.matches
    with reporter_for(progress, all(player.kind != "human" for player in plan.everyone), noun) as reporter:
        is_rationed = plan.settings.batch and plan.settings.budget is not None
        if is_rationed and (rounds := estimate_plan(plan, folder)[0].batch_rounds):
            reporter.inform(str(rounds))
        return finished_run(folder, await run_plan(plan, folder, reporter, cluster))


async def run_async(
    games: str | Sequence[str] = (),
    players: PlayerLike | Sequence[PlayerLike] = (),
    *,
    out: PathLike,
    cluster: str | None = None,
    progress: bool = False,
    **arguments: Unpack[RunOptions],
) -> Run:
    """Play the matches that `out` does not yet hold. Raises `RunPaused` if some cannot be finished now."""
    return await _carry_out(make_plan(games, players, arguments, as_path(out)), as_path(out), cluster, progress)


def run(
    games: str | Sequence[str] = (),
    players: PlayerLike | Sequence[PlayerLike] = (),
    *,
    out: PathLike,
    cluster: str | None = None,
    progress: bool = False,
    **arguments: Unpack[RunOptions],
) -> Run:
    """Call `run_async` from code that has no event loop."""
    return blocking(run_async(games, players, out=out, cluster=cluster, progress=progress, **arguments))


async def exam_async(
    games: str | Sequence[str] = (),
    players: PlayerLike | Sequence[PlayerLike] = (),
    *,
    out: PathLike | None = None,
    cluster: str | None = None,
    progress: bool = False,
    **arguments: Unpack[RunOptions],
) -> Run:
    """Ask the questions that `out` holds no answer to: of the standard exam, or with `seed` of a private one."""
    folder = EXAM_FOLDER if out is None else as_path(out)
    return await _carry_out(make_plan(games, players, arguments, folder, exam=True), folder, cluster, progress)


def exam(
    games: str | Sequence[str] = (),
    players: PlayerLike | Sequence[PlayerLike] = (),
    *,
    out: PathLike | None = None,
    cluster: str | None = None,
    progress: bool = False,
    **arguments: Unpack[RunOptions],
) -> Run:
    """Call `exam_async` from code that has no event loop."""
    return blocking(exam_async(games, players, out=out, cluster=cluster, progress=progress, **arguments))


async def grade_async(
    folder: PathLike, *, bots: bool = False, cluster: str | None = None, progress: bool = False
) -> Grading:
    """Store the grades that a run lacks, or holds only from an older grader. `bots` reviews the bots' seats too."""
    with reporter_for(progress, noun=None) as reporter:
        async with open_session(open_run(folder).folder, [], [], reporter, cluster=cluster) as session:
            return await session.grade(bots=bots)


def grade(folder: PathLike, *, bots: bool = False, cluster: str | None = None, progress: bool = False) -> Grading:
    """Call `grade_async` from code that has no event loop."""
    return blocking(grade_async(folder, bots=bots, cluster=cluster, progress=progress))


def estimate(
    games: str | Sequence[str] = (),
    players: PlayerLike | Sequence[PlayerLike] = (),
    *,
    out: PathLike | None = None,
    exam: bool = False,
    **arguments: Unpack[RunOptions],
) -> list[CostEstimate]:
    """Say what the same arguments would cost in `run` or in `exam`, without calling anyone."""
    folder = as_path(out) if out else None
    return estimate_plan(make_plan(games, players, arguments, folder, exam), folder)


async def check_players_async(
    players: PlayerLike | Sequence[PlayerLike] = (), *, games: str | Sequence[str] = (), **arguments: Unpack[RunOptions]
) -> list[PlayerCheck]:
    """Ask each model a real prompt of these games, with the settings that `run` would give it."""
    return await check_each(*make_trial(games, players, arguments))


def check_players(
    players: PlayerLike | Sequence[PlayerLike] = (), *, games: str | Sequence[str] = (), **arguments: Unpack[RunOptions]
) -> list[PlayerCheck]:
    """Call `check_players_async` from code that has no event loop."""
    return blocking(check_players_async(players, games=games, **arguments))
