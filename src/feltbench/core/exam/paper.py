"""A paper is an exam's questions seed by seed. The standard one ships solved in a file."""

import lzma
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from feltbench.core.chance import hash_hex
from feltbench.core.errors import CheckFailed, InputError
from feltbench.core.exam.exam import STANDARD_PAPER, AnyExam, Exam
from feltbench.core.question import Question
from feltbench.core.seeds import STANDARD_SEED

DEFAULT_QUESTIONS = Exam.default_questions


def paper_of(seed_text: str) -> str:
    """Name the paper that a `--seed` text sets. The name is too short to find the text from."""
    seed_text = unicodedata.normalize("NFC", seed_text)
    return STANDARD_PAPER if seed_text == STANDARD_SEED else f"private {hash_hex(f'paper:{seed_text}')[:4]}"


def seeds_needed(exam: AnyExam, questions: int) -> int:
    return -(-questions // exam.per_seed)


def as_stored(exam: AnyExam, question: Question) -> Question:
    """Return a newly solved question exactly as it will be once it has been stored and read back."""
    return Question.from_json(replace(question, grader_version=exam.grader_version).to_json())


def solved(exam: AnyExam, seed: str, number: int) -> list[Question]:
    questions = [as_stored(exam, question) for question in exam.questions(seed, number)]
    if (scored := sum(question.scored for question in questions)) != exam.per_seed:
        raise CheckFailed(f"{exam.title}: a seed gave {scored} scored questions, and per_seed is {exam.per_seed}.")
    return questions


def first_questions(by_seed: Iterable[Sequence[Question]], count: int) -> list[list[Question]]:
    """Take `count` scored questions, with the unscored ones before the next. A higher count only adds."""
    paper: list[list[Question]] = []
    for questions in by_seed:
        paper.append([])
        for question in questions:
            if question.scored and not count:
                break
            count -= question.scored
            paper[-1].append(question)
        if not count:
            break
    return paper


def shipped(exam: AnyExam) -> Iterator[list[Question]]:
    """Yield the standard exam's first seeds, reading only as far as they are asked for."""
    if exam.standard_file and exam.standard_file.is_file():
        with lzma.open(exam.standard_file, "rt", encoding="utf-8", newline="\n") as lines:
            for line in lines:
                if not line.startswith("{"):
                    raise InputError(f"{exam.standard_file} is of an earlier release. Its game must make it again.")
                yield [Question.from_json(text) for text in line.split("\t")]


def write_shipped(path: Path, by_seed: Iterable[Sequence[Question]]) -> None:
    """Write a line for each seed, with a tab between its questions."""
    text = "".join("\t".join(question.to_json() for question in questions) + "\n" for questions in by_seed)
    path.write_bytes(lzma.compress(text.encode()))
