"""Tools, their calls and their results are written and read here in OpenAI's chat format."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from feltbench.core.calls import Message, Tool, ToolCall, ToolResult
from feltbench.players.models.calling.call import Json

_THINKING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")


def chat_tool(tool: Tool) -> Json:
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters},
    }


def arguments_of(call: ToolCall) -> Json:
    """Return a call's arguments, or none where they are malformed, since servers refuse to be sent those back."""
    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(call.arguments), dict):
            return arguments
    return {}


def chat_messages(messages: Iterable[Message]) -> Iterator[Json]:
    for said in messages:
        if said.role == "tool":
            results = (part for part in said.parts if isinstance(part, ToolResult))
            yield from ({"role": "tool", "tool_call_id": each.call_id, "content": each.text} for each in results)
        elif calls := said.tool_calls:
            turn = json.loads(calls[0].turn or "{}")
            extras = turn.pop("tool_calls", [{}] * len(calls))
            written = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(arguments_of(call))},
                }
                | extra
                for call, extra in zip(calls, extras, strict=True)
            ]
            yield {"role": "assistant", "content": said.text or None, **turn, "tool_calls": written}
        else:
            yield {"role": said.role, "content": said.text}


def tool_calls_in(pieces: Sequence[Json]) -> tuple[ToolCall, ...]:
    """Gather the calls of a whole message, or of a stream's deltas, with the thinking that must go back with them."""
    calls: dict[Any, Json] = {}
    for piece in pieces:
        listed = piece.get("tool_calls")
        for place, part in enumerate(listed if isinstance(listed, list) else ()):
            if isinstance(part, dict) and isinstance(function := part.get("function") or {}, dict):
                # Some servers give every streamed call the index 0, and tell them apart by id alone.
                index = part.get("index", place)
                key = next(
                    (key for key in reversed(calls) if key[0] == index and part.get("id") in (None, "", key[1])), None
                )
                call = calls.setdefault(key or (index, part.get("id")), {"name": "", "arguments": [], "extra": {}})
                arguments = function.get("arguments") or ""
                call["name"] = call["name"] or str(function.get("name") or "")
                call["arguments"].append(arguments if isinstance(arguments, str) else json.dumps(arguments))
                call["extra"] |= {"extra_content": part["extra_content"]} if part.get("extra_content") else {}
    if not calls:
        return ()
    turn: Json = {"tool_calls": [call["extra"] for call in calls.values()]}
    for field in _THINKING_FIELDS:
        parts = [piece[field] for piece in pieces if piece.get(field)]
        if parts and all(isinstance(part, str) for part in parts):
            turn[field] = "".join(parts)
        elif parts and all(isinstance(part, list) for part in parts):
            turn[field] = [each for part in parts for each in part]
    return tuple(
        ToolCall(
            str(key[1] or f"call_{place}"), call["name"], "".join(call["arguments"]), "" if place else json.dumps(turn)
        )
        for place, (key, call) in enumerate(calls.items())
    )
