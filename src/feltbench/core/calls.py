"""These records keep what was sent to a player and what came back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

RejectionCause: TypeAlias = Literal["empty", "truncated", "unparsable", "illegal", "refused"]

TOOL_CALL = "tool_calls"
"""This is the finish reason of a reply that is a tool call and no text, whatever its provider's word."""

GARBLED = "garbled"
"""This is the finish reason of a reply that its server gave up on, because it looped or was malformed."""

DEFAULT_LIMIT = "default_limit"
"""Under this key, `Reply.sent` holds the reply limit if it cut the reply off and the user did not choose it."""

CHOSEN_LIMIT = "chosen_limit"
"""Under this key, `Reply.sent` holds the user's own limit if the reply was cut off."""

EXCUSED = "reply_limit"
"""This is the kind of a rejection that uses up no retry, because our own limit cut the reply off."""

READER_VERSION = 3
"""Raise it when a reply can be read as another move than before. The moves that are already stored stand."""


class Tool(NamedTuple):
    """A tool is a function that a model may call. `parameters` is the JSON schema of its arguments."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model asks for a tool to be run. `arguments` is JSON text as the model wrote it, so it may be malformed."""

    id: str
    name: str
    arguments: str
    turn: str = ""
    """A reply's first call keeps, as its route's own JSON, any signed thinking that the provider needs sent back."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """This is what a tool gave for the call that has this id."""

    call_id: str
    text: str
    is_error: bool = False


Part: TypeAlias = str | ToolCall | ToolResult


class Message(NamedTuple):
    """One turn of a conversation holds plain text, or parts if it calls a tool or gives a tool's result.

    >>> Message("assistant", ("Let me count.", ToolCall("1", "python", "{}"))).text
    'Let me count.'
    """

    role: Literal["system", "user", "assistant", "tool"]
    content: str | tuple[Part, ...]

    @property
    def parts(self) -> tuple[Part, ...]:
        return (self.content,) if isinstance(self.content, str) else self.content

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def text(self) -> str:
        """Return the text parts, without any tool call or result."""
        return "".join(part for part in self.parts if isinstance(part, str))


@dataclass(frozen=True, slots=True)
class Usage:
    """These are one call's tokens. Cached tokens are part of `input`, and reasoning tokens are part of `output`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0
    cache_written: int = 0
    """This part of `input` was written to the provider's cache, for which some charge extra."""


@dataclass(frozen=True, slots=True)
class Reply:
    """This is what a player gave for one call, with what the call took."""

    text: str
    thinking: str = ""
    truncated: bool = False
    """This says whether the token limit ended the reply."""
    usage: Usage | None = None
    latency_ms: float | None = None
    cost_usd: float | None = None
    sent: Mapping[str, Any] = field(default_factory=dict)
    """These are the settings that the request really carried."""
    served_model: str | None = None
    """This is the model that the provider says answered, which is not always the one asked for."""
    response_id: str | None = None
    finish_reason: str | None = None
    """This is the provider's own word for why the reply ended."""
    billed_usd: float | None = None
    """This is what the provider says the call cost. It wins over any price list."""
    refusal: str | None = None
    """If the model or its provider declined to answer, this says why."""
    host: str | None = None
    """A gateway such as OpenRouter names the host that ran the model."""
    tool_calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True, slots=True)
class Rejection:
    """This says why a reply gave no move. `kind` is the same as `failure`, but finer for an illegal move."""

    failure: RejectionCause
    kind: str
    reason: str


@dataclass(frozen=True, slots=True)
class Attempt:
    """This is one call to a player: what was sent, what came back, and why that was refused if it was."""

    messages: tuple[Message, ...]
    reply: Reply
    rejection: Rejection | None = None
    reader_version: int = READER_VERSION
    tool_results: tuple[ToolResult, ...] = ()
