"""Scored questions as rows: an exam's own, or any number of fresh ones that the standard exam does not hold."""

import unicodedata
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from itertools import chain, islice
from typing import TypeAlias

from anyio.from_thread import start_blocking_portal

from feltbench.config.plan import QUESTIONS_UNTIL_DECIDED, RunSettings
from feltbench.core.errors import InputError
from feltbench.core.exam.exam import STANDARD_PAPER, AnyExam, Exam
from feltbench.core.exam.paper import paper_of, seeds_needed, shipped, solved
from feltbench.core.question import Question
from feltbench.core.records import fingerprint
from feltbench.core.registry import Recipe, build, built_in_games, game_type, load_exam
from feltbench.core.seeds import STANDARD_SEED, seed_from_text
from feltbench.grading.workers import Workers, local_workers, work_through
from feltbench.training.rows import PROMPTS, Row, prompt_of, row_of

_Solved: TypeAlias = tuple[Row | None, frozenset[str]]
"""A question's row, or None if it is unscored, and its marks."""

_MOST_REPEATS_IN_A_ROW = 1000
_VALUE_DIGITS = 9


def exams_named(games: str | Sequence[str]) -> list[AnyExam]:
    """Each once. With none named, those of the built-in games."""
    names = [game_type(game).name for game in ([games] if isinstance(games, str) else games)]
    return [load_exam(name) for name in dict.fromkeys(names or built_in_games())]


def training_seed(seed: str | None) -> str:
    """Less any space around it, as an exam's is, so that one text sets the same questions for both."""
    if not isinstance(seed, str) or not (seed := seed.strip()):
        raise InputError("Training questions need a seed: any text of your own.")
    if paper_of(seed) == STANDARD_PAPER:
        raise InputError("That seed is the standard exam's, which must not be trained on. Choose another.")
    return seed


def _marks(exam: AnyExam, question: Question) -> frozenset[str]:
    """Questions that share a mark are one position: they read the same, or their moves have the same values.

    The second catches a position that differs only in its suits, its order of moves, or a random number.
    """
    values = sorted((fingerprint(answer.move), round(answer.value, _VALUE_DIGITS)) for answer in question.answers)
    return frozenset((fingerprint(prompt_of(exam, question)), fingerprint(values)))


def _solve(recipe: Recipe, text: str, number: int, layout: str) -> tuple[int, list[_Solved]]:
    exam = build(recipe)
    assert isinstance(exam, Exam)
    questions = solved(exam, seed_from_text(text, number), number)
    return number, [
        (row_of(exam, question, number, layout) if question.scored else None, _marks(exam, question))
        for question in questions
    ]


async def _in_order(exam: AnyExam, text: str, numbers: range, layout: str, workers: Workers) -> AsyncGenerator[_Solved]:
    """So that the rows are the same however many cores make them."""
    recipe, text = Recipe.of(exam), unicodedata.normalize("NFC", text)
    early: dict[int, list[_Solved]] = {}
    wanted = numbers.start
    async with aclosing(work_through(workers, _solve, ((recipe, text, each, layout) for each in numbers))) as batches:
        async for batch in batches:
            early.update(batch)
            while wanted in early:
                for question in early.pop(wanted):
                    yield question
                wanted += 1


async def _standard_marks(exam: AnyExam, workers: Workers) -> set[str]:
    """Of all that ships; or for a game that ships none, of as many as an exam asks unless told to ask more."""
    marks = {mark for question in chain.from_iterable(shipped(exam)) for mark in _marks(exam, question)}
    if not marks:
        numbers = range(seeds_needed(exam, QUESTIONS_UNTIL_DECIDED * exam.default_questions))
        async for _, more in _in_order(exam, STANDARD_SEED, numbers, PROMPTS, workers):
            marks |= more
    return marks


async def training_rows(exam: AnyExam, seed: str, count: int, layout: str, workers: Workers) -> AsyncGenerator[Row]:
    """A higher count only adds rows."""
    standard = await _standard_marks(exam, workers)
    numbers, repeats = range(0), 0
    while count:
        numbers = range(numbers.stop, numbers.stop + seeds_needed(exam, count))
        async with aclosing(_in_order(exam, seed, numbers, layout, workers)) as questions:
            async for row, marks in questions:
                if row and count and standard.isdisjoint(marks):
                    count, repeats = count - 1, 0
                    yield row
                elif (repeats := repeats + 1) > _MOST_REPEATS_IN_A_ROW:
                    raise InputError(f"The {exam.title} has too few positions beyond those of the standard exam.")


async def _exam_rows(exam: AnyExam, seed: str, count: int, workers: Workers) -> list[Row]:
    seeds = seeds_needed(exam, count)
    ready = list(islice(shipped(exam), seeds)) if paper_of(seed) == STANDARD_PAPER else []
    rows = [row_of(exam, each, number, PROMPTS) for number, asked in enumerate(ready) for each in asked if each.scored]
    rows += [row async for row, _ in _in_order(exam, seed, range(len(ready), seeds), PROMPTS, workers) if row]
    return rows[:count]


def prompt_rows(games: str | Sequence[str], count: int, seed: str | None, training: bool = False) -> list[Row]:
    """The scored questions that `feltbench exam` asks, or else training ones. The games take turns.

    It can be called with or without an event loop running.
    """
    settings = RunSettings.read({"questions": count, "seed": seed}, "setting")
    exams, text = exams_named(games), training_seed(seed) if training else settings.seed or STANDARD_SEED

    async def rows_of(exam: AnyExam, workers: Workers) -> list[Row]:
        if training:
            return [row async for row in training_rows(exam, text, count, PROMPTS, workers)]
        return await _exam_rows(exam, text, count, workers)

    with local_workers() as workers, start_blocking_portal() as portal:
        by_game = [portal.call(rows_of, exam, workers) for exam in exams]
    return list(chain.from_iterable(zip(*by_game, strict=True)))
