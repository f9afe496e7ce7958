"""Questions as data to train on."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing

from feltbench.api.playing import blocking, reporter_for
from feltbench.api.stored import PathLike, as_path
from feltbench.core.errors import InputError, brief, unknown_name
from feltbench.core.exam.exam import AnyExam
from feltbench.core.exam.paper import DEFAULT_QUESTIONS
from feltbench.formats.exporting import staged
from feltbench.grading.workers import OnProgress, Workers, local_workers
from feltbench.runner.cluster import open_cluster
from feltbench.training.files import writer_for
from feltbench.training.rows import LAYOUTS, Row
from feltbench.training.supply import exams_named, training_rows, training_seed


async def _rows(
    exams: Sequence[AnyExam], seed: str, count: int, layout: str, workers: Workers, on_progress: OnProgress
) -> AsyncGenerator[Row]:
    for exam in exams:
        label, done = f"Solving {exam.game.title} questions", 0
        on_progress(label, done, count)
        async with aclosing(training_rows(exam, seed, count, layout, workers)) as rows:
            async for row in rows:
                yield row
                on_progress(label, done := done + 1, count)


async def questions_async(
    games: str | Sequence[str] = (),
    *,
    seed: str,
    format: str,
    out: PathLike,
    questions: int = DEFAULT_QUESTIONS,
    cluster: str | None = None,
    progress: bool = False,
) -> int:
    """Write so many `questions` of each game, none of them the standard exam's. Returns the number of rows.

    `format` is `sft`, `preference` or `prompts`, and `out` ends in `.jsonl` or `.parquet`.
    """
    layout, path = format.strip().lower(), as_path(out)
    if layout not in LAYOUTS:
        raise unknown_name("format", format, LAYOUTS)
    if not isinstance(questions, int) or questions < 1:
        raise InputError(f"questions is a whole number from 1 up, not {brief(questions)}.")
    seed, write, exams = training_seed(seed), writer_for(path), exams_named(games)
    async with AsyncExitStack() as stack:
        file = stack.enter_context(staged(path))
        reporter = stack.enter_context(reporter_for(progress, noun=None))
        workers: Workers
        if cluster:
            workers = await stack.enter_async_context(open_cluster(cluster, exams, [], reporter))
        else:
            workers = stack.enter_context(local_workers())
        async with aclosing(_rows(exams, seed, questions, layout, workers, reporter.working)) as rows:
            await write(rows, file)
    return questions * len(exams)


def questions(
    games: str | Sequence[str] = (),
    *,
    seed: str,
    format: str,
    out: PathLike,
    questions: int = DEFAULT_QUESTIONS,
    cluster: str | None = None,
    progress: bool = False,
) -> int:
    """`questions_async`, for code that has no event loop."""
    return blocking(
        questions_async(
            games, seed=seed, format=format, out=out, questions=questions, cluster=cluster, progress=progress
        )
    )
