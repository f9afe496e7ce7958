"""How much of a pool has been played, and whose doing the rest is."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Self

from feltbench.analysis.boards.pools import MatchPool
from feltbench.core.errors import IllegalMove
from feltbench.core.game import AnyGame
from feltbench.core.records import MatchSpec
from feltbench.match.stepper import Stepper
from feltbench.store.reader import Planned, RunReader


@dataclass
class Completion:
    """The matches of a board, or of one player on it. An `unfinished` one has started."""

    finished: int = 0
    unfinished: int = 0
    not_started: int = 0
    held_up: int = 0
    """Of a player's unfinished matches, those that wait for its own move."""
    owed: int = 0
    """Those that it holds up, and those by which it has fallen behind the plan's other players."""

    @property
    def planned(self) -> int:
        """All of them."""
        return self.finished + self.unfinished + self.not_started

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        """All of them together."""
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


def _awaited(reader: RunReader, game: AnyGame, spec: MatchSpec) -> set[str]:
    """Who holds up an unfinished match. A bot never does."""
    asked = {player.key for player in spec.players if player.kind != "bot"}
    if len(asked) < 2 or spec.rules_version != game.rules_version:
        return asked
    match = Stepper(game, spec)
    try:
        for move, fallback in reader.saved_play(spec.id).moves:
            match.play(move, fallback)
        return asked & {match.player.key}
    except IllegalMove:
        return asked


def never_started(planned: Sequence[Planned], started: Mapping[str, int]) -> int:
    """The matches that a plan still lacks, given how many each player has started. Players may share one."""
    lacking = [(max(0, share.matches - started.get(share.player.key, 0)), share) for share in planned]
    shared = math.ceil(round(sum(matches / share.players_per_match for matches, share in lacking), 6))
    return max([shared, *(matches for matches, _ in lacking)])


def completion_of(
    reader: RunReader, pool: MatchPool, finished: Container[str]
) -> tuple[Completion, Mapping[str, Completion]]:
    """The pool's, and each entrant's by key. `finished` has the ids of the run's finished matches."""
    whole, by_player = Completion(), {key: Completion() for key in pool.entrants}
    for spec in pool.specs:
        is_finished = spec.id in finished
        for each in (whole, *(by_player[key] for key in {player.key for player in spec.players})):
            each.finished += is_finished
            each.unfinished += not is_finished
        for key in () if is_finished else _awaited(reader, pool.game, spec):
            by_player[key].held_up += 1
    started = {key: each.planned for key, each in by_player.items()}
    whole.not_started = never_started(pool.planned, started)
    for share in pool.planned:
        by_player[share.player.key].not_started = max(0, share.matches - started[share.player.key])

    # A run that stops early treats all players alike, which is nobody's doing. But an exam is one set of questions.
    left = 0.0 if pool.game.is_exam else min(each.not_started / max(1, each.planned) for each in by_player.values())
    for key, each in by_player.items():
        keeps_up = pool.entrants[key].kind == "bot" and not pool.game.is_exam
        each.owed = each.held_up + (0 if keeps_up else round(each.not_started - left * each.planned))
    return whole, by_player
