"""Imported matches are scored and turned into the rows that store them, on every core once there are many."""

import gc
import multiprocessing
import signal
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from feltbench.core.errors import StorageError
from feltbench.core.records import Entrant, MatchRecord
from feltbench.core.registry import game_of
from feltbench.formats.protocol import Piece, Unreadable
from feltbench.match.facts import Fact, facts_of
from feltbench.store.writer import RunWriter

T = TypeVar("T")

Rows: TypeAlias = dict[str, list[Sequence[Any]]]
"""These are the rows of one match, by the statement that stores them."""
Job: TypeAlias = Callable[[], list[Rows | Unreadable]]
"""A job encodes some matches, or waits for the process that is doing so."""

_PIECES_A_BATCH = 100
_PIECES_BEFORE_PROCESSES = 1_000
"""These take about as long as it takes to start a process."""
_JOBS_A_CORE = 3


class _Recorder(RunWriter):
    """A recorder has no run. It keeps the rows that a writer would store."""

    def __init__(self) -> None:
        self._rows: Rows = defaultdict(list)
        self._players: set[str] = set()

    def rows_of(self, facts: Iterable[Fact]) -> Rows:
        """Return the rows that these facts add to those that the recorder has returned already."""
        self._rows = defaultdict(list)
        self.add(facts)
        return self._rows

    def change(self, sql: str, values: Sequence[Any]) -> None:
        self._rows[sql].append(values)

    def _add_player(self, player: Entrant) -> None:
        if player.key not in self._players:
            self._players.add(player.key)
            super()._add_player(player)


def encode(found: Iterable[MatchRecord | Unreadable], before: int) -> list[Rows | Unreadable]:
    """Return the rows that store each match, with its number raised by `before`."""
    encoded: list[Rows | Unreadable] = []
    game, setup, recorder = None, None, _Recorder()
    for record in found:
        if isinstance(record, Unreadable):
            encoded.append(record)
            continue
        spec = record.spec
        if game is None or setup != (spec.game, spec.options):
            game, setup = game_of(spec), (spec.game, spec.options)
        numbered = replace(record, spec=replace(spec, seed_number=spec.seed_number + before)) if before else record
        encoded.append(recorder.rows_of(facts_of(numbered, game)))
    return encoded


def _encode_pieces(pieces: Sequence[Piece], before: int) -> list[Rows | Unreadable]:
    return encode((piece() for piece in pieces), before)


def _start_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()


def _encode_in_process(pieces: Sequence[Piece], before: int) -> list[Rows | Unreadable]:
    # What outlives a batch is mostly Numba's modules, which would be slow to search again and again.
    gc.collect()
    gc.freeze()
    return _encode_pieces(pieces, before)


def batches_of(pieces: Iterator[Piece]) -> Iterator[list[Piece]]:
    while batch := list(islice(pieces, _PIECES_A_BATCH)):
        yield batch


class Encoder:
    """An encoder works in this process at first, and starts others once it has been given many pieces."""

    def __init__(self, closing: ExitStack) -> None:
        self._closing, self._pieces_given, self._jobs_ahead = closing, 0, 0

    @cached_property
    def _processes(self) -> Any:
        import loky

        if multiprocessing.current_process().daemon or (cores := loky.cpu_count()) == 1:
            return None
        processes = loky.ProcessPoolExecutor(cores, initializer=_start_process)
        self._closing.callback(processes.shutdown, kill_workers=True)
        self._jobs_ahead = _JOBS_A_CORE * cores
        return processes

    def start(self, pieces: Sequence[Piece], before: int) -> Job:
        """Return a job that gives what `encode` would for these pieces' matches."""
        self._pieces_given += len(pieces)
        if self._pieces_given <= _PIECES_BEFORE_PROCESSES or not self._processes:
            return partial(_encode_pieces, pieces, before)
        job: Job = self._processes.submit(_encode_in_process, pieces, before).result
        return job

    def kept_busy(self, jobs: Iterable[T]) -> Iterator[T]:
        """Yield the jobs in order, having started enough of the later ones to keep every process at work."""
        started: deque[T] = deque()
        for job in jobs:
            started.append(job)
            if len(started) > self._jobs_ahead:
                yield started.popleft()
        yield from started


@contextmanager
def encoding() -> Iterator[Encoder]:
    """Yield an encoder, and end its processes afterwards."""
    try:
        with ExitStack() as closing:
            yield Encoder(closing)
    except BrokenExecutor:
        raise StorageError(
            "A process that was importing was killed, perhaps for want of memory, and nothing was stored. "
            "LOKY_MAX_CPU_COUNT=1 uses one process."
        ) from None
