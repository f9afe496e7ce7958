"""These figures come from what a player answered in an exam, and not only from what its answers scored."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from feltbench.core.exam.exam import AnyExam
from feltbench.core.moves import Move
from feltbench.core.question import Question
from feltbench.core.scoring import SeatScore

NO_ANSWER = "no usable answer"


class Given(NamedTuple):
    """A player gave this answer to a question. The `move` is None if it gave no usable one."""

    question: Question
    move: Move | None
    score: SeatScore


@dataclass(frozen=True, slots=True)
class Mistake:
    """So many `answers` made the move `played` where `best` was best, and together they cost so many `points`."""

    played: str
    best: str
    answers: int
    points: float
    """The points of all of a player's mistakes add up to 100 less its skill."""


def mistakes(exam: AnyExam, questions: Iterable[Sequence[Given]]) -> list[Mistake]:
    """Return a player's kinds of mistake in a basic exam, the costliest first. Each item has one question's samples."""
    counts, lost, at_stake = Counter[tuple[str, str]](), defaultdict[tuple[str, str], float](float), 0.0
    for samples in questions:
        for question, move, score in samples:
            at_stake += score.weight / len(samples)
            if not score.raw:
                kind = exam.contrast(question, move) if move else (NO_ANSWER, question.best.move["action"])
                counts[kind] += 1
                lost[kind] += (100 - score.score) * score.weight / len(samples)
    found = [Mistake(*kind, counts[kind], points / at_stake) for kind, points in lost.items()]
    return sorted(found, key=lambda mistake: (-mistake.points, mistake.played, mistake.best))


def agreement(exam: AnyExam, questions: Iterable[Sequence[Given]]) -> float | None:
    """Return how often two samples of one question are the same answer, or None if no question has two."""
    # A basic question lists its answers, and several moves may amount to one of them.
    name: Callable[[Question, Move], str] = (lambda _, move: repr(move)) if exam.is_advanced else exam.label
    shares = []
    for samples in (samples for samples in questions if len(samples) > 1):
        alike = Counter(name(question, move) for question, move, _ in samples if move)
        shares.append(sum(math.comb(count, 2) for count in alike.values()) / math.comb(len(samples), 2))
    return math.fsum(shares) / len(shares) if shares else None
