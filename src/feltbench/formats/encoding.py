"""Imported matches are scored and turned into the statements that store them, on every core once there are many."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from feltbench.core.errors import StorageError
from feltbench.core.records import MatchRecord
from feltbench.core.registry import game_of
from feltbench.core.speed.gc_tuning import collecting_seldom
from feltbench.formats.protocol import Piece, Unreadable
from feltbench.match.facts import facts_of
from feltbench.store.writer import RunWriter

Statements: TypeAlias = list[tuple[str, Sequence[Any]]]

_PIECES_A_BATCH = 100
_PIECES_BEFORE_PROCESSES = 2_000
"""These take about as long as it takes to start a process."""
_BATCHES_A_CORE = 3


class _Recorder(RunWriter):
    """A recorder has no run. It keeps the statements that a writer would carry out."""

    def __init__(self) -> None:
        self.statements: Statements = []

    def change(self, sql: str, values: Sequence[Any]) -> None:
        # Equal statements are made one object, so that they are pickled once.
        self.statements.append((sys.intern(sql), values))


def encode(found: Iterable[MatchRecord | Unreadable], before: int) -> Iterator[Statements | Unreadable]:
    """Yield the statements that store each match, with its number raised by `before`."""
    game, setup = None, None
    for record in found:
        if isinstance(record, Unreadable):
            yield record
            continue
        spec, recorder = record.spec, _Recorder()
        if game is None or setup != (spec.game, spec.options):
            game, setup = game_of(spec), (spec.game, spec.options)
        numbered = replace(record, spec=replace(spec, seed_number=spec.seed_number + before)) if before else record
        recorder.add(facts_of(numbered, game))
        yield recorder.statements


def _encode_batch(pieces: Sequence[Piece], before: int) -> list[Statements | Unreadable]:
    with collecting_seldom():
        return list(encode((piece() for piece in pieces), before))


class Encoder(ExitStack):
    """An encoder works in this process at first. Its other processes end when it is closed."""

    _pieces_done = 0

    @cached_property
    def _cores(self) -> int:
        import loky

        return 1 if multiprocessing.current_process().daemon else int(loky.cpu_count())

    @cached_property
    def _processes(self) -> Any:
        import loky

        ctrl_c = (signal.SIGINT, signal.SIG_IGN)
        processes = loky.ProcessPoolExecutor(self._cores, initializer=signal.signal, initargs=ctrl_c)
        self.callback(processes.shutdown, kill_workers=True)
        return processes

    def encode_pieces(self, pieces: Iterator[Piece], before: int) -> Iterator[Statements | Unreadable]:
        """Yield what `encode` would for each piece's match, in their order."""
        running: deque[Future[list[Statements | Unreadable]]] = deque()
        try:
            while batch := list(islice(pieces, _PIECES_A_BATCH)):
                self._pieces_done += len(batch)
                if self._pieces_done <= _PIECES_BEFORE_PROCESSES or self._cores == 1:
                    yield from _encode_batch(batch, before)
                    continue
                running.append(self._processes.submit(_encode_batch, batch, before))
                if len(running) > _BATCHES_A_CORE * self._cores:
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()
        except BrokenExecutor:
            raise StorageError(
                "A process that was importing was killed, perhaps for want of memory, and nothing was stored. "
                "LOKY_MAX_CPU_COUNT=1 uses one process."
            ) from None
