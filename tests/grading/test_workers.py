import asyncio
import os
import signal
import threading

import pytest

from feltbench.core.errors import Paused
from feltbench.grading.workers import local_workers


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="It sends SIGKILL.")
def test_a_killed_process_pauses_the_run(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)

    async def scenario():
        released = threading.Event()
        with local_workers() as workers:
            in_the_thread = asyncio.create_task(workers.run(released.wait))
            await asyncio.sleep(0)
            try:
                assert await workers.run(os.getpid) != os.getpid()
                await workers.run(signal.raise_signal, signal.SIGKILL)
            finally:
                released.set()
                await in_the_thread

    with pytest.raises(Paused, match="the same command resumes"):
        asyncio.run(scenario())
