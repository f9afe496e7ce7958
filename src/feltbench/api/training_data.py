"""These functions write questions as data to train on."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing

from feltbench.api.playing import blocking, reporter_for
from feltbench.api.stored import PathLike, as_path
from feltbench.config.plan import MAX_QUESTIONS
from feltbench.core.errors import InputError, brief, unknown_name
from feltbench.formats.exporting import staged
from feltbench.grading.workers import Workers, local_workers
from feltbench.runner.cluster import open_cluster
from feltbench.training.files import writer_for
from feltbench.training.rows import LAYOUTS, Row
from feltbench.training.selection import QuestionFilter
from feltbench.training.supply import exams_named, standard_paper, training_rows, training_seed


async def questions_async(
    games: str | Sequence[str] = (),
    *,
    seed: str,
    format: str,
    out: PathLike,
    questions: int | None = None,
    advanced: bool = False,
    topics: str | Sequence[str] = (),
    difficulties: str | Sequence[str] = (),
    cluster: str | None = None,
    progress: bool = False,
) -> int:
    """Write so many `questions` of each game, and return the number of rows. None repeats, or is the standard exam's.

    `format` is `sft`, `preference` or `prompts`, and `out` ends in `.jsonl` or `.parquet`. `topics` and `difficulties`
    keep only such questions. With no game named, the games that have none of them are passed over.
    """
    layout, path = format.strip().lower(), as_path(out)
    if layout not in LAYOUTS:
        raise unknown_name("format", format, LAYOUTS)
    if questions is not None and (not isinstance(questions, int) or not 1 <= questions <= MAX_QUESTIONS):
        raise InputError(f"questions is a whole number from 1 up to {MAX_QUESTIONS:,}, not {brief(questions)}.")
    seed, write, exams = training_seed(seed), writer_for(path), exams_named(games, advanced)
    async with AsyncExitStack() as stack:
        file = stack.enter_context(staged(path))
        reporter = stack.enter_context(reporter_for(progress, noun=None))
        workers: Workers
        if cluster:
            workers = await stack.enter_async_context(open_cluster(cluster, exams, [], reporter))
        else:
            workers = stack.enter_context(local_workers())
        papers = {exam: await standard_paper(exam, workers) for exam in exams}
        selection = QuestionFilter.read(topics, difficulties, papers.values())
        counts = {exam: questions or exam.default_questions for exam in selection.exams_with_any(papers, bool(games))}

        async def all_rows() -> AsyncGenerator[Row]:
            for exam, count in counts.items():
                label, done = f"Solving {exam.game.title} questions", 0
                reporter.working(label, done, count)
                async with aclosing(training_rows(exam, papers[exam], seed, count, layout, selection, workers)) as rows:
                    async for row in rows:
                        yield row
                        reporter.working(label, done := done + 1, count)

        async with aclosing(all_rows()) as rows:
            await write(rows, file)
    return sum(counts.values())


def questions(
    games: str | Sequence[str] = (),
    *,
    seed: str,
    format: str,
    out: PathLike,
    questions: int | None = None,
    advanced: bool = False,
    topics: str | Sequence[str] = (),
    difficulties: str | Sequence[str] = (),
    cluster: str | None = None,
    progress: bool = False,
) -> int:
    """Do what `questions_async` does, for code that has no event loop."""
    return blocking(
        questions_async(
            games,
            seed=seed,
            format=format,
            out=out,
            questions=questions,
            advanced=advanced,
            topics=topics,
            difficulties=difficulties,
            cluster=cluster,
            progress=progress,
        )
    )
