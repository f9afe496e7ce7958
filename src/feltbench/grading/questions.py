"""An exam's questions are found in the run or in the shipped standard exam, or else they are solved."""

from collections.abc import Iterable, Sequence
from contextlib import aclosing
from itertools import islice

from feltbench.core.exam.exam import STANDARD_PAPER, AnyExam
from feltbench.core.exam.paper import as_stored, shipped, solved
from feltbench.core.game import setup_key
from feltbench.core.question import Question
from feltbench.core.records import MatchSpec
from feltbench.core.registry import Recipe, build_exam, game_of, recipe_for
from feltbench.grading.workers import OnProgress, Workers, work_through
from feltbench.match.facts import Keyed, Solved
from feltbench.store.journal import Journal


def solve_seed(recipe: Recipe, seed: str, number: int) -> tuple[int, list[Question]]:
    return number, solved(build_exam(recipe), seed, number)


async def questions_for(
    exam: AnyExam, seeds: Sequence[str], journal: Journal, workers: Workers, on_progress: OnProgress
) -> list[list[Question]]:
    """Return the questions seed by seed. Each is stored as soon as it is known, so none is solved twice."""
    setup = setup_key(exam)
    async with journal.alone() as writer:
        stored = writer.reader.questions(setup)
    found = {number: stored[seed] for number, seed in enumerate(seeds) if seed in stored}

    async def keep(new: Sequence[tuple[int, list[Question]]]) -> None:
        found.update(new)
        await journal.commit(Solved(setup, seeds[number], questions) for number, questions in new)

    if exam.options.paper == STANDARD_PAPER and len(found) < len(seeds):
        await keep([pair for pair in enumerate(islice(shipped(exam), len(seeds))) if pair[0] not in found])
    jobs = [(Recipe.of(exam), seed, number) for number, seed in enumerate(seeds) if number not in found]
    label, known, per_seed = f"Solving the {exam.title}", len(found), exam.per_seed
    on_progress(label, 0, len(jobs) * per_seed)
    async with aclosing(work_through(workers, solve_seed, jobs)) as batches:
        async for results in batches:
            await keep(results)
            on_progress(label, (len(found) - known) * per_seed, len(jobs) * per_seed)
    return [found[number] for number in range(len(seeds))]


def solve_again(recipe: Recipe, question: Question, seed: str, number: int) -> Keyed:
    exam = build_exam(recipe)
    return Keyed(seed, as_stored(exam, exam.solve(question, seed, number)))


async def renew_keys(specs: Iterable[MatchSpec], journal: Journal, workers: Workers, on_progress: OnProgress) -> None:
    """Give each question of these matches the key of the present grader. The older keys stay beside it."""
    jobs = {
        (spec.seed, spec.question.id): (recipe_for(spec), spec.question, spec.seed, spec.seed_number)
        for spec in specs
        if spec.question and spec.question.grader_version < game_of(spec).grader_version
    }
    on_progress(label := "Solving the stored questions again", done := 0, len(jobs))
    async with aclosing(work_through(workers, solve_again, jobs.values())) as batches:
        async for keys in batches:
            await journal.commit(keys)
            on_progress(label, done := done + len(keys), len(jobs))
