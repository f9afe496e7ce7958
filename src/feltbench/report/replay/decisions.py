"""This module gives decision.js a decision's move and grade, and the prompts and replies behind it."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from feltbench.analysis.formatting import dollars, duration, figure
from feltbench.core.calls import Attempt, Message, Reply
from feltbench.core.grader import Grade
from feltbench.core.records import Step
from feltbench.core.scoring import Scale
from feltbench.match.replies.stated import NoMove, parse_reply
from feltbench.match.replies.thinking import split_thinking
from feltbench.match.tools import shown
from feltbench.report.display import amount, spoken
from feltbench.report.replay.frames import Lexicon

_EXPLAINING = ("explanation", "reasoning")


def messages_data(messages: Sequence[Message], lexicon: Lexicon) -> list[tuple[str, int]]:
    return [(said.role, lexicon.text(said.text)) for said in messages]


def _explanation(reply: Reply) -> str:
    """Return what the reply's JSON gives as its reasons, with the escapes undone."""
    try:
        move = parse_reply(reply)
    except NoMove:
        return ""
    return next((move[field].strip() for field in _EXPLAINING if isinstance(move.get(field), str)), "")


def _thinking(apart: str, inline: str) -> str:
    """Some servers send the thinking apart, and leave it in the text as well."""
    apart, inline = apart.strip(), inline.strip()
    return apart if inline in apart else inline if apart in inline else f"{apart}\n\n{inline}"


def _attempt(attempt: Attempt, lexicon: Lexicon) -> dict[str, Any]:
    reply, rejection = attempt.reply, attempt.rejection
    answer, inline = split_thinking(reply.text)
    facts = [
        reply.latency_ms is not None and duration(reply.latency_ms),
        reply.usage and f"{reply.usage.input:,} tokens in, {reply.usage.output:,} out",
        reply.cost_usd and dollars(reply.cost_usd),
        reply.truncated and "cut off at the token limit",
    ]
    ran = [
        (lexicon.text(shown(call)), lexicon.text(result.text if result else ""), bool(result and result.is_error))
        for call, result in zip_longest(reply.tool_calls, attempt.tool_results)
    ]
    return {
        **({"ran": ran} if ran else {}),
        "messages": messages_data(attempt.messages, lexicon),
        "reply": lexicon.text(answer if answer.strip() else reply.refusal or ""),
        "explanation": lexicon.text(_explanation(reply)),
        "thinking": lexicon.text(_thinking(reply.thinking, inline)),
        "facts": " · ".join(fact for fact in facts if isinstance(fact, str)),
        "rejected": rejection and (lexicon.text(spoken(rejection.kind)), lexicon.text(rejection.reason)),
    }


def values_data(values: Mapping[str, float], scale: Scale, lexicon: Lexicon) -> list[tuple[int, str, int]]:
    """List the moves from the best down, each with its value and its place from the worst (0) to the best (100)."""
    ordered = sorted(values.items(), key=lambda item: -item[1])
    worst, best = min(values.values(), default=0), max(values.values(), default=0)
    return [
        (lexicon.text(spoken(name)), figure(scale.format, value), round(100 * (value - worst) / (best - worst or 1)))
        for name, value in ordered
    ]


def verdict_data(grade: Grade, scale: Scale, lexicon: Lexicon) -> dict[str, Any]:
    """`close` marks a move that is not the grader's choice, but is within its error of it."""
    return {
        "lost": amount(scale, grade.regret) if grade.is_mistake else None,
        "regret": round(grade.regret, 4),
        "close": grade.error > 0 and grade.regret > 0 and not grade.is_mistake,
        "best": lexicon.text(spoken(grade.best)),
        **({"remark": lexicon.text(grade.remark)} if grade.remark else {}),
    }


def decision_data(step: Step, move: str, lexicon: Lexicon) -> dict[str, Any]:
    """`move` names what was played."""
    decision: dict[str, Any] = {"step": step.number, "seat": step.seat, "move": lexicon.text(spoken(move))}
    if step.fallback:
        decision["fallback"] = True
    if step.attempts:
        decision["attempts"] = [_attempt(attempt, lexicon) for attempt in step.attempts]
    return decision
