"""Slow work is done off the event loop, on this machine's cores or on a cluster."""

import asyncio
import multiprocessing
import signal
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, Protocol, TypeAlias, TypeVar

from feltbench.core.errors import Paused
from feltbench.players.threads import in_daemon_thread

T = TypeVar("T")

OnProgress: TypeAlias = Callable[[str, int, int], None]
"""This is told what is being done, how much of it is done, and how much there is."""

_SECONDS_A_BATCH = 0.1
_LARGEST_BATCH = 64
_SECONDS_BEFORE_PROCESSES = 1.5
_IDLE_SECONDS = 10


class Workers(Protocol):
    @property
    def room(self) -> int:
        """Say how many calls of `run` to keep going at once. It may change as they go."""

    async def run(self, function: Callable[..., T], *arguments: Any) -> T: ...


class LocalWorkers:
    """A thread starts the work, and a process for each further core joins once starting them is worth it."""

    def __init__(self) -> None:
        self._thread_busy_since: float | None = None
        self._seconds_worked = 0.0

    @cached_property
    def _cores(self) -> int:
        import loky

        return 1 if multiprocessing.current_process().daemon else int(loky.cpu_count())

    @cached_property
    def _processes(self) -> Any:
        # Unlike the standard pool, loky does not run a user's script again in each process.
        import loky

        return loky.ProcessPoolExecutor(self._cores - 1, timeout=_IDLE_SECONDS, initializer=_leave_ctrl_c_to_the_parent)

    @property
    def room(self) -> int:
        now = time.monotonic()
        worked = self._seconds_worked + now - (self._thread_busy_since or now)
        return self._cores if worked > _SECONDS_BEFORE_PROCESSES else 1

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        if self._thread_busy_since and self._cores > 1:
            try:
                outcome: T = await asyncio.wrap_future(self._processes.submit(function, *arguments))
            except BrokenExecutor:
                raise Paused(
                    "A process that was solving or grading was killed, perhaps for want of memory. Every reply and "
                    "result so far is stored, and the same command resumes. LOKY_MAX_CPU_COUNT=1 uses one process."
                ) from None
            return outcome
        started = self._thread_busy_since = time.monotonic()
        try:
            return await in_daemon_thread(lambda: function(*arguments))
        finally:
            self._seconds_worked += time.monotonic() - started
            self._thread_busy_since = None

    def close(self, at_once: bool) -> None:
        if "_processes" in vars(self):
            self._processes.shutdown(wait=at_once, kill_workers=at_once)


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def local_workers() -> Iterator[Workers]:
    workers, finished = LocalWorkers(), False
    try:
        yield workers
        finished = True
    finally:
        workers.close(at_once=not finished)


def work_batch(function: Callable[..., T], jobs: Sequence[tuple[Any, ...]]) -> tuple[list[T], float]:
    """Return the results, and the seconds that each took."""
    started = time.perf_counter()
    return [function(*job) for job in jobs], (time.perf_counter() - started) / len(jobs)


async def work_through(
    workers: Workers, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]]
) -> AsyncGenerator[list[T]]:
    """Yield `function(*job)` for each job as it ends. Jobs are taken as there is room, quick ones in batches."""
    waiting, size = iter(jobs), 1
    running: set[asyncio.Task[tuple[list[T], float]]] = set()
    try:
        while True:
            while len(running) < workers.room and (batch := list(islice(waiting, size))):
                running.add(asyncio.create_task(workers.run(work_batch, function, batch)))
            if not running:
                return
            done, _ = await asyncio.wait(running, timeout=0.25, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                running.remove(task)
                results, seconds = task.result()
                size = max(1, min(2 * size, _LARGEST_BATCH, int(_SECONDS_A_BATCH / max(seconds, 1e-6))))
                yield results
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
