"""Who meets whom, in which seats, on each seed."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb

from feltbench.config.plan import Plan, Task
from feltbench.core.chance import Chance, hash_int
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.records import Entrant, MatchSpec

_MOST_TABLES_A_SEED = 100


def _tables(seats: int, players: Sequence[Entrant], against: Entrant | None, seed: str) -> Iterator[Sequence[Entrant]]:
    if against and seats > 1:
        yield from ([player, *[against] * (seats - 1)] for player in players)
    elif seats <= 2 or comb(len(players), seats) <= _MOST_TABLES_A_SEED:
        yield from combinations(players, seats)
    else:
        # Too many combinations: each seed draws a ring, and each stretch of it is a table, so all play equally often.
        ring = Chance(seed, "tables").shuffled(players) * 2
        yield from (ring[start : start + seats] for start in range(len(players)))


def _matches_of(game: AnyGame, table: Sequence[Entrant], seed: str, number: int) -> Iterator[MatchSpec]:
    # Rotation keeps neighbours together, so the seed decides who sits beside whom.
    order = sorted(table, key=lambda player: hash_int(f"{seed}seat{player.name}"))
    # A person would remember the cards, so gets one seating for each seed.
    shifts = 1 if any(player.kind == "human" for player in table) else len(order)
    for shift in range(shifts):
        yield match_spec(game, seed, number, order[shift:] + order[:shift], rotations=shifts)


class Schedule:
    def __init__(self, plan: Plan, seeds: Sequence[str]) -> None:
        self._plan = plan
        self.seeds = seeds
        self._players = sorted((player.entrant() for player in plan.players), key=lambda player: player.name)
        self.against = plan.against.entrant() if plan.against else None

    def players_at(self, game: AnyGame) -> list[Entrant]:
        return [*self._players, self.against] if self.against and game.seats > 1 else self._players

    def block(self, task: Task, number: int) -> Iterator[MatchSpec]:
        """Every match of one game on one seed."""
        seed = self.seeds[number]
        for table in _tables(task.game.seats, self._players, self.against, seed):
            yield from _matches_of(task.game, table, seed, number)

    def __iter__(self) -> Iterator[MatchSpec]:
        """Seed by seed, so that a run stopped at any point has treated all players alike."""
        for number in range(len(self.seeds)):
            for task in self._plan.tasks:
                if number < task.seeds:
                    yield from self.block(task, number)
