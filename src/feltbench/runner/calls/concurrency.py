"""A player's limit on calls in flight halves when the provider pushes back, and then creeps up again."""

import asyncio
import time
from collections import deque


class ConcurrencyLimit:
    def __init__(self, most: int) -> None:
        self._most = most
        self.limit = float(most)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._shrunk_at = 0.0
        self._shut_until = 0.0

    async def enter(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._let_in()
        try:
            await turn
            while (wait := self._shut_until - time.monotonic()) > 0:
                await asyncio.sleep(wait)
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self._in_flight -= 1
        self._let_in()

    def _let_in(self) -> None:
        while self._waiting and self._in_flight < int(self.limit):
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._in_flight += 1
                turn.set_result(None)

    def succeeded(self) -> None:
        self.limit = min(self._most, self.limit + 1 / self.limit)

    def rate_limited(self, sent_at: float, retry_after: float | None) -> None:
        now = time.monotonic()
        # The calls of one burst are refused together, and count as one refusal.
        if sent_at >= self._shrunk_at:
            self.limit, self._shrunk_at = max(1.0, self.limit / 2), now
        self._shut_until = max(self._shut_until, now + (retry_after or 0))
