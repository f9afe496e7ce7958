"""A player is sent the game's words in its own wording, the reply format, and the valid actions."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from feltbench.core.calls import Message, Rejection, Reply, ToolResult
from feltbench.core.display.view import Wording
from feltbench.core.errors import unknown_name
from feltbench.core.exam.advanced import AdvancedExam
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision
from feltbench.match.replies.thinking import split_thinking

STANDARD_WORDING = "standard"

EXPLANATION = "explanation"
"""Some providers refuse a request for `reasoning`, which they take for the model's own thinking."""

_REPLY_FORMAT = (
    f'Reply with one JSON object and nothing else. Give a short "{EXPLANATION}" first, '
    'then your "action" and any fields that it needs.'
)
_ECHOED_CHARS = 2000
_ECHOED_CHARS_OF_A_STRATEGY = 12_000
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass(frozen=True, slots=True)
class Prompt:
    """A prompt is one request for a move, with any earlier attempts at the same decision."""

    game: AnyGame
    decision: Decision
    observation: Mapping[str, Any]
    wording: Wording[Any]
    messages: tuple[Message, ...]
    attempt: int = 0
    rejection: Rejection | None = None
    """This says why the last attempt gave no move."""
    tool_calls: int = 0
    """The player has called a tool this many times for the decision."""


def wording_of(game: AnyGame, name: str) -> Wording[Any]:
    if name == STANDARD_WORDING:
        return game.view
    if name not in game.wordings:
        raise unknown_name(f"wording of {game.title}", name, [STANDARD_WORDING, *game.wordings])
    return game.wordings[name]


def valid_actions_line(decision: Decision, wording: Wording[Any]) -> str:
    return f"Valid actions: {', '.join(wording.in_its_terms(list(decision.actions)))}"


def system_prompt(game: AnyGame, wording: str = STANDARD_WORDING) -> str:
    return _system_prompt(wording_of(game, wording))


@lru_cache(maxsize=256)
def _system_prompt(wording: Wording[Any]) -> str:
    return f"{wording.rules().strip()}\n\n{_REPLY_FORMAT}"


def _formats(game: AnyGame, wording: Wording[Any], observation: Mapping[str, Any], decision: Decision) -> str:
    lines = [
        _as_json({EXPLANATION: "...", **wording.in_its_terms(move)})
        for move in game.view.formats(observation, decision)
    ]
    return "\n".join(["Reply format (fill in your own move):", *lines])


def first_prompt(
    game: AnyGame, decision: Decision, observation: Mapping[str, Any], settings: Mapping[str, Any] | None = None
) -> Prompt:
    """`settings` are the player's, of which `wording`, `template` and `instructions` shape its prompts."""
    settings = settings or {}
    name = settings.get("wording", STANDARD_WORDING)
    wording = wording_of(game, name)
    parts = {
        "position": wording.position(observation, decision).strip(),
        "formats": _formats(game, wording, observation, decision),
        "valid_actions": valid_actions_line(decision, wording),
    }
    system = system_prompt(game, name)
    request = "{position}\n\n{formats}\n{valid_actions}".format_map(parts)
    if template := settings.get("template"):
        from feltbench.match.templates import fill_template

        parts |= {"rules": wording.rules().strip(), "reply_format": _REPLY_FORMAT}
        facts = {"game": game.name, "kind": decision.kind, "observation": observation}
        system, request = fill_template(template, system, parts | facts)
    if instructions := settings.get("instructions"):
        system = f"{system}\n\n{instructions}"
    return Prompt(game, decision, observation, wording, (Message("system", system), Message("user", request)))


def request_prompt(
    game: AnyGame, observation: Mapping[str, Any], decision: Decision, wording: str = STANDARD_WORDING
) -> str:
    return first_prompt(game, decision, observation, {"wording": wording}).messages[1].text


def asked_again(prompt: Prompt, reply: Reply, rejection: Rejection) -> Prompt:
    # The echo is bounded so that a rambling model does not fill its own context. Some providers refuse an empty one.
    most = _ECHOED_CHARS_OF_A_STRATEGY if isinstance(prompt.game, AdvancedExam) else _ECHOED_CHARS
    echo = split_thinking(reply.text)[0].strip()[-most:] or "(no answer)"
    reason = prompt.wording.in_its_terms(" ".join(rejection.reason.split()))
    actions = valid_actions_line(prompt.decision, prompt.wording)
    again = f"That was not accepted. {reason}\nReply again with one JSON object.\n{actions}"
    messages = (*prompt.messages, Message("assistant", echo), Message("user", again))
    return replace(prompt, messages=messages, attempt=prompt.attempt + 1, rejection=rejection)


def with_tool_results(prompt: Prompt, reply: Reply, results: Sequence[ToolResult]) -> Prompt:
    called = Message("assistant", (*filter(None, [reply.text]), *reply.tool_calls))
    messages = (*prompt.messages, called, Message("tool", tuple(results)))
    return replace(prompt, messages=messages, tool_calls=prompt.tool_calls + len(results))
