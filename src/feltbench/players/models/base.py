"""What every route does around one request: adapt refused settings, explain failures, and keep keys out."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import urlsplit

from feltbench.core.errors import InputError
from feltbench.core.records import Reply
from feltbench.core.text import printable
from feltbench.core.thinking import split_thinking
from feltbench.players.backend import Fault, FaultKind, Request
from feltbench.players.models.connection import Connection
from feltbench.players.models.exchange import Exchange, reserved_field
from feltbench.players.models.faults import Failed, Filtered
from feltbench.players.models.keys import Scrubber
from feltbench.players.models.reasoning import THINKING_ALLOWANCE, is_reasoning, reply_limit, thinking_beyond_limit
from feltbench.players.models.tuning import SCHEMA_WORDS, Tuning
from feltbench.players.spec import PlayerSpec

_QUOTED_CHARS = 300
# A server that keeps to the limit may still count a few tokens past it.
_MISCOUNT = 16
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_EXPLANATIONS: dict[FaultKind, tuple[str, str]] = {
    "rate_limit": ("{host} is limiting requests", "If this lasts, lower --concurrency."),
    "server": ("{host} failed", "Try again later."),
    "timeout": ("{host} gave up waiting for the model", "If this lasts, lower max_tokens or reasoning_effort."),
    "broken_reply": ("{host} sent no usable reply", "If this lasts, check the server and its address."),
    "unreachable": ("Cannot reach {host}", "Check the address, and that the server is running."),
    "auth": ("{host} refused access", "{key_advice}"),
    "quota": ("The quota or credit at {host} is used up", "Add credit or raise the limit, then run again."),
    "not_found": ("{host} has no such model or address", "Check the model's name, and any address: most end in /v1."),
    "context_window": (
        "The prompt and the reply limit do not fit the model's context window",
        "Lower max_tokens, or use a longer context.",
    ),
    "bad_request": ("{host} refused the request", "Check this player's settings."),
}
_REFUSED_SCHEMA = ("{host} refused the reply schema", "Drop --structured, or set structured: false for this player.")


class BaseBackend(ABC):
    def __init__(self, player: PlayerSpec, url: str | None, keys: Iterable[str | None], key_advice: str) -> None:
        """`url` is None where a plugin makes its own connection."""
        settings = player.settings
        self._extra_body = settings.extra_body or {}
        if ours := reserved_field(self._extra_body):
            raise InputError(f"{player.name}: extra_body cannot set {ours}. For the reply limit, use max_tokens.")
        host = urlsplit(url).netloc.rpartition("@")[2] if url else player.source
        self._connection = Connection(url)
        self._scrub = Scrubber([*keys, self._connection.proxy_password])
        self._names = {"host": host, "key_advice": key_advice}
        self._unlimited_thinking = thinking_beyond_limit(player, host)
        self._tuning = Tuning(
            reply_limit(player),
            settings.temperature,
            settings.reasoning_effort,
            limit_field="max_completion_tokens"
            if host.endswith((".openai.com", ".openai.azure.com"))
            else "max_tokens",
            summary=is_reasoning(player),
        )

    @property
    def max_tokens(self) -> int:
        return self._tuning.max_tokens + self._unlimited_thinking

    @abstractmethod
    async def send(self, exchange: Exchange) -> Reply:
        """Make the exchange's one request; or raise `Failed`."""

    async def aclose(self) -> None:
        await self._connection.close()

    async def complete(self, request: Request) -> Reply:
        while True:
            exchange = Exchange(self._connection, request, self._tuning, self._extra_body)
            try:
                return self._finished(await self.send(exchange), exchange)
            except Filtered:
                exchange.notes.append("The provider's content filter stopped the call.")
                return self._finished(Reply(""), exchange)
            except Failed as failure:
                fault = None if self._adapt(failure, exchange) else self._fault(failure, request)
            # Raised out here so that it has no context: the library's own exception may hold a key.
            if fault is not None:
                raise fault

    def _adapt(self, failure: Failed, exchange: Exchange) -> bool:
        """Whether there are now other settings to try."""
        adapted = None
        if failure.kind == "bad_request":
            adapted = exchange.tuning.after_refusal(failure.complaint, exchange.dialect == "chat")
        elif failure.kind == "context_window":
            adapted = exchange.tuning.after_overflow(failure.complaint)
        # Another call may have adapted while this one was in flight, and then its settings stand.
        if adapted is not None and self._tuning is exchange.tuning:
            self._tuning = adapted
        return adapted is not None

    def _fault(self, failure: Failed, request: Request) -> Fault:
        kind = failure.kind
        what, advice = _EXPLANATIONS[kind]
        if request.schema and kind in ("bad_request", "not_found") and SCHEMA_WORDS.search(failure.complaint):
            kind, (what, advice) = "bad_request", _REFUSED_SCHEMA
        said = printable(" ".join(self._scrub.error(failure.said).split())).rstrip(".")
        said = said if len(said) <= _QUOTED_CHARS else said[:_QUOTED_CHARS] + ".."
        status = f" (HTTP {failure.status})" if failure.status else ""
        message = f"{what.format(**self._names)}{status}{said and ': '}{said}. {advice.format(**self._names)}"
        return Fault(kind, message, failure.retry_after)

    def _finished(self, reply: Reply, exchange: Exchange) -> Reply:
        if reply.usage is not None and reply.usage.output > self.max_tokens + _MISCOUNT:
            self._unlimited_thinking = max(THINKING_ALLOWANCE, reply.usage.output)
        text, thinking = self._clean(reply.text), self._clean(reply.thinking)
        notes = " ".join([*exchange.tuning.notes, *exchange.notes])
        return replace(
            reply,
            text=text,
            thinking=thinking or split_thinking(text)[1],
            latency_ms=exchange.latency_ms,
            sent={**exchange.sent, "adjusted": notes} if notes else exchange.sent,
        )

    def _clean(self, text: str) -> str:
        """JSON can spell half a character, which could be neither stored nor sent back in a retry."""
        return self._scrub.reply(text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text))
