"""One `prompts` row being answered, and what the answer earns. Nothing is solved: the row holds the answer key."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from feltbench.core.errors import InputError, brief
from feltbench.core.game import match_spec
from feltbench.core.grader import Grade
from feltbench.core.question import Question
from feltbench.core.registry import load_exam
from feltbench.match.stepper import Stepper
from feltbench.training.seating import ReplyLike, agent, as_reply, chat_messages

Completion: TypeAlias = ReplyLike | Sequence[Mapping[str, Any]]

_exam = cache(load_exam)


class Mark(NamedTuple):
    """An exam's skill is the mean of its questions' `skill`, each weighted by its `weight`."""

    skill: float
    weight: float
    grade: Grade
    answer: str | None
    """The label of the move that was given. None if no reply was usable."""


class Sitting:
    """Asks as `feltbench exam` does: an unusable reply is asked for again, up to `retries` times."""

    def __init__(self, row: Mapping[str, Any], retries: int) -> None:
        try:
            game, self.question = row["game"], Question.from_json(row["answer_key"])
        except (KeyError, TypeError, ValueError):
            raise InputError('A row needs the "game" and "answer_key" that --format prompts writes.') from None
        self._exam = exam = _exam(game)
        self._match = Stepper(exam, match_spec(exam, "", 0, [agent(retries)], question=self.question))

    @property
    def messages(self) -> list[dict[str, str]]:
        """What to send now. Empty once the question is answered, or its retries are spent."""
        return [] if self._match.is_over else chat_messages(self._match.prompt)

    def answer(self, reply: ReplyLike) -> None:
        self._match.answer(as_reply(reply))

    def mark(self) -> Mark:
        """A question that is still open is marked as one with no usable reply."""
        match = self._match
        if not match.is_over:
            match.play(match.game.default_move(match.state), fallback=True)
        record = match.record()
        score = match.game.scoring.score(record)
        answer = None if record.steps[0].fallback else self._exam.label(self.question, record.steps[0].move)
        return Mark(score.seats[0].score, score.seats[0].weight, score.grades[0], answer)

    def reward(self, unit: float) -> float:
        """1, less the regret in this unit. No usable reply earns 1 less than the worst move."""
        question, mark = self.question, self.mark()
        if mark.answer is None:
            return (question.worst.value - question.best.value) / unit
        return 1 - mark.grade.regret / unit


def _reply_in(completion: Completion) -> ReplyLike:
    """A completion in chat form is a list of messages, whose last holds the reply."""
    if isinstance(completion, Mapping) and "role" in completion:
        completion = [completion]
    if isinstance(completion, str) or not isinstance(completion, Sequence):
        return completion
    last = completion[-1] if completion else {}
    if not isinstance(last, Mapping):
        raise InputError(f"A completion is text, a move, or a list of chat messages, not {brief(completion)}.")
    content = last.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)


def question_reward(completion: Completion, row: Mapping[str, Any]) -> float:
    """Score a completion against a row of `--format prompts`. It is text, a move, or a list of chat messages.

    The best move earns 1, and random play 0 on average. An unusable reply earns 1 less than the worst move.
    """
    sitting = Sitting(row, retries=0)
    sitting.answer(_reply_in(completion))
    return sitting.reward(sitting.question.random_regret)


def question_rewards(
    completions: Sequence[Completion], game: Sequence[str], answer_key: Sequence[str], **_: Any
) -> list[float]:
    """`question_reward` for a batch, with the arguments that TRL's trainers give a reward function."""
    batch = zip(completions, game, answer_key, strict=True)
    return [question_reward(completion, {"game": name, "answer_key": key}) for completion, name, key in batch]
