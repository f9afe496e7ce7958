"""This module answers one `prompts` row, and says what the answer earns. The row holds the answer key."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from feltbench.core.errors import InputError
from feltbench.core.game import match_spec
from feltbench.core.grader import Grade
from feltbench.core.question import Question
from feltbench.core.registry import load_exam
from feltbench.match.stepper import Stepper
from feltbench.training.completions import Completion, reply_in
from feltbench.training.seating import ReplyLike, agent, as_reply, chat_messages

_exam = cache(load_exam)


class Mark(NamedTuple):
    """An exam's skill or mastery is the mean of its questions' `score`, each weighted by its `weight`."""

    score: float
    weight: float
    grade: Grade
    answer: str | None
    """This is the label of the move that was given, or None if no reply was usable."""


def question_in(row: Mapping[str, Any]) -> Question:
    key = row.get("answer_key") if isinstance(row, Mapping) else None
    if isinstance(key, str) and key.startswith("["):
        raise InputError(
            "This row was written by Feltbench 1.1, whose answer keys cannot be read any more. "
            "Write the file again: feltbench questions --format prompts --seed TEXT -o FILE"
        )
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        if isinstance(key, str) and "game" in row:
            return Question.from_json(key)
    raise InputError('A row needs the "game" and "answer_key" that --format prompts writes.')


def weight_of(question: Question) -> float:
    """Return a question's weight in its exam. Only an advanced question lists `random_losses`."""
    return 1.0 if question.random_losses else question.random_regret


class Answering:
    """It asks as `feltbench exam` does, so an unusable reply is asked for again, up to `retries` times."""

    def __init__(self, row: Mapping[str, Any], retries: int) -> None:
        self.question = question_in(row)
        self.exam = exam = _exam(row["game"], advanced=bool(self.question.random_losses))
        self._match = Stepper(exam, match_spec(exam, "", 0, [agent(retries)], question=self.question))

    @property
    def messages(self) -> list[dict[str, str]]:
        """Return what to send now, which is nothing once the question is answered or its retries are spent."""
        return [] if self._match.is_over else chat_messages(self._match.prompt)

    def answer(self, reply: ReplyLike) -> None:
        self._match.answer(as_reply(reply))

    def mark(self) -> Mark:
        """Mark the answer. A question that is still open is marked as one with no usable reply."""
        match = self._match
        if not match.is_over:
            match.play(match.game.default_move(match.state), fallback=True)
        record = match.record()
        score = match.game.scoring.score(record)
        answer = None if record.steps[0].fallback else self.exam.label(self.question, record.steps[0].move)
        return Mark(score.seats[0].score, score.seats[0].weight, score.grades[0], answer)

    def reward(self, mark: Mark, unit: float, penalty: bool = True) -> float:
        """Return 1 for the best answer, and 0 on average for random play at a question whose weight is `unit`.

        With `penalty`, having no usable reply earns less than any legal answer.
        """
        if mark.answer is not None or not penalty:
            return 1 - (1 - mark.score / 100) * (mark.weight / unit)
        if self.exam.is_advanced:
            return self.exam.scoring.metric.score.bounds[0] / 100
        return (self.question.worst.value - self.question.best.value) / unit


def question_reward(completion: Completion, row: Mapping[str, Any]) -> float:
    """Score a completion against a row of `--format prompts`. It is text, a move, or a list of chat messages.

    The reward is the answer's skill or mastery ÷ 100, so the best earns 1 and random play 0 on average. A completion
    that does not end with a legal move earns 1 less than the worst move, or -2 at an advanced question. It cannot
    earn an exam's 0, which would pay a model to refuse wherever its answer is worse than random play.
    """
    answering = Answering(row, retries=0)
    answering.answer(reply_in(completion))
    return answering.reward(answering.mark(), weight_of(answering.question))


def question_rewards(
    completions: Sequence[Completion], game: Sequence[str], answer_key: Sequence[str], **_: Any
) -> list[float]:
    """Give `question_reward` for a batch, from the arguments that TRL's trainers pass to a reward function."""
    batch = zip(completions, game, answer_key, strict=True)
    return [question_reward(completion, {"game": name, "answer_key": key}) for completion, name, key in batch]
