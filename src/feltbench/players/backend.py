"""The one small interface that every way of reaching a model sits behind."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

from feltbench.core.calls import Message, Reply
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
    """A call that failed through no choice of the model's. It never becomes a move, and its text holds no key."""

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
        """The same call may work later."""
        return self.kind in _PASSING


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    schema: Mapping[str, Any] | None = None
    """The JSON schema of a reply, for a player with `structured` on."""
    match_id: str = ""
    """Whose call it is. A match has one at a time, so this finds it again in a batch."""


class Backend(Protocol):
    """One long-lived connection to a model. Retries, timeouts and limits are the runner's business."""

    @property
    def max_tokens(self) -> int:
        """The most output tokens that a call can be billed for, thinking included."""

    async def complete(self, request: Request) -> Reply:
        """One call, with its usage, latency and the settings that were sent; or raise `Fault`."""

    async def aclose(self) -> None: ...
