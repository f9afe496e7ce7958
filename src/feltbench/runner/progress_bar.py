"""Progress goes to standard error, as a live bar on a terminal and as plain lines anywhere else."""

import time
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from feltbench.analysis.formatting import dollars, plural
from feltbench.core.text import printable
from feltbench.runner.progress import Reporter

_SECONDS_BETWEEN_LINES = 10.0


class ProgressBar(Reporter):
    """With `live` off, as when a person is typing, it shows notices and no progress of play."""

    def __init__(self, live: bool = True, noun: tuple[str, str] | None = ("match", "matches")) -> None:
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._live = live and noun is not None
        self._noun = noun or ("", "")
        self._has_bar = live and (self._console.is_interactive or self._console.is_jupyter)
        columns = (BarColumn(24), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
        self._bar = Progress(
            *columns, console=self._console, transient=True, redirect_stdout=False, refresh_per_second=4
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._planned = self._finished = self._calls = 0
        self._cost: float | None = 0.0
        self._last_line = time.monotonic()
        if self._console.is_interactive:
            self.patience = None

    def __enter__(self) -> Self:
        if self._has_bar:
            self._bar.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None) -> None:
        if self._has_bar:
            self._bar.stop()
        if self._live and (self._planned or kind is None):
            self.inform(f"Played {self._summary()}." if self._planned else f"Every {self._noun[0]} was already played.")

    def _summary(self) -> str:
        calls = f", {plural(self._calls, 'call')}, cost {dollars(self._cost)}" if self._calls else ""
        return f"{self._finished:,} of {plural(self._planned, *self._noun)}{calls}"

    def _draw(self, text: str, done: int, total: int) -> None:
        if self._has_bar:
            self._bar.update(self._task, description=text, completed=done, total=total)
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.inform(text)

    def _show(self) -> None:
        if self._live:
            self._draw(self._summary(), self._finished, self._planned)

    def working(self, label: str, done: int, total: int) -> None:
        if total:
            self._draw(f"{label}: {done:,} of {total:,}", done, total)

    def inform(self, text: str) -> None:
        self._console.print(Text(printable(text)))

    def warn(self, text: str) -> None:
        self._console.print(Text.assemble(("Warning: ", "yellow"), printable(text)))

    def paused(self, reason: str) -> None:
        self._console.print(Text.assemble(("Paused: ", "yellow"), printable(reason)))

    def planned(self, matches: int) -> None:
        self._planned += matches
        self._show()

    def match_finished(self) -> None:
        self._finished += 1
        self._show()

    def call_answered(self, cost_usd: float | None) -> None:
        self._calls += 1
        self._cost = None if self._cost is None or cost_usd is None else self._cost + cost_usd
        self._show()
