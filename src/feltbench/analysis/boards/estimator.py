"""A board's estimates, by whichever method its metric calls for, and who may be ranked. Players are named by key."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import TypeAlias

from feltbench.analysis.boards.completion import Completion
from feltbench.analysis.boards.pools import MatchPool, ScoredMatch
from feltbench.analysis.formatting import plural
from feltbench.analysis.statistics.habits import Tallies
from feltbench.analysis.statistics.intervals import MIN_SEEDS_TO_STOP, Estimate
from feltbench.analysis.statistics.means import Sample, Series, difference_of, mean_of
from feltbench.analysis.statistics.ratings import Contest, Ratings
from feltbench.analysis.statistics.skill import skill, skill_gap
from feltbench.core.scoring import Metric, Scale
from feltbench.store.reader import SeatSummary

MAX_FALLBACK_RATE = 0.10
MAX_UNFINISHED_SHARE = 0.05

# A kind of decision that came up less often is counted as if this often, so that one slip in it decides nothing.
_FEWEST_DECISIONS = 30

Seats: TypeAlias = list[tuple[ScoredMatch, SeatSummary]]


class Estimator(ABC):
    """What ranks and comparisons need, of one game or of several together."""

    metric: Metric
    watched: bool
    """It was played until decided, so its intervals must hold at every look."""
    is_exam: bool
    players: list[str]
    """Those with a score."""
    seats: Mapping[str, Seats]

    @abstractmethod
    def score(self, player: str) -> Estimate:
        """The figure that players are ordered by."""

    @abstractmethod
    def raw(self, player: str) -> Estimate:
        """The plain outcome, with each match taken as independent, as a benchmark of winnings would report it."""

    @abstractmethod
    def difference(self, first: str, second: str) -> Estimate:
        """The first player's score less the second's."""

    @abstractmethod
    def paired(self, first: str, second: str) -> bool:
        """Whether that difference is taken on shared seeds."""

    @abstractmethod
    def doubt(self, player: str) -> str | None:
        """Why failing may have helped the player's score, if it may."""

    @abstractmethod
    def why_unranked(self, player: str) -> str | None:
        """None for a player who is ranked."""

    @abstractmethod
    def too_little_play(self, player: str) -> str | None:
        """Why the player has played too little to be ranked beside the others, if it has."""

    def why_unfit(self, player: str) -> str | None:
        """Say why the player's score cannot be set beside the others', or return None if it can."""
        return self.doubt(player) or self.too_little_play(player)

    def head_to_head(self, player: str) -> dict[str, Estimate]:
        """By opponent, the player's result at the tables where both sat."""
        return {}

    def topics(self, player: str) -> dict[str, tuple[Estimate, int]]:
        """By an exam's topic: the player's skill, and the number of questions."""
        return {}

    def fallbacks(self, player: str, scored_only: bool = False) -> dict[str, tuple[int, int]] | None:
        """By kind of decision: the fallbacks, and the decisions. None where an imported file does not say."""
        fallbacks, decisions = Counter[str](), Counter[str]()
        for match, seat in self.seats[player]:
            for kind, (made, failed) in seat.counts.items() if seat.score.weight > 0 or not scored_only else ():
                if failed is None or match.spec.imported:
                    return None
                decisions[kind] += made
                fallbacks[kind] += failed
        return {kind: (fallbacks[kind], made) for kind, made in sorted(decisions.items())}

    def comparable(self, first: str, second: str) -> bool:
        """Whether the two have a difference."""
        return first in self.players and second in self.players

    def tallies(self, player: str) -> Tallies:
        """For the metric's habits."""
        return [(match.spec.seed, seat.score.tallies) for match, seat in self.seats[player]]


class GameEstimator(Estimator):
    """One pool's. Without `completion`, nobody is taken to have left matches unfinished."""

    def __init__(self, pool: MatchPool, completion: Mapping[str, Completion] | None = None) -> None:
        self.pool = pool
        self.metric, self.watched, self.is_exam = pool.metric, pool.watched, pool.game.is_exam
        self._completion = completion or {}
        seats: dict[str, Seats] = defaultdict(list)
        for match in pool.matches:
            for player, seat in zip(match.spec.players, match.seats, strict=True):
                seats[player.key].append((match, seat))
        self.seats = seats
        self.series = {player: Series(self._samples(played)) for player, played in seats.items()}
        self.players = [player for player in pool.players if self.series[player].units]
        self._most_seeds = max((len(series.units) for series in self.series.values()), default=0)

    def _samples(self, seats: Seats, raw: bool = False, by_match: bool = False) -> list[Sample]:
        # Heads-up, each opponent counts equally, so that one who dropped out early does not tilt the field.
        by_opponent = self.pool.game.seats == 2 and not self.pool.imported
        return [
            Sample(
                spec.id if by_match else spec.seed,
                seat.score.raw if raw else seat.score.score,
                seat.score.weight,
                frozenset(player.key for player in spec.players) if by_opponent else None,
            )
            for (spec, _), seat in seats
            if seat.score.weight > 0
        ]

    @cached_property
    def _meetings(self) -> dict[str, dict[str, Seats]]:
        """By player, then by opponent."""
        meetings: dict[str, dict[str, Seats]] = defaultdict(lambda: defaultdict(list))
        for player, seats in self.seats.items():
            for played in seats:
                for opponent in {other.key for other in played[0].spec.players} - {player}:
                    meetings[player][opponent].append(played)
        return meetings

    @cached_property
    def anchor(self) -> str | None:
        """The player whose rating is held fixed."""
        if not self.metric.rating:
            return None
        named = (key for key, player in self.pool.players.items() if player.source == self.metric.anchor)
        return self.pool.common_opponent or next(named, None)

    @cached_property
    def _ratings(self) -> Ratings:
        contests = [
            Contest(
                spec.seed,
                [player.key for player in spec.players],
                [seat.score.raw for seat in seats],
                [seat.score.raw - seat.score.score for seat in seats],
            )
            for spec, seats in self.pool.matches
        ]
        return Ratings(contests, self.metric.score.bounds, self.anchor)

    def score(self, player: str) -> Estimate:
        if self.metric.rating:
            return self._ratings.rating(player)
        mean = self.series[player].mean()
        return skill([mean], self.metric.score.bounds) if self.is_exam else mean.estimate(self.metric.score)

    def raw(self, player: str) -> Estimate:
        return mean_of(self._samples(self.seats[player], raw=True, by_match=True), self.metric.raw)

    def difference(self, first: str, second: str) -> Estimate:
        scale = self.metric.score
        if self.metric.rating:
            return self._ratings.difference(first, second)
        if self.pool.common_opponent in (first, second):
            ours, theirs = self._meetings[first][second], self._meetings[second][first]
            return difference_of(self._samples(ours), self._samples(theirs), scale)
        a, b = self.series[first].beside(self.series[second])
        return skill_gap([(a, b)], scale.bounds) if self.is_exam else a.less(b, scale)

    def paired(self, first: str, second: str) -> bool:
        return bool(self.series[first].shared_units(self.series[second]))

    @property
    def head_to_head_scale(self) -> Scale:
        """The score's, or for a rated game that of its share of wins."""
        return self.metric.raw if self.metric.rating else self.metric.score

    def head_to_head(self, player: str) -> dict[str, Estimate]:
        return {
            opponent: mean_of(samples, self.head_to_head_scale)
            for opponent, seats in self._meetings[player].items()
            if (samples := self._samples(seats, raw=self.metric.rating))
        }

    def topics(self, player: str) -> dict[str, tuple[Estimate, int]]:
        by_topic: dict[str, Seats] = defaultdict(list)
        for match, seat in self.seats[player]:
            if match.spec.question and seat.score.weight > 0:
                by_topic[match.spec.question.topic].append((match, seat))
        return {
            topic: (skill([Series(self._samples(seats)).mean()], self.metric.score.bounds), len(seats))
            for topic, seats in sorted(by_topic.items())
        }

    def _too_many_fallbacks(self, player: str) -> str | None:
        """Each kind of decision is judged apart as well, so that easy ones cannot hide a failure at hard ones."""
        by_kind = self.fallbacks(player, scored_only=True) or {}
        fallbacks, decisions = (sum(counts[place] for counts in by_kind.values()) for place in (0, 1))
        if fallbacks > MAX_FALLBACK_RATE * decisions:
            return f"over {MAX_FALLBACK_RATE:.0%} of its moves were fallbacks ({fallbacks:,} of {decisions:,})"
        for kind, (failed, made) in by_kind.items():
            if failed > MAX_FALLBACK_RATE * max(made, min(_FEWEST_DECISIONS, decisions / 2)):
                return f"over {MAX_FALLBACK_RATE:.0%} of its “{kind}” moves were fallbacks ({failed:,} of {made:,})"
        return None

    def _too_many_unfinished(self, player: str) -> str | None:
        done = self._completion.get(player, Completion())
        if done.owed <= MAX_UNFINISHED_SHARE * (done.owed + done.finished):
            return None
        left = f"{done.held_up + done.not_started:,} of its {done.planned:,}"
        return f"it left {left} questions unanswered" if self.is_exam else f"it left {left} matches unfinished"

    def doubt(self, player: str) -> str | None:
        return self._too_many_unfinished(player) or self._too_many_fallbacks(player)

    def too_little_play(self, player: str) -> str | None:
        seeds = len(self.series[player].units)
        if seeds >= min(self._most_seeds, max(2, min(MIN_SEEDS_TO_STOP, self._most_seeds / 2))):
            return None
        if self.is_exam:
            asked = {key: len(series.samples) for key, series in self.series.items()}
            return f"it answered only {plural(asked[player], 'question')}, where others have {max(asked.values()):,}"
        return f"it played only {plural(seeds, 'seed')}, where others have {self._most_seeds:,}"

    def why_unranked(self, player: str) -> str | None:
        if not self.metric.ranked:
            return "this game is reported, not ranked"
        if player == self.pool.common_opponent:
            return self.doubt(player) or "it is the common opponent, so it met a different field"
        return self.why_unfit(player)
