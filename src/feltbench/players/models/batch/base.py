"""A batch provider takes many calls at once and answers them later. Hosted APIs and answer sheets are both one."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from feltbench.core.calls import Reply
from feltbench.players.backend import Fault, Request
from feltbench.players.models.calling.faults import ProviderError


@dataclass(frozen=True, slots=True)
class BatchLine:
    """A line is one call in a batch. The lines of a batch share their `group`, and the settings in `sent`."""

    body: Any
    size: int = 0
    """This is how many bytes the line adds to a batch."""
    group: str = ""
    sent: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Ended:
    """These are a batch's results, by the id of their line. A line that has none raises `rest`."""

    results: Mapping[str, Any]
    rest: Exception


class NoRoom(Exception):
    """The provider ran none of a batch and bills nothing for it, because it was too large."""

    def __init__(self, fault: Fault, *, is_queue_full: bool, most_tokens: int | None = None) -> None:
        super().__init__(str(fault))
        self.is_queue_full = is_queue_full
        """The limit is on all of the account's batches together, and not on the size of one."""
        self.most_tokens = most_tokens
        self.retry_after = fault.retry_after


Send: TypeAlias = Callable[[BatchLine], Awaitable[tuple[Any, Mapping[str, Any]]]]
"""This puts a line in a batch, and returns its result with the settings that it was submitted with."""


class BatchProvider(Protocol):
    """It serves one player. A method that cannot reach the provider raises `ProviderError`."""

    most_lines: float
    most_bytes: float
    has_labels: bool
    """If this is False, `candidates` may find other batches too, which only their results can rule out."""
    is_waited_for: bool
    """If this is False, `ended` returns at once, with whatever results there are so far."""

    @property
    def max_tokens(self) -> int:
        """Return the most output tokens that a call can be billed for."""

    async def complete(self, request: Request, send: Send) -> Reply:
        """Write the request as a line, send it, and read its result as a reply, or raise `Fault`."""

    def line_id(self, label: str, number: int) -> str:
        """Return the id of a line, from its batch's label and its place there."""

    async def submit(self, label: str, lines: Sequence[BatchLine]) -> str:
        """Submit a batch and return the provider's id for it, or raise `NoRoom`."""

    async def candidates(self, label: str, lines: int, begun_at: float) -> list[str]:
        """Return the ids of the batches that may be the one whose submission was never confirmed."""

    async def ended(self, batch_id: str, like: BatchLine) -> Ended | None:
        """Return the results, or None while the batch runs, or raise `NoRoom`. `like` is any line of this player's."""

    def fault_of(self, failure: ProviderError) -> Fault:
        """Explain a failure, with no key in the text."""
