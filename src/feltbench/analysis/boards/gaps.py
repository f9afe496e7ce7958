"""Matches are started in a fixed order, so a run shows by itself where some have been taken out of it."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import starmap

from feltbench.analysis.boards.pools import MatchPool
from feltbench.core.exam.exam import Exam
from feltbench.core.game import outdated_parts
from feltbench.core.records import MatchSpec


def _skips_a_seed(started: Counter[Hashable], orders: Iterable[Sequence[Hashable]]) -> bool:
    """Play goes seed by seed, so a player never has more matches on a seed than on one that comes before it."""
    allowed: dict[Hashable, float] = {}
    for seeds in orders:
        fewest = math.inf
        for seed in seeds:
            allowed[seed] = max(fewest, allowed.get(seed, 0))
            fewest = min(fewest, started[seed])
    return any(count > allowed.get(seed, count) for seed, count in started.items())


def _skips_an_answer(specs: Sequence[MatchSpec], per_seed: int) -> bool:
    """A question's samples are asked in turn, and only the last seed can lack some of its questions."""
    asked = {(spec.seed_number, spec.question.id, spec.sample) for spec in specs if spec.question}
    questions = Counter(number for number, _, sample in asked if not sample)
    return any(sample and (number, question, sample - 1) not in asked for number, question, sample in asked) or any(
        questions[number] < per_seed for number in sorted(questions)[:-1]
    )


def players_with_gaps(pool: MatchPool, series: Iterable[Sequence[str]]) -> set[str]:
    """Return the keys of the players that have a match which follows a missing one."""
    game = pool.game
    # Once play is left to those whose place is open, the others meet them on only some of the drawn tables.
    if pool.imported or (pool.watched and game.seats > 2):
        return set()
    by_player = defaultdict(list)
    for spec in (spec for spec in pool.specs if not spec.question or spec.question.scored):
        for key in {player.key for player in spec.players}:
            by_player[key].append(spec)

    def named(number: int, seed: str) -> Hashable:
        # A question depends on its seed's place too, while a match is the same wherever a list has its seed.
        return (number, seed) if game.is_exam else seed

    places = {(spec.seed_number, spec.seed) for spec in pool.specs}
    orders = [list(starmap(named, enumerate(seeds))) for seeds in series if not places.isdisjoint(enumerate(seeds))]
    per_seed = game.per_seed if isinstance(game, Exam) and not outdated_parts(game, pool.specs[0]) else 0
    return {
        key
        for key, specs in by_player.items()
        if _skips_a_seed(Counter(named(spec.seed_number, spec.seed) for spec in specs), orders)
        or _skips_an_answer(specs, per_seed)
    }
