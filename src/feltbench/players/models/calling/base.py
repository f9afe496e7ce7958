"""Around each request, every route adapts refused settings, explains failures, and keeps keys out."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import astuple, replace
from urllib.parse import urlsplit

from feltbench.core.calls import CHOSEN_LIMIT, DEFAULT_LIMIT, GARBLED, Message, Reply, ToolCall
from feltbench.core.errors import InputError
from feltbench.core.text import printable
from feltbench.match.replies.thinking import split_thinking
from feltbench.players.backend import Fault, FaultKind, Request
from feltbench.players.models.calling.call import Call, reserved_field
from feltbench.players.models.calling.faults import ProviderError, Unfinished
from feltbench.players.models.calling.network import proxy_for
from feltbench.players.models.calling.request_settings import SCHEMA_WORDS, RequestSettings
from feltbench.players.models.keys import Access, Scrubber
from feltbench.players.models.reasoning import THINKING_ALLOWANCE, is_reasoning, reply_limit, thinking_beyond_limit
from feltbench.players.spec import PlayerSpec

_QUOTED_CHARS = 300
# A server that keeps to the limit may still count a few tokens past it.
_MISCOUNT = 16
_DROPS_BEFORE_STREAMING = 2
_UNFINISHED_BEFORE_BLAME = 3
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
_DROPPED = (
    "The connection to {host} was dropped before the reply was whole",
    "It may have been billed. If this lasts, look for a gateway that ends long or silent requests.",
)
_REFUSED_SCHEMA = ("{host} refused the reply schema", "Drop --structured, or set structured: false for this player.")


class BaseBackend(ABC):
    """A route need only send one call."""

    def __init__(self, player: PlayerSpec, url: str | None, access: Access, *, streams: bool) -> None:
        """`url` is None where a plugin makes its own connection. `streams` holds unless the player says otherwise."""
        chosen = player.settings
        self._extra_body = chosen.extra_body or {}
        if ours := reserved_field(self._extra_body):
            instead = "Use the setting stream" if ours == "stream" else "For the reply limit, use max_tokens"
            raise InputError(f"{player.name}: extra_body cannot set {ours}. {instead}.")
        if player.has_tools and "tools" in self._extra_body:
            raise InputError(f"{player.name}: extra_body cannot set tools beside --tools.")
        host = urlsplit(url).netloc.rpartition("@")[2] if url else player.source
        proxy = proxy_for(url) if url else None
        self._scrub = Scrubber([*access.secrets, urlsplit(proxy).password if proxy else None])
        self._names = {"host": host, "key_advice": access.advice}
        self._unlimited_thinking = thinking_beyond_limit(player, host)
        self._is_deepseek = player.source.lower().startswith("deepseek") or host.endswith(".deepseek.com")
        self._is_ollama = player.source.lower().startswith("ollama:") or host.endswith(":11434")
        self._chosen_limit = chosen.max_tokens
        self._drops = 0
        self._has_answered = False
        self._unfinished: Counter[tuple[Message, ...]] = Counter()
        self._settings = RequestSettings(
            reply_limit(player),
            chosen.temperature,
            chosen.reasoning_effort,
            limit_field="max_completion_tokens"
            if host.endswith((".openai.com", ".openai.azure.com"))
            else "max_tokens",
            summary=is_reasoning(player),
            stream=streams if chosen.stream is None else chosen.stream,
            refused=frozenset({"stream"} if chosen.stream is False else ()),
            limit_is_default=chosen.max_tokens is None,
        )

    @property
    def max_tokens(self) -> int:
        return self._settings.max_tokens + self._unlimited_thinking

    @abstractmethod
    async def send(self, call: Call) -> Reply:
        """Make the call's one request, or raise `ProviderError`."""

    @abstractmethod
    async def aclose(self) -> None:
        """Close the connections."""

    async def complete(self, request: Request, send: Callable[[Call], Awaitable[Reply]] | None = None) -> Reply:
        """Return the reply to a request. `send` is another way for the call to travel, such as in a batch."""
        settings = self._settings
        while True:
            call = Call(request, settings, self._extra_body)
            try:
                return self._finished(await (send or self.send)(call), call)
            except ProviderError as failure:
                if outcome := failure.as_reply() or self._recurring(failure, call):
                    return self._finished(outcome, call)
                if adapted := self._adapted(failure, call):
                    settings = adapted
                    continue
                fault = self.fault_of(failure, has_schema=request.schema is not None)
            # Raised out here so that it has no context: the library's own exception may hold a key.
            raise fault

    def _recurring(self, failure: ProviderError, call: Call) -> Reply | None:
        """Blame the model for a reply that keeps breaking off at one position, where others come whole."""
        # Ollama just closes the stream of a reply that it gives up. Elsewhere, that may be a gateway's doing.
        if not isinstance(failure, Unfinished) or (failure.dropped and not self._is_ollama):
            return None
        position = call.request.messages[:2]
        self._unfinished[position] += 1
        is_the_models = self._has_answered and self._unfinished[position] >= _UNFINISHED_BEFORE_BLAME
        return replace(failure.reply, finish_reason=GARBLED) if is_the_models else None

    def _adapted(self, failure: ProviderError, call: Call) -> RequestSettings | None:
        """Return other settings to try at once, if there are any."""
        self._drops += failure.dropped
        if failure.dropped and self._drops >= _DROPS_BEFORE_STREAMING:
            self._keep(call, call.settings.after_drops())
        if failure.kind == "bad_request":
            return self._keep(call, call.settings.after_refusal(failure.complaint, call.wire_format == "chat"))
        if failure.kind == "context_window":
            fitted = self._keep(call, call.settings.after_overflow(failure.complaint))
            if fitted := fitted or call.settings.for_long_prompt(failure.complaint):
                return fitted
        # A limit on tokens a minute, or on credit, may count the reply limit too.
        if failure.kind in ("context_window", "quota"):
            return self._keep(call, call.settings.with_half_of_default(failure.complaint))
        return None

    def _keep(self, call: Call, adapted: RequestSettings | None) -> RequestSettings | None:
        """Keep adapted settings for later calls, unless another call adapted them while this one was in flight."""
        if adapted is not None and self._settings == call.settings:
            self._settings = adapted
        return adapted

    def fault_of(self, failure: ProviderError, has_schema: bool = False) -> Fault:
        """Return the failure explained, with no key in it."""
        kind = failure.kind
        what, advice = _DROPPED if failure.dropped else _EXPLANATIONS[kind]
        if has_schema and kind in ("bad_request", "not_found") and SCHEMA_WORDS.search(failure.complaint):
            kind, (what, advice) = "bad_request", _REFUSED_SCHEMA
        said = self._quoted(failure.said).rstrip(".")
        status = f" (HTTP {failure.status})" if failure.status else ""
        advice = failure.advice or advice.format(**self._names)
        message = f"{what.format(**self._names)}{status}{said and ': '}{said}. {advice}"
        return Fault(kind, message, failure.retry_after, failure.may_be_billed)

    def _quoted(self, said: str) -> str:
        said = printable(" ".join(self._clean(self._scrub.error(said)).split()))
        return said if len(said) <= _QUOTED_CHARS else said[:_QUOTED_CHARS] + "…"

    def _finished(self, reply: Reply, call: Call) -> Reply:
        if reply.usage is not None and reply.usage.output > self.max_tokens + _MISCOUNT:
            self._unlimited_thinking = max(THINKING_ALLOWANCE, reply.usage.output)
        notes = [*call.settings.notes, *call.notes]
        if self._is_deepseek and reply.thinking and "temperature" in call.sent:
            notes.append(f"Temperature {call.sent['temperature']} has no effect at DeepSeek while the model thinks.")
        sent = {**call.sent, "adjusted": " ".join(notes)} if notes else call.sent
        self._has_answered = True
        may_call = bool(call.request.tools) and not (reply.truncated or reply.refusal)
        text, thinking = self._clean(reply.text), self._clean(reply.thinking)
        return replace(
            reply,
            text=text,
            thinking=thinking or split_thinking(text)[1],
            sent={**sent, **self._limit_to_blame(call)} if reply.truncated else sent,
            served_model=reply.served_model and self._clean(reply.served_model[:_QUOTED_CHARS]),
            host=self._quoted(reply.host) if reply.host else None,
            response_id=reply.response_id and self._clean(reply.response_id[:_QUOTED_CHARS]),
            refusal=reply.refusal and self._quoted(reply.refusal),
            tool_calls=tuple(ToolCall(*map(self._clean, astuple(each))) for each in reply.tool_calls if may_call),
        )

    def _limit_to_blame(self, call: Call) -> dict[str, int]:
        """Say whose limit cut a reply off. The model's own maximum is neither ours nor the user's."""
        if self._chosen_limit:
            return {CHOSEN_LIMIT: self._chosen_limit}
        is_ours = not call.settings.limit_is_maximum and call.limit == call.settings.max_tokens
        return {DEFAULT_LIMIT: call.limit} if is_ours else {}

    def _clean(self, text: str) -> str:
        """JSON can spell half a character, which could be neither stored nor sent back in a retry."""
        return self._scrub.reply(text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text))
