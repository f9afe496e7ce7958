"""This is the one way to ask a player for a reply. Runs, training opponents and `check` all use it."""

import asyncio
import json
import re
from typing import Protocol

from feltbench.core.calls import Message, Reply
from feltbench.match.prompts import Prompt
from feltbench.match.tools import PYTHON
from feltbench.players.backend import Backend, Fault, Request
from feltbench.players.models import reply_schema
from feltbench.players.spec import PlayerSpec

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30.0
LONGEST_RETRY_AFTER = 900.0

_FRAMING_TOKENS = 16
# Providers put their own instructions on tools before the prompt.
_TOOL_PREAMBLE_TOKENS = 800


class CallGate(Protocol):
    """A gate decides when a call may be sent, and whether one that failed is sent again."""

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> float | None:
        """Wait until a call of at most these tokens may be sent, and return the seconds that it may take."""

    async def faulted(self, match_id: str, fault: Fault) -> None:
        """Wait until the call may be sent again, or raise an error to give it up."""


async def ask(player: PlayerSpec, backend: Backend, prompt: Prompt, gate: CallGate, match_id: str = "") -> Reply:
    """Return the player's reply to a prompt, sending the call again after each fault that the gate allows."""
    request = request_for(player, prompt, match_id)
    while True:
        seconds = await gate.admit(match_id, player.key, most_input_tokens(request), backend.max_tokens)
        try:
            return await _within(seconds, backend, request)
        except Fault as fault:
            await gate.faulted(match_id, fault)


async def _within(seconds: float | None, backend: Backend, request: Request) -> Reply:
    try:
        async with asyncio.timeout(seconds) as timer:
            return await backend.complete(request)
    except TimeoutError:
        if not timer.expired():
            raise
        message = f"No reply within {seconds:g} s. If the model needs longer, raise --timeout."
        raise Fault("timeout", message, may_be_billed=True) from None


def request_for(player: PlayerSpec, prompt: Prompt, match_id: str = "") -> Request:
    """Return what is sent to the player for this prompt."""
    messages, tools = prompt.messages, (PYTHON,) if player.has_tools else ()
    if player.kind != "function" and not player.settings.system_message:
        rules, first, *rest = messages
        messages = (Message("user", f"{rules.text}\n\n{first.text}"), *rest)
    if not player.settings.structured:
        return Request(messages, None, match_id, tools)
    # Each change of schema empties Anthropic's prompt cache.
    has_one_schema = re.search("(?i)claude|anthropic", player.source)
    schema = reply_schema(prompt.game, None if has_one_schema else prompt.decision, prompt.wording)
    return Request(messages, schema, match_id, tools)


def most_input_tokens(request: Request) -> int:
    """Return an upper bound on a request's tokens: no tokenizer makes more tokens than there are bytes."""
    texts = [str(part) for message in request.messages for part in message.parts] + (
        [json.dumps(request.schema)] if request.schema else []
    )
    offered = sum(len(json.dumps(tool)) + _TOOL_PREAMBLE_TOKENS for tool in request.tools)
    return offered + sum(len(text.encode(errors="replace")) + _FRAMING_TOKENS for text in texts)


def backoff(fault: Fault, retries: int, jitter: float = 0.0) -> float:
    """Return the seconds to wait before a failed call is sent again. `jitter` lies between 0 and 1."""
    doubling: float = min(LONGEST_BACKOFF, FIRST_BACKOFF * 2 ** min(retries, 32))
    return max(doubling * (1 - jitter / 2), (fault.retry_after or 0) * (1 + jitter / 5))


class Unrecorded:
    """This gate is for one call outside a run. It stores nothing, and raises the fault after its last retry."""

    def __init__(self, player: PlayerSpec, retries: int) -> None:
        self._timeout = player.settings.timeout
        self._allowed = retries
        self._retries = 0

    async def admit(self, match_id: str, player_key: str, most_input: int, most_output: int) -> float:
        return self._timeout

    async def faulted(self, match_id: str, fault: Fault) -> None:
        if not fault.passing or self._retries == self._allowed or (fault.retry_after or 0) > LONGEST_RETRY_AFTER:
            raise fault
        await asyncio.sleep(backoff(fault, self._retries))
        self._retries += 1
