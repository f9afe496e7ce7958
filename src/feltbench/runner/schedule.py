"""A schedule says who meets whom in which seats. It counts matches unmade, so a large plan starts at once."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import combinations, product
from math import comb

from feltbench.config.plan import Plan, Task
from feltbench.core.chance import Chance, hash_int
from feltbench.core.game import AnyGame, match_spec, setup_key
from feltbench.core.question import Question
from feltbench.core.records import Entrant, MatchSpec
from feltbench.store.reader import Planned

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


def _seatings(table: Sequence[Entrant]) -> int:
    # A person would remember the cards, so gets one seating for each seed.
    return 1 if any(player.kind == "human" for player in table) else len(table)


def _samples(task: Task, table: Sequence[Entrant]) -> int:
    return 1 if table[0].kind == "human" else task.samples


def _matches_at(task: Task, table: Sequence[Entrant]) -> int:
    """Count a table's matches on one seed, or for an exam on one question."""
    return _seatings(table) * _samples(task, table)


class Schedule:
    def __init__(self, plan: Plan, seeds: Sequence[str]) -> None:
        self.seeds = seeds
        self.papers: dict[Task, list[list[Question]]] = {}
        """Once an exam is solved, this holds the questions of each of its seeds."""
        entrants = (player.entrant() for player in plan.players)
        self._players = sorted(entrants, key=lambda player: (player.name, player.key))
        self.against = plan.against.entrant() if plan.against else None

    def players_at(self, game: AnyGame) -> list[Entrant]:
        return [*self._players, self.against] if self.against and game.seats > 1 else self._players

    def _tables(self, task: Task, seed: str, named: Container[str] | None) -> Iterator[Sequence[Entrant]]:
        for table in _tables(task.game.seats, self._players, self.against, seed):
            # A common opponent's place gives no reason to play, or everyone would always be open.
            if named is None or any(player.key in named and player != self.against for player in table):
                yield table

    def block(self, task: Task, number: int, named: Container[str] | None = None) -> Iterator[MatchSpec]:
        """Yield every match of one game on one seed, or with `named` those at which one of these players sits."""
        seed = self.seeds[number]
        for table in self._tables(task, seed, named):
            if task.questions:
                asked = self.papers[task][number]
                for sample, question in product(range(_samples(task, table)), asked):
                    yield match_spec(task.game, seed, number, table, question=question, sample=sample)
                continue
            # Rotation keeps neighbours together, so the seed decides who sits beside whom.
            order = sorted(table, key=lambda player: hash_int(f"{seed}seat{player.name}"))
            for shift in range(shifts := _seatings(table)):
                yield match_spec(task.game, seed, number, order[shift:] + order[:shift], rotations=shifts)

    def _rounds(self, task: Task, seeds: int) -> int:
        if task in self.papers:
            return sum(map(len, self.papers[task][:seeds]))
        return task.questions or min(seeds, task.seeds)

    def count(self, task: Task, seeds: int, named: Container[str] | None = None) -> int:
        """Count the matches on the first `seeds`, taking each seed to have as many tables as the first."""
        return self._rounds(task, seeds) * sum(
            _matches_at(task, table) for table in self._tables(task, self.seeds[0], named)
        )

    def left(self, task: Task, finished: Iterable[MatchSpec]) -> Counter[str]:
        """Count, by player key, the task's matches that are not among `finished`."""
        game, seeds = task.game, set(self.seeds[: task.seeds])
        planned = Counter({share.player.key: share.matches for share in self.planned(task, task.seeds)})
        questions = {question.id for asked in self.papers.get(task, ()) for question in asked}
        opponents = {self.against.key: game.seats - 1} if self.against and game.seats > 1 else {}
        done = Counter[str]()
        for spec in finished:
            seats = Counter(player.key for player in spec.players)
            if (
                spec.seed in seeds
                and (not spec.question or spec.question.id in questions)
                and seats == {key: 1 for key in seats if key in planned} | opponents
                and spec.sample < task.samples
                and spec.id
                == match_spec(game, spec.seed, 0, spec.players, question=spec.question, sample=spec.sample).id
            ):
                done.update(seats.keys())
        return planned - done

    def planned(self, task: Task, seeds: int, named: Container[str] | None = None) -> list[Planned]:
        """Return each player's part of `count`."""
        game, matches = task.game, Counter[str]()
        # With drawn tables, only those who are named are sure to sit on every seed.
        for table in self._tables(task, self.seeds[0], named):
            keys = {player.key for player in table}
            matches.update({key: _matches_at(task, table) for key in keys if named is None or key in named})
        sharing = min(game.seats, 2) if self.against else game.seats
        rounds, setup = self._rounds(task, seeds), setup_key(game)
        return [
            Planned(setup, player, game.name, game.title, rounds * matches[player.key], sharing)
            for player in self.players_at(game)
            if player.key in matches
        ]
