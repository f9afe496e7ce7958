"""The estimators of matches and of exams share these rules about who may be ranked at one game."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property

from feltbench.analysis.boards.completion import Completion
from feltbench.analysis.boards.estimators.base import Estimator, SeatList, Seats
from feltbench.analysis.boards.estimators.eligibility import why_incomplete, why_too_many_fallbacks
from feltbench.analysis.boards.pools import MatchPool
from feltbench.analysis.formatting import plural
from feltbench.analysis.statistics.intervals import MIN_SEEDS_TO_STOP
from feltbench.analysis.statistics.means import Sample, Series
from feltbench.core.scoring import Scale


class GameEstimator(Estimator):
    """This estimates one pool. Without `completion`, every player is taken to have finished all of its matches."""

    def __init__(self, pool: MatchPool, completion: Mapping[str, Completion] | None = None) -> None:
        self.pool = pool
        self.metric, self.watched, self.is_exam = pool.metric, pool.watched, pool.game.is_exam
        self.completion = defaultdict(Completion, completion or {})
        self.suspicions: dict[str, str] = {}
        """Another board has given these reasons to doubt the scores of players on this one."""
        seats: dict[str, SeatList] = defaultdict(SeatList)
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
