"""A row of training data holds one question, in a chat layout that TRL and Hugging Face `datasets` read."""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

from feltbench.core.chance import Chance
from feltbench.core.exam.exam import AnyExam
from feltbench.core.moves import Move
from feltbench.core.question import Question
from feltbench.match.prompts import first_prompt
from feltbench.training.seating import chat_messages

Row: TypeAlias = dict[str, Any]
_Chat: TypeAlias = list[dict[str, str]]

PROMPTS = "prompts"


def _reply(move: Move) -> _Chat:
    """Write the move alone. A solver has no reasoning to show, and made-up reasoning would be learnt as well."""
    return [{"role": "assistant", "content": json.dumps(move, ensure_ascii=False)}]


def _a_mistake(exam: AnyExam, question: Question) -> Move:
    """Draw one of all the mistakes, since always taking the worst would teach only to shun blunders."""
    chance = Chance(question.id, "rejected")
    if exam.is_advanced:
        return exam.random_move(question, chance)
    return chance.choice([answer for answer in question.answers if question.loss_of(answer)] or [question.worst]).move


def _sft(exam: AnyExam, question: Question) -> Row:
    """TRL takes its loss on `completion` alone. Hosted fine-tuning services read `messages` instead."""
    prompt, completion = prompt_of(exam, question), _reply(question.best.move)
    return {"prompt": prompt, "completion": completion, "messages": prompt + completion}


def _preference(exam: AnyExam, question: Question) -> Row:
    chosen, rejected = _reply(question.best.move), _reply(_a_mistake(exam, question))
    return {"prompt": prompt_of(exam, question), "chosen": chosen, "rejected": rejected}


def _prompts(exam: AnyExam, question: Question) -> Row:
    return {"prompt": prompt_of(exam, question), "answer_key": question.to_json()}


LAYOUTS: dict[str, Callable[[AnyExam, Question], Row]] = {"sft": _sft, "preference": _preference, PROMPTS: _prompts}


def prompt_of(exam: AnyExam, question: Question) -> _Chat:
    return chat_messages(first_prompt(exam, question.decision, question.observation))


def row_of(exam: AnyExam, question: Question, seed_number: int, layout: str, **columns: str) -> Row:
    """Return a question's row. Rows of one game with the same `seed_number` may share a deal."""
    about = {"id": question.id, "game": exam.name, "topic": question.topic, **columns, "seed_number": seed_number}
    return about | LAYOUTS[layout](exam, question)
