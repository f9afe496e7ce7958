"""A reply is ended by the model, by a filter, or by a failure that must not be scored. This tells which."""

import re
from dataclasses import replace
from typing import Literal, TypeAlias

from feltbench.core.calls import GARBLED, TOOL_CALL, Reply
from feltbench.match.replies.stated import NoMove, stated_in
from feltbench.players.models.calling.faults import ProviderError, Unfinished

Finish: TypeAlias = Literal["stop", "length", "content_filter", "tool_call", "error"]

# In lower case. Gateways pass on the words of the provider behind them, so any of these can come by any route.
_WORDS: dict[Finish, str] = {
    "stop": "stop end_turn stop_sequence completed complete eos eos_token end normal",
    "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "content_filter": """content_filter content_filtered refusal safety recitation blocklist prohibited_content spii
        sensitive guardrail_intervened model_armor""",
    "tool_call": "tool_calls tool_call tool_use function_call",
    "error": "error malformed_response malformed_function_call",
}
_FINISH_OF = {word: finish for finish, words in _WORDS.items() for word in words.split()}
# Gemini's word for an account that is limited. Pydantic AI takes it for a content filter.
_LIMITED_ACCOUNT = "pup_limited_disabled"
# Ollama ends a reply without a word once a token has come about 30 times running. This is matched from the end.
_LOOP = re.compile(r"\s{20}|\s*(\S.{0,23}?)(?:\s*\1){19}", re.DOTALL)
_LOOP_CHARS = 1_000


def concluded(reply: Reply, *, streamed: bool, library_says: Finish | None = None) -> Reply:
    """Return the reply, marked as cut off or refused where it was. An unknown ending raises `ProviderError`."""
    word = (reply.finish_reason or "").lower()
    if word == _LIMITED_ACCOUNT:
        advice = "Google has limited this account under its use policy. Take it up with Google, then run again."
        raise ProviderError("auth", f"the reply ended with {reply.finish_reason}", advice=advice)
    if reply.refusal or (not word and library_says == "content_filter"):
        return replace(reply, refusal=reply.refusal or "content_filter")
    if not word and not reply.usage and _LOOP.match((reply.text or reply.thinking)[: -_LOOP_CHARS - 1 : -1]):
        return replace(reply, finish_reason=GARBLED)
    if not word and (streamed or not _looks_whole(reply)):
        raise Unfinished(reply, streamed=streamed)
    # OpenRouter may call it a plain stop where the provider's own word says more, or the reverse.
    readings = [finish for finish in (library_says, _FINISH_OF.get(word)) if finish] if word else ["stop"]
    finish = next((reading for reading in readings if reading != "stop"), "stop") if readings else "error"
    if finish == "error":
        raise ProviderError("broken_reply", f"the reply ended with {reply.finish_reason}")
    if finish == "content_filter":
        return replace(reply, refusal=reply.finish_reason)
    if finish != "length" and (reply.tool_calls or finish == "tool_call") and not reply.text.strip():
        return replace(reply, finish_reason=TOOL_CALL)
    return replace(reply, truncated=True) if finish == "length" else reply


def _looks_whole(reply: Reply) -> bool:
    if reply.tool_calls or (reply.usage and (reply.text or reply.thinking)):
        return True
    try:
        stated_in(reply)
    except NoMove:
        return False
    return True
