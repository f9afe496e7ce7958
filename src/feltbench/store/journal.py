"""The facts of many matches share one transaction, and so one wait for the disk."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from feltbench.core.errors import FeltbenchError
from feltbench.match.facts import Fact
from feltbench.store.database import explained
from feltbench.store.writer import RunWriter


class Journal:
    def __init__(self, writer: RunWriter) -> None:
        self.folder = writer.folder
        self._writer = writer
        self._waiting: list[Fact] = []
        self._next_commit: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._disk = ThreadPoolExecutor(1, thread_name_prefix="feltbench-commit")
        self._failure: FeltbenchError | None = None

    def add(self, facts: Iterable[Fact]) -> None:
        """These go to disk with the next commit."""
        self._waiting += facts

    async def commit(self, facts: Iterable[Fact] = ()) -> None:
        """Return once these facts are on disk. They are written even if the caller is cancelled meanwhile."""
        self.add(facts)
        if self._next_commit is None:
            self._next_commit = asyncio.create_task(self._commit_waiting())
        await asyncio.shield(self._next_commit)
        if self._failure:
            raise self._failure

    async def _commit_waiting(self) -> None:
        async with self._turn:
            facts, self._waiting, self._next_commit = self._waiting, [], None
            # After one failure nothing more is written, or a match could be stored with a gap in it.
            if self._failure:
                return
            try:
                with explained(self.folder):
                    # Only the wait for the disk leaves this thread: inserts elsewhere would fight the loop for the GIL.
                    self._writer.add(facts)
                    await asyncio.wrap_future(self._disk.submit(self._writer.commit))
            except FeltbenchError as error:
                self._failure = error

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[RunWriter]:
        """Yield the writer once all facts are on disk and no commit is under way. Changes are committed at the end."""
        await self.commit()
        async with self._turn:
            with explained(self.folder):
                yield self._writer
                self._writer.commit()

    async def aclose(self) -> None:
        try:
            if not self._failure:
                await self.commit()
        finally:
            self._disk.shutdown()
