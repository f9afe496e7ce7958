"""A run's matches are sorted into pools that may be compared. Each has one game, options and set of versions."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from feltbench.analysis.boards.labels import player_labels
from feltbench.core.errors import CheckFailed
from feltbench.core.game import AnyGame, outdated_bots, outdated_parts, setup_key
from feltbench.core.moves import Move
from feltbench.core.records import Entrant, MatchSpec
from feltbench.core.registry import game_names, game_of
from feltbench.core.scoring import MatchScore, Metric
from feltbench.match.facts import Scored, scored
from feltbench.store.codec import to_json
from feltbench.store.grades import SeatSummary
from feltbench.store.reader import Planned, RunReader
from feltbench.store.sittings import exam_answers
from feltbench.store.versions import score_version


class ScoredMatch(NamedTuple):
    """This is a finished match, with the figures of each seat."""

    spec: MatchSpec
    seats: list[SeatSummary]


@dataclass
class MatchPool:
    """A pool holds the matches that one game's board is worked out from."""

    key: str
    game: AnyGame
    specs: list[MatchSpec] = field(default_factory=list)
    """These are all of its matches, finished or not."""
    matches: list[ScoredMatch] = field(default_factory=list)
    """These count, since they are finished and so are their other seat rotations."""
    watched: bool = False
    """It was played until decided, so its intervals must hold at every look."""
    scored: dict[str, list[SeatSummary]] = field(default_factory=dict)
    """Every match that has a score is here by its id, whether or not it counts."""
    ungraded: int = 0
    """So many finished matches have no stored score, and were scored for this reading alone."""
    grader_failures: dict[str, str] = field(default_factory=dict)
    """This says, by id, why a finished match has no score."""
    planned: list[Planned] = field(default_factory=list)
    names: Mapping[str, str] = field(default_factory=dict)
    """This gives each player's label by its key."""
    answers: Mapping[str, Move] = field(default_factory=dict)
    """In an exam, this gives each usable answer by the id of its match."""

    @property
    def metric(self) -> Metric:
        return self.game.scoring.metric

    @property
    def imported(self) -> bool:
        """Its matches were played elsewhere."""
        return self.specs[0].imported

    @property
    def title(self) -> str:
        """The title names the game, and whatever sets this pool apart from its defaults."""
        spec = self.specs[0]
        chosen = self.game.options.model_dump(
            mode="json", exclude_defaults=True, exclude={"advanced"} if self.game.is_exam else None
        )
        parts = [f"{name}={value if isinstance(value, str) else to_json(value)}" for name, value in chosen.items()]
        if outdated := outdated_parts(self.game, spec):
            numbers = {"prompts": f"{spec.prompt_version}.{spec.request_version}"}
            parts += [f"earlier {part} {numbers.get(part, spec.rules_version)}" for part in outdated]
        parts += [f"earlier bot:{bot} {version}" for bot, version in outdated_bots(self.game, spec).items()]
        if self.imported:
            parts.append("imported")
        return f"{self.game.title} ({', '.join(parts)})" if parts else self.game.title

    @property
    def versions(self) -> tuple[int, int]:
        """These are the versions of its rules and of its prompts."""
        return self.specs[0].rules_version, self.specs[0].prompt_version

    @cached_property
    def players(self) -> dict[str, Entrant]:
        """These players have a match that counts."""
        return _by_key(player for match in self.matches for player in match.spec.players)

    @cached_property
    def entrants(self) -> dict[str, Entrant]:
        """These players have started a match, or were meant to."""
        seated = (player for spec in self.specs for player in spec.players)
        return _by_key(chain(seated, (share.player for share in self.planned)))

    @cached_property
    def common_opponent(self) -> str | None:
        """This is the key of the one player whom all the others met, if they never met each other."""
        if any(len({player.key for player in spec.players}) != 2 for spec in self.specs):
            return None
        tables = {frozenset(player.key for player in spec.players) for spec in self.specs}
        if len(tables) < 2:
            return None
        common = next(iter(frozenset.intersection(*tables)), None)
        # Where everyone was to meet everyone, a stop may leave only one player's tables begun.
        plans = {share.matches for share in self.planned}
        is_round_robin = len(self.planned) == len(self.entrants) and len(plans) == 1 and len(self.specs) <= max(plans)
        return None if is_round_robin else common


def _by_key(players: Iterable[Entrant]) -> dict[str, Entrant]:
    found = {player.key: player for player in players}
    return dict(sorted(found.items(), key=lambda item: (item[1].name, item[0])))


def _scored_now(reader: RunReader, game: AnyGame, match_id: str) -> Scored:
    record = reader.record(match_id)
    try:
        return scored(record, game)
    except Exception as error:
        raise CheckFailed(f"The grader fails on match {match_id} ({type(error).__name__}: {error}).") from error


def match_score(reader: RunReader, game: AnyGame, match_id: str) -> MatchScore:
    """Return a finished match's score with its reviews. A score that is not stored is worked out, and not kept."""
    version = score_version(reader, game, reader.start(match_id).spec)
    score = reader.grades.score(match_id, version) or _scored_now(reader, game, match_id).score
    for seat, review in reader.grades.reviews(match_id, game.review_version).items():
        seats = list(score.seats)
        seats[seat] = replace(seats[seat], tallies={**seats[seat].tallies, **review.tallies})
        score = MatchScore(tuple(seats), {**score.grades, **review.grades}, {**score.chances, **review.chances})
    return score


def whole_rotations(matches: Iterable[ScoredMatch]) -> list[ScoredMatch]:
    """Leave out a deal that has not yet been played from every seat, since its luck has not cancelled."""
    deals = [((match.spec.seed, *sorted(player.key for player in match.spec.players)), match) for match in matches]
    played = Counter(deal for deal, _ in deals)
    return [match for deal, match in deals if played[deal] >= match.spec.rotations]


def load_pools(reader: RunReader, seeds: Container[str] | None = None) -> list[MatchPool]:
    """Read a run's pools. With `seeds`, they hold only the matches on those seeds."""
    summaries, reviews, finished = reader.grades.seat_summaries(), reader.grades.review_tallies(), reader.finished_ids()
    watched, key_of = reader.watched_setups(), cache(setup_key)
    labels, plans, answers = player_labels(reader), reader.planned(), exam_answers(reader)
    pools: dict[str, MatchPool] = {}
    for spec in reader.specs():
        if seeds is not None and spec.seed not in seeds:
            continue
        game = game_of(spec)
        key = key_of(game, spec.versions) + ("-imported" if spec.imported else "")
        key += "".join(f"-{bot}-{version}" for bot, version in outdated_bots(game, spec).items())
        if key not in pools:
            planned = [share for share in plans if share.setup == key]
            pools[key] = MatchPool(key, game, watched=key in watched, planned=planned, names=labels, answers=answers)
        pool = pools[key]
        pool.specs.append(spec)
        if spec.id not in finished:
            continue
        if (seats := summaries.get((spec.id, score_version(reader, game, spec)))) is None:
            try:
                fresh = _scored_now(reader, game, spec.id)
            except CheckFailed as error:
                pool.grader_failures[spec.id] = str(error)
                continue
            seats, pool.ungraded = list(map(SeatSummary, fresh.score.seats, fresh.counts)), pool.ungraded + 1
        elif (spec.id, game.score_version) not in summaries and not outdated_bots(game, spec):
            pool.ungraded += 1
        for number, (score, counts) in enumerate(seats):
            if tallies := reviews.get((spec.id, game.review_version, number)):
                seats[number] = SeatSummary(replace(score, tallies={**score.tallies, **tallies}), counts)
        pool.scored[spec.id] = seats
        pool.matches.append(ScoredMatch(spec, seats))
    for pool in pools.values():
        pool.matches = pool.matches if pool.imported else whole_rotations(pool.matches)
    return sorted(pools.values(), key=lambda pool: (game_names().index(pool.game.name), pool.title))
