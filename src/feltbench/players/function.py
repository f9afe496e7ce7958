"""A user's own Python function can be a player."""

import inspect
import time
from dataclasses import replace

from feltbench.core.calls import Reply
from feltbench.players.backend import Request
from feltbench.players.reported import is_report, plain_reply, reported_reply
from feltbench.players.spec import PlayerFunction
from feltbench.players.threads import in_daemon_thread


class FunctionBackend:
    """It calls the function in a thread. On a retry, the request is followed by each refused answer and the reason."""

    def __init__(self, function: PlayerFunction, max_tokens: int) -> None:
        self._function = function
        self.max_tokens = max_tokens

    async def complete(self, request: Request) -> Reply:
        system, *conversation = (message.text for message in request.messages)
        started = time.perf_counter()
        answer = await in_daemon_thread(lambda: self._function(system, "\n\n".join(conversation)))
        if inspect.isawaitable(answer):
            answer = await answer
        reply = reported_reply(answer) if is_report(answer) else plain_reply(answer)
        return replace(reply, latency_ms=(time.perf_counter() - started) * 1000)

    async def aclose(self) -> None:
        """A function has nothing to close."""
