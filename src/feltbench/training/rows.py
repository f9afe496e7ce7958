"""A question as a row of training data, in the chat layouts that TRL and Hugging Face `datasets` read."""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

from feltbench.core.chance import Chance
from feltbench.core.exam.exam import AnyExam
from feltbench.core.grader import Grade
from feltbench.core.question import Answer, Question
from feltbench.match.prompts import first_prompt
from feltbench.training.seating import chat_messages

Row: TypeAlias = dict[str, Any]
_Chat: TypeAlias = list[dict[str, str]]

PROMPTS = "prompts"


def _reply(answer: Answer) -> _Chat:
    """The move alone. A solver has no reasoning to show, and made-up reasoning would be learnt as well."""
    return [{"role": "assistant", "content": json.dumps(answer.move, ensure_ascii=False)}]


def _a_mistake(question: Question) -> Answer:
    """One drawn from all the mistakes, since always the worst would teach only to shun blunders."""
    best = question.best
    mistakes = [
        answer
        for answer in question.answers
        if Grade(best.value - answer.value, best.label, error=(answer.error**2 + best.error**2) ** 0.5).is_mistake
    ]
    return Chance(question.id, "rejected").choice(mistakes or [question.worst])


def _sft(prompt: _Chat, question: Question) -> Row:
    return {"messages": prompt + _reply(question.best)}


def _preference(prompt: _Chat, question: Question) -> Row:
    return {"prompt": prompt, "chosen": _reply(question.best), "rejected": _reply(_a_mistake(question))}


def _prompts(prompt: _Chat, question: Question) -> Row:
    return {"prompt": prompt, "answer_key": question.to_json()}


LAYOUTS: dict[str, Callable[[_Chat, Question], Row]] = {"sft": _sft, "preference": _preference, PROMPTS: _prompts}


def prompt_of(exam: AnyExam, question: Question) -> _Chat:
    return chat_messages(first_prompt(exam, question.decision, question.observation))


def row_of(exam: AnyExam, question: Question, seed_number: int, layout: str) -> Row:
    """Rows of one game with the same `seed_number` may share a deal."""
    about = {"id": question.id, "game": exam.name, "topic": question.topic, "seed_number": seed_number}
    return about | LAYOUTS[layout](prompt_of(exam, question), question)
