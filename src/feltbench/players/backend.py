"""Every way of reaching a player, other than a bot or a person, sits behind this one small interface."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

from feltbench.core.calls import Message, Reply, Tool
from feltbench.core.errors import FeltbenchError

FaultKind: TypeAlias = Literal[
    "rate_limit",
    "server",
    "timeout",
    "broken_reply",
    "unreachable",
    "auth",
    "quota",
    "not_found",
    "context_window",
    "bad_request",
]

_PASSING: frozenset[FaultKind] = frozenset({"rate_limit", "server", "timeout", "broken_reply", "unreachable"})


class Fault(FeltbenchError):
    """A call failed through no choice of the model's. A fault never becomes a move, and its text holds no key."""

    def __init__(
        self, kind: FaultKind, message: str, retry_after: float | None = None, may_be_billed: bool = False
    ) -> None:
        super().__init__(message)
        self.kind: FaultKind = kind
        self.retry_after = retry_after
        self.may_be_billed = may_be_billed
        """The provider may have done the work, though no usable reply arrived."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.kind, str(self), self.retry_after, self.may_be_billed)

    @property
    def passing(self) -> bool:
        """Return whether the same call may work later."""
        return self.kind in _PASSING


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    schema: Mapping[str, Any] | None = None
    """A player with `structured` on must keep its reply to this JSON schema."""
    match_id: str = ""
    """A match has one call at a time, so its id finds the call again in a batch."""
    tools: tuple[Tool, ...] = ()


class Backend(Protocol):
    """A back end is one long-lived connection to a player. Retries, timeouts and limits are the runner's business."""

    @property
    def max_tokens(self) -> int:
        """Return the most output tokens that a call can be billed for, thinking included."""

    async def complete(self, request: Request) -> Reply:
        """Make one call and return its reply, or raise `Fault`."""

    async def aclose(self) -> None: ...
