"""These records keep what was sent to a player and what came back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

RejectionCause: TypeAlias = Literal["empty", "truncated", "unparsable", "illegal", "refused"]

TOOL_CALL = "tool_calls"
"""The finish reason of a reply that is a tool call and no text, whatever its provider's word."""

READER_VERSION = 3
"""Raise it when a reply can be read as another move than before. The moves that are already stored stand."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens of one call. Cached tokens are part of `input`, and reasoning tokens are part of `output`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0
    cache_written: int = 0
    """The part of `input` that was written to the provider's cache, for which some charge extra."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    thinking: str = ""
    truncated: bool = False
    """The token limit ended it."""
    usage: Usage | None = None
    latency_ms: float | None = None
    cost_usd: float | None = None
    sent: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the request really carried."""
    served_model: str | None = None
    """The model that the provider says answered, which is not always the one asked for."""
    response_id: str | None = None
    finish_reason: str | None = None
    """In the provider's own word."""
    billed_usd: float | None = None
    """What the provider says the call cost. It wins over any price list."""
    refusal: str | None = None
    """Why the model or its provider declined to answer, if one did."""


@dataclass(frozen=True, slots=True)
class Rejection:
    """Why a reply gave no move. `kind` is finer than `failure` for an illegal move, and otherwise the same."""

    failure: RejectionCause
    kind: str
    reason: str


@dataclass(frozen=True, slots=True)
class Attempt:
    messages: tuple[Message, ...]
    reply: Reply
    rejection: Rejection | None = None
    reader_version: int = READER_VERSION
