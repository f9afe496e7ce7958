"""Libraries drop and change settings silently, so the body of each call to a model is checked as it leaves."""

import json
import time
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from feltbench.players.backend import Request
from feltbench.players.models.calling.faults import ProviderError
from feltbench.players.models.calling.request_settings import EFFORTS, RequestSettings

Json: TypeAlias = dict[str, Any]
WireFormat: TypeAlias = Literal["chat", "responses", "other"]
"""A request is in one of OpenAI's two formats, which many servers copy, or in a provider's own."""

LIMIT_FIELDS = (
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "max_new_tokens"),
    *("num_predict", "n_predict"),
)
EFFORT_OPTIONS = ("reasoning_effort", "thinking_effort", "thinking_level")

_CONTENT = {"model", "messages", "input", "instructions", "system", "contents", "systemInstruction"}
_DELIVERY = {"stream", "stream_options"}
_RESERVED = {*LIMIT_FIELDS, "n", "best_of", "candidateCount", "candidate_count"}
_SCHEMA_FIELDS = {"response_format", "format", "responseJsonSchema", "responseSchema", "responseFormat"}
_GROUPS = {"generationConfig", "output_config", "text"}
_EFFORT_FIELDS = {*EFFORT_OPTIONS, "reasoning", "effort", "thinking", "thinkingConfig", "enable_thinking"}


def reserved_field(extra_body: Mapping[str, Any]) -> str | None:
    """Return a field that would change what is asked, or lift the reply limit on which the budget rests."""
    return min(({*_CONTENT, "stream"} & extra_body.keys()) | (_RESERVED & _flat(extra_body).keys()), default=None)


def _flat(body: Mapping[str, Any]) -> Json:
    """Return the settings in a body, with those that a provider keeps in a group brought to the top."""
    settings: Json = {}
    for name, value in body.items():
        if name in _GROUPS and isinstance(value, dict):
            settings |= value
        elif name not in _CONTENT and name not in _DELIVERY:
            settings[name] = value
    return settings


def _merged(body: Json, extra: Mapping[str, Any]) -> Json:
    for name, value in extra.items():
        both_objects = isinstance(value, dict) and isinstance(body.get(name), dict)
        body[name] = _merged(dict(body[name]), value) if both_objects else value
    return body


class Call:
    """A call holds a request, the settings that it is to carry, and those that it did carry."""

    def __init__(self, request: Request, settings: RequestSettings, extra_body: Mapping[str, Any]) -> None:
        self._extra_body = extra_body
        self._left_at = 0.0
        self.request = request
        self.settings = settings
        self.wire_format: WireFormat | None = None
        """This is None until the request has left."""
        self.sent: Json = {}
        self.notes: list[str] = []

    @property
    def elapsed_ms(self) -> float:
        """Return the time since the request left."""
        return (time.perf_counter() - self._left_at) * 1000

    def outgoing(self, wire_format: WireFormat, body: Json) -> bytes:
        """Return the body to send, made complete, or raise `ProviderError`."""
        if self.wire_format is not None:
            raise ProviderError("broken_reply", "the library tried to send a second request")
        self.wire_format = wire_format
        if wire_format != "other":
            self._fill_in(body)
        self.record(_flat(_merged(body, self._extra_body)))
        if not 0 < self.limit <= self.settings.max_tokens:
            raise ProviderError("bad_request", "the library would not keep to the reply limit, so nothing was sent")
        if self.request.schema is not None and "structured" not in self.sent:
            raise ProviderError("bad_request", "this model takes no schema")
        if self.request.tools and not body.get("tools"):
            raise ProviderError("bad_request", "this model takes no tools", advice="Drop --tools.")
        return json.dumps(body, default=str).encode()

    def _fill_in(self, body: Json) -> None:
        """Add what a library left out for a model that it does not know. It is for the server to refuse."""
        settings, present, chat = self.settings, _flat(body), self.wire_format == "chat"
        if chat:
            for name in LIMIT_FIELDS:
                body.pop(name, None)
            body[settings.limit_field] = settings.max_tokens
        if (effort := settings.reasoning_effort) is not None:
            if not chat:
                summary = {"summary": "auto"} if settings.summary else {}
                body["reasoning"] = {"effort": effort, **summary} | (body.get("reasoning") or {})
            elif effort != "none" and "effort" in (body.get("reasoning") or ()):
                # OpenRouter takes every level, but the library folds some into others.
                body["reasoning"]["effort"] = effort
            elif not _EFFORT_FIELDS & present.keys():
                body["reasoning_effort"] = effort
        if self.request.schema is not None and not any(present.get(name) for name in _SCHEMA_FIELDS):
            strict = {"name": "move", "strict": True, "schema": self.request.schema}
            if chat:
                body["response_format"] = {"type": "json_schema", "json_schema": strict}
            else:
                _merged(body, {"text": {"format": {"type": "json_schema", **strict}}})

    @property
    def limit(self) -> int:
        """Return the reply limit that was sent, or 0 if none was."""
        return max((self.sent.get(name) or 0 for name in LIMIT_FIELDS), default=0)

    def record(self, leaving: Json) -> None:
        """Keep the settings that leave, and note each that was asked for and is not among them."""
        self._left_at = time.perf_counter()
        self.sent = {name: value for name, value in leaving.items() if value not in (None, [], {})}
        if self.request.schema is not None and (fields := _SCHEMA_FIELDS & self.sent.keys()):
            self.sent = {name: value for name, value in self.sent.items() if name not in fields} | {"structured": True}
        if self.request.tools:
            self.sent["tools"] = [tool.name for tool in self.request.tools]
        asked = self.settings
        if asked.stream:
            self.sent["stream"] = True
        if asked.temperature is not None and "temperature" not in self.sent:
            self.notes.append(f"Temperature {asked.temperature} was not sent, since this model does not take it.")
        if asked.reasoning_effort not in (None, "none") and not _EFFORT_FIELDS & self.sent.keys():
            self.notes.append(f"Reasoning effort {asked.reasoning_effort} was not sent, since this model takes none.")
        level = _thinking_level(self.sent)
        if asked.reasoning_effort == "none" and level:
            self.notes.append(f"Reasoning effort none was sent as {level}, since this model cannot stop thinking.")
        elif asked.reasoning_effort and level in EFFORTS and level != asked.reasoning_effort:
            self.notes.append(f"Reasoning effort {asked.reasoning_effort} was sent as {level}.")
        if not (limit := self.limit):
            self.notes.append("No reply limit was sent, since this model takes none.")
        elif limit < asked.max_tokens:
            self.notes.append(
                f"The reply limit of {asked.max_tokens:,} is over the model's maximum, so it is {limit:,}."
            )


def _thinking_level(sent: Json) -> str | None:
    """Return how much thinking these settings ask for, if they ask for any."""
    for name, value in sent.items():
        if name in _EFFORT_FIELDS and isinstance(value, dict) and (level := _thinking_level(value)):
            return level
        if name in (*EFFORT_OPTIONS, "effort", "thinkingLevel") and (level := str(value).lower()) != "none":
            return level
        if name in ("thinking_budget", "thinkingBudget", "budget_tokens") and value:
            return f"a budget of {value} tokens"
    return None
