"""These functions join runs that were made apart."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from feltbench.api.playing import reporter_for
from feltbench.api.stored import PathLike, Run, as_path
from feltbench.checks.merging import merge_runs


async def merge_async(folders: Sequence[PathLike], out: PathLike, *, progress: bool = False) -> Run:
    """Verify runs, join them in `out`, and grade them again. The sources are left as they are.

    Merging twice changes nothing. A source that does not verify raises `CheckFailed`, and nothing is merged.
    """
    with reporter_for(progress, noun=None) as reporter:
        await merge_runs([as_path(folder) for folder in folders], as_path(out), reporter)
    return Run(as_path(out))


def merge(folders: Sequence[PathLike], out: PathLike, *, progress: bool = False) -> Run:
    """Call `merge_async` and wait for it. Since it calls no player, this works in a notebook too."""
    work = merge_async(folders, out, progress=progress)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
