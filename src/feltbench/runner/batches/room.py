"""An account's queue may be too small for a whole exam. Its size is learned from the batches that it refuses."""

import asyncio
import math
from typing import Any

from feltbench.players.models.batch.base import NoRoom

# Few prompts take fewer bytes for a token, so a batch of this size fits a limit that is stated in tokens.
_BYTES_A_TOKEN = 3
_GROWTH = 1.25


class QueueRoom:
    """The players of one model share a room, as they share the provider's limit."""

    def __init__(self) -> None:
        self.most_bytes = math.inf
        self.in_turn = False
        """Once the queue has been full, a batch is submitted only when none of ours is running."""
        self.why_shut: str | None = None
        """This is set once not even one line could be submitted."""
        self._ceiling = math.inf
        self._running: set[asyncio.Task[Any]] = set()

    def enter(self, batch: asyncio.Task[Any]) -> None:
        """Count a batch as running until its task ends."""
        self._running.add(batch)
        batch.add_done_callback(self._running.discard)

    async def wait_for_turn(self) -> None:
        """Return when another batch may be submitted."""
        while self.in_turn and self._running:
            await asyncio.wait(self._running)

    def refused(self, refusal: NoRoom, size: int, lines: int) -> None:
        """Learn from a batch that was too large. Call it from that batch's own task."""
        stated = _BYTES_A_TOKEN * (refusal.most_tokens or math.inf)
        self._ceiling = min(self._ceiling, stated if refusal.is_queue_full else size / 2)
        self.in_turn |= refusal.is_queue_full
        if refusal.is_queue_full and len(self._running) > 1:
            # Our own batches may be all that is in its way.
            self.most_bytes = min(self.most_bytes, self._ceiling)
        elif lines == 1:
            self.why_shut = str(refusal)
        else:
            self.most_bytes = min(self.most_bytes, stated if stated < size else size / 2)

    def accepted(self) -> None:
        """Let the next batch be larger, since whatever else filled the queue may have left it."""
        self.most_bytes = min(self._ceiling, self.most_bytes * _GROWTH)
