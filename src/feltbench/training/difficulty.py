"""A question is as hard as it is for a rule of thumb, which is the exam's `bot:simple`."""

from feltbench.core.exam.exam import AnyExam
from feltbench.core.question import Question
from feltbench.match.selfplay import play_bots

EASY, MEDIUM, HARD = DIFFICULTIES = ("easy", "medium", "hard")

_MASTERIES = (25, 10)
"""A rule of thumb that reaches the first mastery finds a question easy, and one under the second finds it hard."""
_SHARES_RIGHT = (1 / 2, 1 / 4)
"""In an exam with no rule of thumb, these are the same limits on the share of random moves that are right."""


def _level(figure: float, limits: tuple[float, float]) -> str:
    return EASY if figure >= limits[0] else MEDIUM if figure >= limits[1] else HARD


def difficulty_of(exam: AnyExam, question: Question) -> str:
    """A basic question is easy if the rule is right, and hard if the rule does no better than random play."""
    if exam.simple_bot:
        (seat,) = exam.scoring.score(play_bots(exam, question.id, [exam.simple_bot], question=question)).seats
        if exam.is_advanced:
            return _level(seat.score, _MASTERIES)
        return EASY if seat.tallies["best_answers"] else MEDIUM if seat.score > 0 else HARD
    if exam.is_advanced:
        return MEDIUM
    right = sum(answer.weight for answer in question.answers if not question.loss_of(answer))
    return _level(right / sum(answer.weight for answer in question.answers), _SHARES_RIGHT)
