"""An estimator works out a board's figures by the method that its metric calls for. Players are named by key."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from statistics import fmean
from typing import TypeAlias

from feltbench.analysis.boards import answers
from feltbench.analysis.boards.answers import Given, Mistake
from feltbench.analysis.boards.completion import Completion
from feltbench.analysis.boards.eligibility import why_incomplete, why_too_many_fallbacks
from feltbench.analysis.boards.pools import MatchPool, ScoredMatch
from feltbench.analysis.formatting import plural
from feltbench.analysis.statistics.habits import Tallies
from feltbench.analysis.statistics.intervals import MIN_SEEDS_TO_STOP, Estimate
from feltbench.analysis.statistics.means import Mean, Sample, Series, difference_of, mean_of
from feltbench.analysis.statistics.ratings import Contest, Ratings
from feltbench.analysis.statistics.skill import skill, skill_gap
from feltbench.core.exam.exam import AnyExam, Exam
from feltbench.core.scoring import Metric, Scale
from feltbench.store.grades import SeatSummary

MOST_PLAYERS_PAIRED = 100
"""Imported hands may name thousands, and pairs grow as the square of that."""

Seats: TypeAlias = Iterable[tuple[ScoredMatch, SeatSummary]]


class _SeatList:
    """This holds pairs of a match and a seat in two lists, which takes a quarter of the memory of a list of pairs."""

    __slots__ = ("_matches", "_seats")

    def __init__(self) -> None:
        self._matches: list[ScoredMatch] = []
        self._seats: list[SeatSummary] = []

    def add(self, match: ScoredMatch, seat: SeatSummary) -> None:
        self._matches.append(match)
        self._seats.append(seat)

    def __iter__(self) -> Iterator[tuple[ScoredMatch, SeatSummary]]:
        return zip(self._matches, self._seats, strict=True)


class Estimator(ABC):
    """An estimator gives ranks and comparisons what they need, for one game or for several together."""

    metric: Metric
    watched: bool
    """The board was played until decided, so its intervals must hold at every look."""
    is_exam: bool
    players: list[str]
    """These players have a score."""
    seats: Mapping[str, Seats]

    @abstractmethod
    def score(self, player: str) -> Estimate:
        """Return the figure that players are ordered by."""

    @abstractmethod
    def raw(self, player: str) -> Estimate:
        """Return the plain outcome, as a benchmark of winnings would report it."""

    @abstractmethod
    def difference(self, first: str, second: str) -> Estimate:
        """Return the first player's score less the second's."""

    @abstractmethod
    def paired(self, first: str, second: str) -> bool:
        """Say whether the difference between two players is taken on seeds that they share."""

    @abstractmethod
    def doubt(self, player: str) -> str | None:
        """Say why the player's score cannot be trusted, or return None if it can."""

    @abstractmethod
    def why_unranked(self, player: str) -> str | None:
        """Say why the player has no rank, or return None if it has one."""

    @abstractmethod
    def too_little_play(self, player: str) -> str | None:
        """Say how the player has played too little to be ranked beside the others, or return None."""

    def why_unfit(self, player: str) -> str | None:
        """Say why the player's score cannot be set beside the others', or return None if it can."""
        return self.doubt(player) or self.too_little_play(player)

    def head_to_head(self, player: str) -> dict[str, Estimate]:
        """Return, by opponent, the player's result at the tables where both sat."""
        return {}

    def topics(self, player: str) -> dict[str, tuple[Estimate, int]]:
        """Return, for each topic of an exam, the player's score and the number of questions."""
        return {}

    def questions(self, player: str) -> int | None:
        """Count the scored questions that the player answered in an exam, however many samples each has."""
        return None

    def loss(self, player: str) -> float | None:
        """Return the mean loss of the player's answers in one game's exam, in that game's unit."""
        return None

    def agreement(self, player: str) -> float | None:
        """Return how often two of the player's samples of one question are the same answer."""
        return None

    def mistakes(self, player: str) -> list[Mistake]:
        """Return the player's kinds of mistake in one game's basic exam."""
        return []

    def fallbacks(self, player: str, scored_only: bool = False) -> dict[str, tuple[int, int]] | None:
        """Count the fallbacks and the decisions of each kind, or return None where an imported file does not say."""
        fallbacks, decisions = Counter[str](), Counter[str]()
        for match, seat in self.seats[player]:
            for kind, (made, failed) in seat.counts.items() if seat.score.weight > 0 or not scored_only else ():
                if failed is None or match.spec.imported:
                    return None
                decisions[kind] += made
                fallbacks[kind] += failed
        return {kind: (fallbacks[kind], made) for kind, made in sorted(decisions.items())}

    def comparable(self, first: str, second: str) -> bool:
        return first in self.players and second in self.players

    def tallies(self, player: str) -> Tallies:
        """Return the figures from which the metric's habits are tested."""
        return [(match.spec.seed, seat.score.tallies) for match, seat in self.seats[player]]


class GameEstimator(Estimator):
    """This estimates one pool. Without `completion`, every player is taken to have finished all of its matches."""

    def __init__(self, pool: MatchPool, completion: Mapping[str, Completion] | None = None) -> None:
        self.pool = pool
        self.metric, self.watched, self.is_exam = pool.metric, pool.watched, pool.game.is_exam
        self.completion = defaultdict(Completion, completion or {})
        self.suspicions: dict[str, str] = {}
        """Another board has given these reasons to doubt the scores of players on this one."""
        seats: dict[str, _SeatList] = defaultdict(_SeatList)
        for match in pool.matches:
            for player, seat in zip(match.spec.players, match.seats, strict=True):
                seats[player.key].add(match, seat)
        self.seats = seats
        self.series = {player: Series(self._samples(played)) for player, played in seats.items()}
        self.players = [player for player in pool.players if self.series[player].unit_count]
        # A board asks these of each player once for every other player.
        self._own_doubt, self._shortfall = cache(self._find_doubt), cache(self._find_shortfall)

    @abstractmethod
    def _samples(self, seats: Seats) -> list[Sample]:
        """Return the scores from which a player's mean is taken."""

    @property
    def anchor(self) -> str | None:
        """This player's rating is held fixed."""
        return None

    @property
    def head_to_head_scale(self) -> Scale:
        """A meeting is measured by the score, or in a rated game by the share of wins."""
        return self.metric.raw if self.metric.rating else self.metric.score

    def paired(self, first: str, second: str) -> bool:
        return bool(self.series[first].shared_units(self.series[second]))

    def _find_doubt(self, player: str) -> str | None:
        missing = why_incomplete(self.completion[player], self.metric.words)
        return missing or why_too_many_fallbacks(self.fallbacks(player, scored_only=True) or {})

    def doubt(self, player: str) -> str | None:
        return self._own_doubt(player) or self.suspicions.get(player)

    def _length(self, player: str) -> int:
        return self.questions(player) or self.series[player].unit_count

    @cached_property
    def _lengths_asked(self) -> dict[str, float]:
        """Give each player's seeds or questions, less any that it played past the end of a plan that was shortened."""
        done = {player: self.completion[player] for player in self.players}
        return {
            player: self._length(player) * (min(1, each.wanted / each.finished) if each.wanted else 1)
            for player, each in done.items()
            if not why_incomplete(each, self.metric.words) and player != self.pool.common_opponent
        }

    @cached_property
    def _longest(self) -> int:
        return round(max(self._lengths_asked.values(), default=0))

    def _short_of(self, player: str) -> str:
        noun = self.metric.words.evidence.removesuffix("s")
        return f"it has only {plural(self._length(player), noun)}, where others have {self._longest:,}"

    def too_little_play(self, player: str) -> str | None:
        return self._shortfall(player)

    def _find_shortfall(self, player: str) -> str | None:
        length = self._length(player)
        if length >= self._longest:
            return None
        if length < max(2, min(MIN_SEEDS_TO_STOP, self._longest / 2)):
            return self._short_of(player)
        if self.pool.imported or not self.metric.ranked:
            return None
        # A shorter run is likelier to be lucky, so it stands above a longer one only if it is surely better.
        score = self.score(player).value
        longer = {other: self.score(other).value for other, asked in self._lengths_asked.items() if asked > length}
        rival = max((other for other in longer if longer[other] < score), key=longer.__getitem__, default=None)
        if rival is None or (gap := self.difference(player, rival)).sign(anytime=self.watched) > 0:
            return None
        return None if gap.within(self.metric.margin, anytime=self.watched) else self._short_of(player)

    def may_be_placed(self, player: str) -> bool:
        """Say whether more play could give the player a rank."""
        return self.metric.ranked and player != self.pool.common_opponent and not self.doubt(player)

    def why_unranked(self, player: str) -> str | None:
        if not self.metric.ranked:
            return "this game is reported, not ranked"
        if player == self.pool.common_opponent:
            return self.doubt(player) or "it is the common opponent, so it met a different field"
        return self.why_unfit(player)


class MatchEstimator(GameEstimator):
    """A player's score in matches is a weighted mean over seeds, or a rating that is fitted to all of them."""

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

    def _meetings(self, player: str) -> dict[str, _SeatList]:
        """Return the player's seats by opponent."""
        meetings: dict[str, _SeatList] = defaultdict(_SeatList)
        for match, seat in self.seats[player]:
            for opponent in {other.key for other in match.spec.players} - {player}:
                meetings[opponent].add(match, seat)
        return meetings

    @cached_property
    def anchor(self) -> str | None:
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
        return self.series[player].mean().estimate(self.metric.score)

    def raw(self, player: str) -> Estimate:
        return mean_of(self._samples(self.seats[player], raw=True, by_match=True), self.metric.raw)

    def difference(self, first: str, second: str) -> Estimate:
        scale = self.metric.score
        if self.metric.rating:
            return self._ratings.difference(first, second)
        if self.pool.common_opponent in (first, second):
            ours, theirs = self._meetings(first)[second], self._meetings(second)[first]
            return difference_of(self._samples(ours), self._samples(theirs), scale)
        a, b = self.series[first].beside(self.series[second])
        return a.less(b, scale)

    def head_to_head(self, player: str) -> dict[str, Estimate]:
        if len(self.players) > MOST_PLAYERS_PAIRED:
            return {}
        return {
            opponent: mean_of(samples, self.head_to_head_scale)
            for opponent, seats in self._meetings(player).items()
            if (samples := self._samples(seats, raw=self.metric.rating))
        }


def _by_question(seats: Seats) -> list[list[tuple[ScoredMatch, SeatSummary]]]:
    """Gather the samples of each scored question."""
    samples = defaultdict(list)
    for match, seat in seats:
        if match.spec.question and seat.score.weight > 0:
            samples[match.spec.seed, match.spec.question.id].append((match, seat))
    return list(samples.values())


class ExamEstimator(GameEstimator):
    """A question counts once in a player's score, at the mean of its samples."""

    @property
    def exam(self) -> AnyExam:
        assert isinstance(self.pool.game, Exam)
        return self.pool.game

    def _samples(self, seats: Seats, raw: bool = False) -> list[Sample]:
        return [
            Sample(
                samples[0][0].spec.seed,
                fmean([seat.score.raw if raw else seat.score.score for _, seat in samples]),
                samples[0][1].score.weight,
            )
            for samples in _by_question(seats)
        ]

    def score(self, player: str) -> Estimate:
        return skill([self.series[player].mean()], self.metric.score)

    def raw(self, player: str) -> Estimate:
        return mean_of(self._samples(self.seats[player], raw=True), self.metric.raw)

    def difference(self, first: str, second: str) -> Estimate:
        return skill_gap([self.series[first].beside(self.series[second])], self.metric.score)

    def topics(self, player: str) -> dict[str, tuple[Estimate, int]]:
        by_topic = defaultdict(list)
        for match, seat in self.seats[player]:
            if match.spec.question and seat.score.weight > 0:
                by_topic[match.spec.question.topic].append((match, seat))
        samples = {topic: self._samples(seats) for topic, seats in sorted(by_topic.items())}
        return {topic: (skill([Mean.of(each)], self.metric.score), len(each)) for topic, each in samples.items()}

    def questions(self, player: str) -> int:
        return len(self.series[player].samples)

    def loss(self, player: str) -> float:
        if self.exam.is_advanced:
            return self.raw(player).value
        # A basic question weighs what random play loses, and its score is the percentage of that which was saved.
        samples = self.series[player].samples
        return math.fsum(sample.weight * (1 - sample.value / 100) for sample in samples) / len(samples)

    def _given(self, player: str) -> list[list[Given]]:
        return [
            [
                Given(spec.question, self.pool.answers.get(spec.id), seat.score)
                for (spec, _), seat in samples
                if spec.question
            ]
            for samples in _by_question(self.seats[player])
        ]

    def agreement(self, player: str) -> float | None:
        return answers.agreement(self.exam, self._given(player))

    def mistakes(self, player: str) -> list[Mistake]:
        return [] if self.exam.is_advanced else answers.mistakes(self.exam, self._given(player))

    def _find_shortfall(self, player: str) -> str | None:
        if self.watched:
            return super()._find_shortfall(player)
        # The default paper always earns a rank, so that one longer sitting does not take away everyone else's.
        return (
            self._short_of(player) if self._length(player) < min(self._longest, self.exam.default_questions) else None
        )


def estimator_for(pool: MatchPool, completion: Mapping[str, Completion] | None = None) -> GameEstimator:
    return (ExamEstimator if pool.game.is_exam else MatchEstimator)(pool, completion)
