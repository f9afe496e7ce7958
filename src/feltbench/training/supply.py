"""This module supplies questions as rows: an exam's own, or fresh ones that the standard exam does not hold."""

import unicodedata
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from itertools import chain, count, islice, zip_longest
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal

from feltbench.config.plan import QUESTIONS_UNTIL_DECIDED, RunSettings
from feltbench.core.chance import hash_int
from feltbench.core.errors import InputError
from feltbench.core.exam.exam import STANDARD_PAPER, AnyExam
from feltbench.core.exam.paper import paper_of, seeds_needed, shipped, solved
from feltbench.core.question import Question
from feltbench.core.registry import Recipe, build_exam, built_in_games, game_type, games_with_advanced_exams, load_exam
from feltbench.core.seeds import STANDARD_SEED, seed_from_text
from feltbench.grading.workers import Workers, local_workers, work_through
from feltbench.training.rows import PROMPTS, Row, prompt_of, row_of
from feltbench.training.selection import QuestionFilter

T = TypeVar("T")

_MOST_MISSES_IN_A_ROW = 1000
_VALUE_DIGITS = 9


def exams_named(games: str | Sequence[str], advanced: bool) -> list[AnyExam]:
    """Return each named game's exam once. With none named, return those that `feltbench exam` sets."""
    names = [game_type(game).name for game in ([games] if isinstance(games, str) else games)]
    names = names or (games_with_advanced_exams() if advanced else built_in_games())
    return [load_exam(name, advanced=advanced) for name in dict.fromkeys(names)]


def training_seed(seed: str | None) -> str:
    """Return the seed without any space around it, so that one text sets the same questions as in an exam."""
    if not isinstance(seed, str) or not (seed := seed.strip()):
        raise InputError("Training questions need a seed: any text of your own.")
    if paper_of(seed) == STANDARD_PAPER:
        raise InputError("That seed is the standard exam's, which must not be trained on. Choose another.")
    return seed


def _marks(exam: AnyExam, question: Question) -> set[int]:
    """Return marks that questions share if they are one position: they read the same, or have the same values.

    The values catch a position that differs only in its suits, its order of moves, or a random number. One value is
    too little to know a position by.
    """
    marks = {hash_int(repr(prompt_of(exam, question)))}
    values = sorted((repr(answer.move), round(float(answer.value), _VALUE_DIGITS)) for answer in question.answers)
    if sum(bool(value) for _, value in values) > 1:
        marks.add(hash_int(repr(values)))
    return marks


def _as_it_is(exam: AnyExam, question: Question, number: int) -> Question:
    return question


def _exam_row(exam: AnyExam, question: Question, number: int) -> Row | None:
    return row_of(exam, question, number, PROMPTS) if question.scored else None


def _training_row(
    exam: AnyExam, question: Question, number: int, layout: str, selection: QuestionFilter
) -> tuple[Row, set[int]] | None:
    if not (difficulty := selection.difficulty_if_wanted(exam, question)):
        return None
    return row_of(exam, question, number, layout, difficulty=difficulty), _marks(exam, question)


def _solve(recipe: Recipe, text: str, number: int, make: Callable[..., T], *arguments: Any) -> tuple[int, list[T]]:
    exam = build_exam(recipe)
    return number, [make(exam, each, number, *arguments) for each in solved(exam, seed_from_text(text, number), number)]


async def _in_order(
    exam: AnyExam, text: str, numbers: Sequence[int], workers: Workers, make: Callable[..., T], *arguments: Any
) -> AsyncGenerator[T]:
    """Yield what `make` makes of each question of these seeds, in the same order however many cores there are."""
    recipe, text = Recipe.of(exam), unicodedata.normalize("NFC", text)
    early: dict[int, list[T]] = {}
    place, jobs = 0, ((recipe, text, number, make, *arguments) for number in numbers)
    async with aclosing(work_through(workers, _solve, jobs)) as batches:
        async for batch in batches:
            early.update(batch)
            while place < len(numbers) and numbers[place] in early:
                for made in early.pop(numbers[place]):
                    yield made
                place += 1


async def standard_paper(exam: AnyExam, workers: Workers) -> list[Question]:
    """Return the questions that ship. If none do, solve as many as an exam asks unless it is told to ask more."""
    numbers = range(seeds_needed(exam, QUESTIONS_UNTIL_DECIDED * exam.default_questions))
    return list(chain.from_iterable(shipped(exam))) or [
        question async for question in _in_order(exam, STANDARD_SEED, numbers, workers, _as_it_is)
    ]


async def training_rows(
    exam: AnyExam,
    standard: Iterable[Question],
    seed: str,
    wanted: int,
    layout: str,
    selection: QuestionFilter,
    workers: Workers,
) -> AsyncGenerator[Row]:
    """Yield rows that repeat neither one another nor a `standard` question. Wanting more only adds rows."""
    taken = {mark for question in standard for mark in _marks(exam, question)}
    numbers = (number for number in count() if (topic := exam.topic_at(number)) is None or selection.has_topic(topic))
    left, misses = wanted, 0
    while left:
        batch = list(islice(numbers, seeds_needed(exam, left)))
        async with aclosing(_in_order(exam, seed, batch, workers, _training_row, layout, selection)) as candidates:
            async for candidate in candidates:
                if candidate and left and taken.isdisjoint(candidate[1]):
                    taken |= candidate[1]
                    left, misses = left - 1, 0
                    yield candidate[0]
                elif left and (misses := misses + 1) > _MOST_MISSES_IN_A_ROW:
                    raise InputError(
                        f"The {exam.title} has too few positions of that kind beyond those of the standard exam. "
                        f"It found {wanted - left:,} of the {wanted:,} that were asked for."
                    )


async def _exam_rows(exam: AnyExam, seed: str, wanted: int, workers: Workers) -> list[Row]:
    seeds = seeds_needed(exam, wanted)
    ready = list(islice(shipped(exam), seeds)) if paper_of(seed) == STANDARD_PAPER else []
    rows = [_exam_row(exam, question, number) for number, asked in enumerate(ready) for question in asked]
    rows += [row async for row in _in_order(exam, seed, range(len(ready), seeds), workers, _exam_row)]
    return list(filter(None, rows))[:wanted]


def prompt_rows(
    games: str | Sequence[str], questions: int | None, seed: str | None, training: bool = False, advanced: bool = False
) -> list[Row]:
    """Return the scored questions that `feltbench exam` asks, or else training ones. The games take turns.

    It can be called with or without an event loop running.
    """
    settings = RunSettings.read({"questions": questions, "seed": seed}, "setting")
    exams, text = exams_named(games, advanced), training_seed(seed) if training else settings.seed or STANDARD_SEED

    async def rows_of(exam: AnyExam, workers: Workers) -> list[Row]:
        wanted = settings.questions or exam.default_questions
        if not training:
            return await _exam_rows(exam, text, wanted, workers)
        standard = await standard_paper(exam, workers)
        return [row async for row in training_rows(exam, standard, text, wanted, PROMPTS, QuestionFilter(), workers)]

    with local_workers() as workers, start_blocking_portal() as portal:
        by_game = [portal.call(rows_of, exam, workers) for exam in exams]
    return [row for turn in zip_longest(*by_game) for row in turn if row]
