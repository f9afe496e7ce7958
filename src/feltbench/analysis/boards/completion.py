"""This module works out how much of a pool has been played, and whose doing the rest is."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Self

from feltbench.analysis.boards.gaps import players_with_gaps
from feltbench.analysis.boards.pools import MatchPool
from feltbench.core.errors import IllegalMove
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec
from feltbench.match.stepper import Stepper
from feltbench.store import sittings as stored
from feltbench.store.reader import Planned, RunReader


@dataclass
class Completion:
    """These are the matches of a board, or of one player on it. An `unfinished` match has started."""

    finished: int = 0
    unfinished: int = 0
    not_started: int = 0
    held_up: int = 0
    """So many of a player's unfinished matches wait for its own move."""
    owed: int = 0
    """The player holds up so many matches, or has not started them though nobody else is in the way."""
    withdrawn: int = 0
    """The player still owed so many matches when it, or they, were withdrawn. Nobody waits for them now."""
    gaps: int = 0
    """On so many boards, the player has a match that comes after one that the run does not hold."""
    ungradable: int = 0
    """The grader fails on so many of the player's finished matches."""
    wanted: int = 0
    """The player's plan has so many matches, or an earlier plan that it completed had. This is 0 without a plan."""

    @property
    def planned(self) -> int:
        return self.finished + self.unfinished + self.not_started

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


def not_started(planned: Sequence[Planned], lacking: Mapping[str, int]) -> int:
    """Count the matches that a plan still lacks, given how many each player lacks. Players may share a match."""
    shared = sum(lacking[share.player.key] / share.players_per_match for share in planned)
    return max([math.ceil(round(shared, 6)), *lacking.values()])


class Completions:
    """This reads once what a run has finished and planned, and then accounts for each of its pools."""

    def __init__(self, reader: RunReader) -> None:
        self._reader = reader
        self._finished, self._series = reader.finished_ids(), list(reader.seeds().values())
        self._sittings, self._set_aside = stored.sittings(reader), stored.set_aside(reader)
        self._failed = stored.failed_at(reader)

    def _sitting(self, setup: str, key: str) -> stored.SittingState:
        return self._sittings.get((setup, key), stored.SittingState())

    def is_withdrawn(self, setup: str, key: str) -> bool:
        return self._sitting(setup, key).state == "withdrawn"

    def _awaited(self, game: AnyGame, spec: MatchSpec) -> set[str]:
        """Return those who hold up an unfinished match. A bot does only if there is nobody else at the table."""
        asked = {player.key for player in spec.players if player.kind != "bot"}
        if len(asked) < 2 or spec.rules_version != game.rules_version:
            return asked or {player.key for player in spec.players}
        match = Stepper(game, spec)
        try:
            for move, fallback in self._reader.saved_play(spec.id).moves:
                match.play(move, fallback)
        except IllegalMove:
            return asked
        return asked if match.is_over else asked & {match.player.key}

    def _add_started(self, pool: MatchPool, whole: Completion, by_player: Mapping[str, Completion]) -> Counter[str]:
        """Count each stored match, and return how many each player has started."""
        started, gone = Counter[str](), {key for key in by_player if self.is_withdrawn(pool.key, key)}
        for spec in pool.specs:
            keys = {player.key for player in spec.players}
            started.update(keys)
            if spec.id in self._finished:
                whole.finished += 1
                for key in keys:
                    by_player[key].finished += 1
                    by_player[key].ungradable += spec.id in pool.grader_failures
                continue
            people = {player.key for player in spec.players if player.kind == "human"}
            if left := (keys & gone) | (people if self._set_aside.get(spec.id) else set()):
                # An opponent's leaving does not excuse a player that had itself failed to answer.
                for key in left | (self._awaited(pool.game, spec) & self._failed.get(spec.id, set())):
                    by_player[key].withdrawn += 1
            elif spec.id not in self._set_aside:
                for each in (whole, *(by_player[key] for key in keys)):
                    each.unfinished += 1
                for key in self._awaited(pool.game, spec):
                    by_player[key].held_up += 1
        return started

    def _lacking(self, pool: MatchPool, started: Counter[str], by_player: Mapping[str, Completion]) -> dict[str, int]:
        """Return the planned matches that each player has not started, less those with a withdrawn player."""
        lacking = {share.player.key: max(0, share.matches - started[share.player.key]) for share in pool.planned}
        wanted = {key: float(matches) for key, matches in lacking.items()}
        for gone in (share for share in pool.planned if self.is_withdrawn(pool.key, share.player.key)):
            by_player[gone.player.key].withdrawn += lacking[gone.player.key]
            tables = ({player.key for player in spec.players} for spec in pool.specs)
            met = Counter(key for table in tables if gone.player.key in table for key in table)
            for share in pool.planned:
                # A common opponent has the longer plan, and was to sit at every one of that player's matches.
                part = (gone.players_per_match - 1) / max(1, len(pool.planned) - 1)
                together = gone.matches * (1 if share is gone or (part and share.matches > gone.matches) else part)
                wanted[share.player.key] -= max(0, together - met[share.player.key])
        return {key: max(0, math.floor(round(matches, 6))) for key, matches in wanted.items()}

    def of(self, pool: MatchPool) -> tuple[Completion, Mapping[str, Completion]]:
        """Return the completion of the pool, and that of each entrant by key."""
        whole, by_player = Completion(), {key: Completion() for key in pool.entrants}
        lacking = self._lacking(pool, self._add_started(pool, whole, by_player), by_player)
        whole.not_started = not_started(pool.planned, lacking)
        for share in pool.planned:
            each = by_player[share.player.key]
            each.not_started = lacking[share.player.key]
            each.wanted = max(share.matches, self._sitting(pool.key, share.player.key).longest)

        behind = {key: each.not_started / max(1, each.planned) for key, each in by_player.items()}
        furthest, waits = max(behind.values()), sum(each.held_up for each in by_player.values())
        with_gaps = players_with_gaps(pool, self._series)
        for key, each in by_player.items():
            # At a shared table, a player cannot start the matches that another one is holding up.
            is_excused = pool.game.seats > 1 and (waits > each.held_up or behind[key] < furthest)
            each.owed, each.gaps = each.held_up + (0 if is_excused else each.not_started), key in with_gaps
        return whole, by_player
