"""One call to a model, under one total timeout."""

import asyncio
import json
import re

from feltbench.core.calls import Reply
from feltbench.core.editions import FIRST_EDITION
from feltbench.match.prompts import Prompt
from feltbench.players.backend import Backend, Fault, Request
from feltbench.players.models import reply_schema
from feltbench.players.spec import PlayerSpec

_FRAMING_TOKENS = 16


def request_for(player: PlayerSpec, prompt: Prompt, match_id: str = "") -> Request:
    """What to send to a model for this prompt."""
    if not player.settings.structured:
        return Request(prompt.messages, None, match_id)
    # Each change of schema empties Anthropic's prompt cache.
    has_one_schema = prompt.game.edition != FIRST_EDITION and re.search("(?i)claude|anthropic", player.source)
    schema = reply_schema(prompt.game, None if has_one_schema else prompt.decision, prompt.wording)
    return Request(prompt.messages, schema, match_id)


def most_input_tokens(request: Request) -> int:
    """No tokenizer makes more tokens than there are bytes."""
    texts = [message.text for message in request.messages] + ([json.dumps(request.schema)] if request.schema else [])
    return sum(len(text.encode(errors="replace")) + _FRAMING_TOKENS for text in texts)


async def call_model(player: PlayerSpec, backend: Backend, request: Request) -> Reply:
    seconds = player.settings.timeout
    try:
        async with asyncio.timeout(seconds):
            return await backend.complete(request)
    except TimeoutError:
        message = f"No reply within {seconds:g} s. If the model needs longer, raise --timeout."
        raise Fault("timeout", message, may_be_billed=True) from None
