"""A limit on dollars that is never passed, because each call reserves its worst case first."""

import asyncio

from feltbench.core.errors import Paused


class Budget:
    def __init__(self, limit: float, spent: float) -> None:
        self._limit = limit
        self._spent = spent
        self._reserved: dict[str, float] = {}
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()
        self.exhausted: str | None = None
        """Why no further call will be made."""

    async def reserve(self, call: str, usd: float) -> None:
        """Wait for room. Calls mostly cost far less than their worst case, so those in flight may yet make some."""
        async with self._queue:
            while not self.exhausted and self._spent + sum(self._reserved.values()) + usd > self._limit:
                if self._reserved:
                    self._settled.clear()
                    await self._settled.wait()
                else:
                    self.exhausted = (
                        f"The budget of ${self._limit:g} is reached: ${self._spent:.4f} is spent, and the next call "
                        f"could cost up to ${usd:.4f}. A higher --budget continues the run."
                    )
            if self.exhausted:
                raise Paused(self.exhausted)
            self._reserved[call] = usd

    def settle(self, call: str, cost: float | None) -> None:
        """A call whose cost is unknown counts at its worst case."""
        if (reserved := self._reserved.pop(call, None)) is not None:
            self._spent += reserved if cost is None else cost
            self._settled.set()
