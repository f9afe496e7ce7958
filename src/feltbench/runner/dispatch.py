"""The dispatcher starts matches in the schedule's order, as their players have room."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Container, Coroutine, Iterable, Mapping
from typing import Any, NamedTuple

from feltbench.core.records import MatchSpec
from feltbench.players.spec import PlayerSpec

_BOTS = "bots"
_BOT_MATCHES_AT_ONCE = 32
_SECONDS_BETWEEN_BREATHS = 0.02


class _Entry(NamedTuple):
    spec: MatchSpec
    load: dict[str, float]
    """This is how much of one concurrent call the match needs from each player."""


class Dispatcher:
    """Matches of the `batched` players all start at once, since their calls go together."""

    def __init__(self, players: Mapping[str, PlayerSpec], batched: Container[str] = ()) -> None:
        self._players = players
        self._batched = batched
        self._room = {
            key: 1 if player.kind == "human" else player.settings.concurrency for key, player in players.items()
        }
        # A quick player may run this many seeds ahead of a slow one: enough to fill its limit, and no more.
        self._seeds_ahead = max(self._room.values())
        self._room[_BOTS] = _BOT_MATCHES_AT_ONCE
        self._load: Counter[str] = Counter()
        self.running: dict[asyncio.Task[None], _Entry] = {}

    def _entry(self, spec: MatchSpec) -> _Entry:
        if spec.players[0].key in self._batched:
            return _Entry(spec, {})
        waited_on = {player.key for player in spec.players if player.kind != "bot"}
        # Only one seat acts at a time, so a table of two models keeps each of them half busy.
        load = {key: 1 if self._players[key].kind == "human" else 1 / len(waited_on) for key in waited_on}
        return _Entry(spec, load or {_BOTS: 1.0})

    def _has_room(self, entry: _Entry) -> bool:
        return all(self._load[key] + load <= self._room[key] + 1e-6 for key, load in entry.load.items())

    def _is_hungry(self, lines: Mapping[frozenset[str], object]) -> bool:
        """Return whether a match further on might start. Among bots alone, none can while one waits."""
        return not lines or any(player.kind != "bot" for player in self._players.values())

    async def play_all(
        self,
        specs: Iterable[MatchSpec],
        is_wanted: Callable[[MatchSpec], bool],
        play: Callable[[MatchSpec], Coroutine[Any, Any, None]],
    ) -> None:
        """Play each match that is wanted. After an error, those in `running` are left for the caller to wind down."""
        if self._batched:
            specs = sorted(specs, key=lambda spec: spec.players[0].key not in self._batched)
        upcoming = iter(specs)
        # Matches that need the same players wait in one line, and only its first is looked at.
        lines: dict[frozenset[str], deque[_Entry]] = {}
        ended: asyncio.Queue[asyncio.Task[None]] = asyncio.Queue()
        latest_seed = 0

        def start_from(needed: frozenset[str]) -> None:
            line = lines[needed]
            while line and self._has_room(line[0]):
                self._load.update(line[0].load)
                task = asyncio.create_task(play(line[0].spec))
                task.add_done_callback(ended.put_nowait)
                self.running[task] = line.popleft()
            if not line:
                del lines[needed]

        while True:
            order = sorted(lines, key=lambda needed: lines[needed][0].spec.seed_number)
            for needed in order:
                start_from(needed)
            oldest_seed = next((lines[needed][0].spec.seed_number for needed in order if needed in lines), None)
            breath = time.perf_counter() + _SECONDS_BETWEEN_BREATHS
            while self._is_hungry(lines) and (oldest_seed is None or latest_seed - oldest_seed < self._seeds_ahead):
                if (spec := next(upcoming, None)) is None:
                    break
                if is_wanted(spec):
                    entry, latest_seed = self._entry(spec), spec.seed_number
                    lines.setdefault(needed := frozenset(entry.load), deque()).append(entry)
                    start_from(needed)
                    oldest_seed = latest_seed if oldest_seed is None and lines else oldest_seed
                if time.perf_counter() > breath:
                    await asyncio.sleep(0)
                    breath = time.perf_counter() + _SECONDS_BETWEEN_BREATHS
            if not self.running:
                return
            for task in [await ended.get(), *(ended.get_nowait() for _ in range(ended.qsize()))]:
                self._load.subtract(self.running.pop(task).load)
                task.result()
