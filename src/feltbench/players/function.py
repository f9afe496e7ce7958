"""A user's own Python function as a player."""

import inspect
import json
import time

from feltbench.core.calls import Reply
from feltbench.match.prompts import Prompt
from feltbench.players.spec import PlayerFunction
from feltbench.players.threads import in_daemon_thread


async def ask_function(function: PlayerFunction, prompt: Prompt) -> Reply:
    """On a retry, the request is followed by each earlier answer and why it was refused."""
    system, *conversation = (message.text for message in prompt.messages)
    started = time.perf_counter()
    answer = await in_daemon_thread(lambda: function(system, "\n\n".join(conversation)))
    if inspect.isawaitable(answer):
        answer = await answer
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, default=str)
    return Reply(text, latency_ms=(time.perf_counter() - started) * 1000)
