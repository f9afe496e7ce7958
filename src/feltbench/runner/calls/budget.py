"""A budget is a limit on dollars that is never passed, because each call reserves its worst case first."""

import asyncio

from feltbench.core.errors import Paused


class Budget:
    """`spent` includes `unconfirmed`: the worst case of calls whose cost never became known."""

    def __init__(self, limit: float, spent: float, unconfirmed: float = 0.0) -> None:
        self._limit = limit
        self._spent = spent
        self._unconfirmed = unconfirmed
        self._reserved: dict[str, float] = {}
        self._reserved_usd = 0.0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()
        self.exhausted: str | None = None
        """Once no further call will be made, this says why."""

    async def reserve(self, call: str, usd: float) -> None:
        """Wait for room. Calls mostly cost far less than their worst case, so those in flight may yet make some."""
        if not usd and self._spent <= self._limit:
            # A free call must not queue behind one that waits a day for a batch to make room.
            self._reserved[call] = 0.0
            return
        async with self._queue:
            while not self.exhausted and self._spent + self._reserved_usd + usd > self._limit:
                if self._reserved:
                    self._settled.clear()
                    await self._settled.wait()
                else:
                    self.exhausted = self._why_exhausted(usd)
            if self.exhausted:
                raise Paused(self.exhausted)
            self._reserved[call] = usd
            self._reserved_usd += usd

    def take_over(self, call: str, usd: float) -> None:
        """A call that an earlier command left in flight, and that counted as spent, will be settled after all."""
        self._spent -= usd
        self._reserved[call] = usd
        self._reserved_usd += usd

    def _why_exhausted(self, usd: float) -> str:
        lost = (
            f" Of that, ${self._unconfirmed:.4f} is the most that calls can have cost which were dropped, timed out "
            "or came with no token counts."
        )
        return (
            f"The budget of ${self._limit:g} is reached: ${self._spent:.4f} is spent, and the next call could cost up "
            f"to ${usd:.4f}.{lost if self._unconfirmed else ''} A higher --budget continues the run."
        )

    def settle(self, call: str, cost: float | None) -> None:
        """A call whose cost is unknown counts at its worst case."""
        if (reserved := self._reserved.pop(call, None)) is not None:
            self._reserved_usd = self._reserved_usd - reserved if self._reserved else 0.0
            self._spent += reserved if cost is None else cost
            self._unconfirmed += reserved if cost is None else 0
            self._settled.set()
