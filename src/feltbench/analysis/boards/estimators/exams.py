"""This module estimates the scores of one game's exam."""

import math
from collections import defaultdict
from statistics import fmean

from feltbench.analysis.boards.estimators import answers
from feltbench.analysis.boards.estimators.answers import Given, Mistake
from feltbench.analysis.boards.estimators.base import Seats
from feltbench.analysis.boards.estimators.game import GameEstimator
from feltbench.analysis.boards.pools import ScoredMatch
from feltbench.analysis.statistics.intervals import Estimate
from feltbench.analysis.statistics.means import Mean, Sample, mean_of
from feltbench.analysis.statistics.skill import skill, skill_gap
from feltbench.core.exam.exam import AnyExam, Exam
from feltbench.store.grades import SeatSummary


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
