"""This module estimates the scores of one game's matches."""

from collections import defaultdict
from functools import cached_property

from feltbench.analysis.boards.estimators.base import MOST_PLAYERS_PAIRED, SeatList, Seats
from feltbench.analysis.boards.estimators.game import GameEstimator
from feltbench.analysis.statistics.intervals import Estimate
from feltbench.analysis.statistics.means import Sample, difference_of, mean_of
from feltbench.analysis.statistics.ratings import Contest, Ratings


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

    def _meetings(self, player: str) -> dict[str, SeatList]:
        """Return the player's seats by opponent."""
        meetings: dict[str, SeatList] = defaultdict(SeatList)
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
