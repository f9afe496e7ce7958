"""The one loop for every player who answers in text: ask, judge, ask again with the reason, and at last fall back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from feltbench.core.errors import FeltbenchError, IllegalMove
from feltbench.core.game import AnyGame
from feltbench.core.play import Decision, Event, Move
from feltbench.core.records import Message, Rejection, Reply
from feltbench.core.replies import NoMove, parse_reply, split_thinking
from feltbench.core.view import request_prompt, system_prompt, valid_actions_line

_ECHOED_CHARS = 2000


class Paused(FeltbenchError):
    """A match cannot go on for now. What it has played is kept, and it resumes from there."""


@dataclass(frozen=True, slots=True)
class Question:
    game: AnyGame
    decision: Decision
    observation: Mapping[str, Any]
    messages: tuple[Message, ...]
    attempt: int = 0
    rejection: Rejection | None = None
    """Why the last attempt gave no move."""


class Outcome(NamedTuple):
    move: Move
    events: list[Event]
    fallback: bool = False


class Answerer(Protocol):
    async def __call__(self, question: Question, /) -> Reply: ...


def first_question(game: AnyGame, decision: Decision, observation: Mapping[str, Any]) -> Question:
    request = request_prompt(game.view, observation, decision)
    return Question(
        game, decision, observation, (Message("system", system_prompt(game.view)), Message("user", request))
    )


def asked_again(question: Question, reply: Reply, rejection: Rejection) -> Question:
    # The echo is bounded so that a rambling model does not fill its own context. Some providers refuse an empty one.
    echo = split_thinking(reply.text)[0].strip()[-_ECHOED_CHARS:] or "(no answer)"
    reason = " ".join(rejection.reason.split())
    again = (
        f"That was not accepted. {reason}\nReply again with one JSON object.\n{valid_actions_line(question.decision)}"
    )
    messages = (*question.messages, Message("assistant", echo), Message("user", again))
    return replace(question, messages=messages, attempt=question.attempt + 1, rejection=rejection)


def judge(game: AnyGame, state: Any, reply: Reply) -> Outcome | Rejection:
    """Play the move that a reply states, or say why there is none."""
    try:
        return Outcome(*game.apply(state, parse_reply(reply)))
    except NoMove as error:
        return Rejection(error.failure, error.failure, str(error))
    except IllegalMove as error:
        return Rejection("illegal", error.kind, error.reason)


def fall_back(game: AnyGame, state: Any) -> Outcome:
    return Outcome(*game.apply(state, game.default_move(state)), fallback=True)


async def ask_for_move(
    question: Question,
    state: Any,
    answer: Answerer,
    retries: int | None,
    on_rejection: Callable[[int, Rejection], None],
) -> Outcome:
    """Play one decision. With `retries` None, as for a person, it asks until the move is legal."""
    game = question.game
    while True:
        reply = await answer(question)
        verdict = judge(game, state, reply)
        if isinstance(verdict, Outcome):
            return verdict
        on_rejection(question.attempt, verdict)
        if question.attempt == retries:
            return fall_back(game, state)
        question = asked_again(question, reply, verdict)
