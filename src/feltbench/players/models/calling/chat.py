"""This reads chat completions, whole or streamed, as the many servers that copy OpenAI's format write them."""

import json
import math
from collections.abc import AsyncIterator
from contextlib import suppress

from feltbench.core.calls import Reply, Usage
from feltbench.core.parsing import read_number
from feltbench.players.models.calling.call import Json
from feltbench.players.models.calling.chat_tools import tool_calls_in
from feltbench.players.models.calling.faults import ProviderError, body_failure
from feltbench.players.models.calling.finish_reasons import concluded

MAX_STREAMED_CHARS = 16 * 2**20

_MOST_TOKENS = 10**9


def read_completion(text: str) -> Reply:
    """Raise `ProviderError` for a response that came with status 200 but holds no answer."""
    body = _parsed(text)
    choices = body.get("choices")
    if not choices and choices != []:
        raise body_failure(body)
    choice = _choice(body)
    if choice is None:
        raise ProviderError("broken_reply", "the response has no choices")
    message = choice.get("message")
    if message is None and choice.get("finish_reason") == "content_filter":
        message = {}
    if not isinstance(message, dict):
        raise ProviderError("broken_reply", "the response has no message")
    return concluded(_reply(body, choice, [message]), streamed=False)


async def read_stream(events: AsyncIterator[str]) -> Reply:
    """`events` gives the data of each server-sent event."""
    body: Json = {}
    ending: Json = {}
    pieces: list[Json] = []
    size, is_done = 0, False
    try:
        async for data in events:
            if is_done := data == "[DONE]":
                continue
            chunk = _parsed(data)
            body |= {name: value for name, value in chunk.items() if value}
            choice = _choice(chunk) or {}
            ending = choice if choice.get("finish_reason") else ending
            if isinstance(delta := choice.get("delta"), dict):
                pieces.append(delta)
                size += 1 + sum(map(len, _said(delta))) + len(str(delta.get("tool_calls") or ""))
            if size > MAX_STREAMED_CHARS:
                raise ProviderError("broken_reply", f"the reply is over {MAX_STREAMED_CHARS:,} characters")
    except ProviderError as failure:
        failure.may_be_billed |= any(any(_said(piece)) or piece.get("tool_calls") for piece in pieces)
        raise
    # A stream that was closed in due form lacks no more than a whole response would.
    return concluded(_reply(body, ending, pieces), streamed=not is_done)


def _parsed(text: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(text), dict):
            if body.get("error"):
                raise body_failure(body)
            return body
    raise ProviderError("broken_reply", f"the response is not a whole JSON object: {text}")


def _choice(body: Json) -> Json | None:
    choices = body.get("choices")
    if not choices or not isinstance(choices, list) or not isinstance(choice := choices[0], dict):
        return None
    if choice.get("error"):
        raise body_failure(choice)
    return choice


def _said(message: Json) -> tuple[str, str, str]:
    """Return the answer, the thinking, and the words of a refusal."""
    content = message.get("content")
    thinking = _text(message.get("reasoning_content") or message.get("reasoning")) or _parts(content, "thinking")
    return _text(content), thinking, _text(message.get("refusal"))


def _reply(body: Json, choice: Json, pieces: list[Json]) -> Reply:
    said = list(map(_said, pieces))
    text, thinking, refusal = ("".join(piece[part] for piece in said) for part in range(3))
    # Groq's streams keep their counts under a name of its own.
    usage = body.get("usage") or _at(body, "x_groq", "usage")
    return Reply(
        text,
        thinking,
        usage=_usage(usage),
        served_model=_word(body.get("model")),
        host=_word(body.get("provider")),
        response_id=_word(body.get("id")),
        finish_reason=_word(choice.get("finish_reason")),
        billed_usd=billed(
            _at(usage, "cost"), _at(usage, "is_byok"), _at(usage, "cost_details", "upstream_inference_cost")
        ),
        refusal=refusal or None,
        tool_calls=tool_calls_in(pieces),
    )


def billed(cost: object, is_own_key: object, upstream_cost: object) -> float | None:
    """Return OpenRouter's bill. With the user's own key at a provider, `cost` is a fee on top of that provider's."""
    parts = [cost or 0, upstream_cost] if is_own_key else [cost]
    amounts = [part for part in parts if isinstance(part, int | float) and 0 <= part < math.inf]
    return float(sum(amounts)) if len(amounts) == len(parts) else None


def _word(value: object) -> str | None:
    return str(value) if value else None


def _text(content: object) -> str:
    return content if isinstance(content, str) else _parts(content, "text")


def _parts(content: object, kind: str) -> str:
    """Return the text of the parts of one kind, where content is a list of typed parts."""
    parts = content if isinstance(content, list) else ()
    return "".join(_text(part.get(kind)) for part in parts if isinstance(part, dict) and part.get("type") == kind)


def _at(tree: object, *path: str) -> object:
    for name in path:
        tree = tree.get(name) if isinstance(tree, dict) else None
    return tree


def _count(usage: object, *path: str) -> int:
    with suppress(ValueError):
        if (given := _at(usage, *path)) and 0 < (count := read_number(given)) < _MOST_TOKENS:
            return int(count)
    return 0


def _usage(usage: object) -> Usage | None:
    """Return None unless the server counted. Some send zeros instead, though no prompt is empty."""
    prompt, output = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    if not prompt:
        return None
    # xAI and Google leave thinking out of completion_tokens, and bill for it.
    uncounted = max(_count(usage, "total_tokens") - prompt - output, 0)
    cached = (
        _count(usage, "prompt_tokens_details", "cached_tokens")
        or _count(usage, "prompt_cache_hit_tokens")
        or _count(usage, "cached_tokens")
    )
    return Usage(
        input=prompt,
        output=output + uncounted,
        cached=cached,
        reasoning=_count(usage, "completion_tokens_details", "reasoning_tokens") or uncounted,
        cache_written=_count(usage, "prompt_tokens_details", "cache_write_tokens"),
    )
