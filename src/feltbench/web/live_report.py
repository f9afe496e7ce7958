"""The live report follows a run that may still be growing. It is made page by page, off the event loop."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from feltbench.core.errors import FeltbenchError, InputError
from feltbench.core.game import setup_key
from feltbench.core.records import MatchSpec
from feltbench.core.registry import game_of
from feltbench.players.threads import in_daemon_thread
from feltbench.report.addresses import FOLDER
from feltbench.report.rendering import assets, environment
from feltbench.report.site import Site
from feltbench.store.database import FILE_NAME
from feltbench.store.reader import Planned, RunReader, read_if_begun
from feltbench.store.sittings import withdrawn_matches

PLAY_PAGE = f"{FOLDER}/play.html"

_MOST_CACHED_PAGES = 32
_REST_PER_SECOND_OF_WORK = 10

_T = TypeVar("_T")


class _DiscreetReader(RunReader):
    """It leaves out each seed that a person is still playing, and the whole of the exam whose key is `exam`.

    Another match on that seed would show them their cards, and even a count of calls could show who was asked what.
    Of an exam that they have left, only their own open question is kept back: the others' scores rest on the rest.
    """

    def __init__(self, folder: Path, connection: sqlite3.Connection, exam: str | None = None) -> None:
        super().__init__(folder, connection)
        self._exam = exam

    def specs(self) -> list[MatchSpec]:
        specs, unfinished, key_of = super().specs(), self.unfinished_ids() - withdrawn_matches(self), cache(setup_key)
        own = [spec for spec in specs if spec.id in unfinished and any(each.kind == "human" for each in spec.players)]
        seeds, ids = {spec.seed for spec in own if not spec.question}, {spec.id for spec in own}

        def is_in_play(spec: MatchSpec) -> bool:
            return spec.id in ids or key_of(game_of(spec)) == self._exam if spec.question else spec.seed in seeds

        return [spec for spec in specs if not is_in_play(spec)]

    def planned(self) -> list[Planned]:
        return [plan for plan in super().planned() if plan.setup != self._exam]


class LiveReport:
    """`exam_under_way` gives the key of the exam that a person is sitting, which no page may then show."""

    def __init__(self, folder: Path, exam_under_way: Callable[[], str | None]) -> None:
        self._folder = folder
        self._exam_under_way = exam_under_way
        self._hidden_exam: str | None = None
        self._turn = asyncio.Lock()
        self._closed = asyncio.Event()
        self._site = Site(folder, None, live=True)
        self._paths: set[str] = set()
        self._pages: dict[str, str] = {}
        self._read_at: list[tuple[int, int] | None] = []
        self._rest_until = 0.0

    def check(self) -> None:
        """Raise now for a folder that could never be served."""
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(f"{self._folder} is a file. Give a run's folder, or a new one.")
        with read_if_begun(self._folder):
            pass

    def close(self) -> None:
        """Requests that wait for a page give up, so that the server can stop."""
        self._closed.set()

    async def version(self) -> str:
        """Return a name that changes when the pages do. Asking for it never takes much of the machine from a run."""
        if time.monotonic() >= self._rest_until:
            await self._in_turn(self._refresh)
        return self._site.version

    async def file(self, path: str) -> str | None:
        name = path.removeprefix(f"{FOLDER}/")
        asset = assets("feltbench.web").get(name) or assets("feltbench.report").get(name)
        return asset or await self._in_turn(lambda: self._file(path))

    async def _in_turn(self, work: Callable[[], _T]) -> _T:
        """Do one job at a time, because matplotlib's settings are global."""
        async with self._turn:
            if not self._closed.is_set():
                working, closed = asyncio.create_task(in_daemon_thread(work)), asyncio.create_task(self._closed.wait())
                await asyncio.wait([working, closed], return_when=asyncio.FIRST_COMPLETED)
                closed.cancel()
                if not working.cancel():
                    return working.result()
            raise FeltbenchError("The server has stopped.")

    def _disk_state(self) -> list[tuple[int, int] | None]:
        """Every commit changes the database or its log. A log that a reader has made is empty."""
        state: list[tuple[int, int] | None] = []
        for name in (FILE_NAME, f"{FILE_NAME}-wal"):
            try:
                status = (self._folder / name).stat()
                state.append((status.st_mtime_ns, status.st_size) if status.st_size else None)
            except OSError:
                state.append(None)
        return state

    def _read(self) -> AbstractContextManager[RunReader | None]:
        return read_if_begun(self._folder, partial(_DiscreetReader, exam=self._hidden_exam))

    def _refresh(self) -> None:
        state, exam = self._disk_state(), self._exam_under_way()
        if (state, exam) == (self._read_at, self._hidden_exam):
            return
        began, self._hidden_exam, self._read_at = time.thread_time(), exam, []
        with self._read() as reader:
            site = Site(self._folder, reader, live=True)
        if not self._paths or site.version != self._site.version:
            self._site, self._paths, self._pages = site, set(site.paths()), {}
        self._read_at = state
        self._rest_until = time.monotonic() + _REST_PER_SECOND_OF_WORK * (time.thread_time() - began)

    def _file(self, path: str) -> str | None:
        self._refresh()
        if path == PLAY_PAGE:
            page = files("feltbench.web").joinpath("templates", "play.html").read_text(encoding="utf-8")
            return environment().from_string(page).render(self._site.frame())
        if path not in self._paths or path in self._pages:
            return self._pages.get(path)
        with self._read() as reader:
            text = self._site.file(path, reader)
        # A replay is quick to make, and an unfinished one grows without changing the version.
        if path.endswith(".html") and len(self._pages) < _MOST_CACHED_PAGES:
            self._pages[path] = text
        return text
