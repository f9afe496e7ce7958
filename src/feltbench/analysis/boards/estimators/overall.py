"""A player's overall score is the plain mean of its skill, or of its mastery, in each game that it sat."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from feltbench.analysis.boards.estimators.base import Estimator
from feltbench.analysis.boards.estimators.game import GameEstimator
from feltbench.analysis.formatting import listed
from feltbench.analysis.statistics.intervals import Estimate
from feltbench.analysis.statistics.skill import skill, skill_gap

_METHOD = (
    "Overall {score} is the plain mean of a player's {score} in each game's exam. {scale} It is not a win rate. Only "
    "players who sat the same games are ranked together."
)


class OverallEstimator(Estimator):
    """The `exams` are those of one paper. Players who sat only one of them have no overall score."""

    is_exam = True

    def __init__(self, exams: Sequence[GameEstimator]) -> None:
        first = exams[0].metric
        stats = tuple(stat for stat in first.stats if all(stat in exam.metric.stats for exam in exams))
        self.metric = replace(
            first, method=_METHOD.format(score=first.words.score, scale=first.words.scale), stats=stats, habits=()
        )
        self.watched = any(exam.watched for exam in exams)
        self.exams = sorted(exams, key=lambda exam: exam.pool.versions)
        by_game: dict[str, dict[str, GameEstimator]] = {}
        for exam in self.exams:
            for player in exam.players:
                by_game.setdefault(player, {})[exam.pool.game.name] = exam
        self.sat = {player: list(games.values()) for player, games in by_game.items() if len(games) > 1}
        """For each player, this holds the newest version of each game's exam that it sat."""
        self.players = list(self.sat)
        self.seats = {player: [seat for exam in sat for seat in exam.seats[player]] for player, sat in self.sat.items()}
        sittings = Counter(tuple(sat) for sat in self.sat.values())
        self._full = max(sittings, key=lambda sat: (len(sat), sittings[sat]), default=())

    def shared(self, first: str, second: str) -> list[GameEstimator]:
        """Return the exams that both players sat."""
        return [exam for exam in self.sat[first] if exam in self.sat[second]]

    def comparable(self, first: str, second: str) -> bool:
        return super().comparable(first, second) and len(self.shared(first, second)) > 1

    def score(self, player: str) -> Estimate:
        return skill([exam.series[player].mean() for exam in self.sat[player]], self.metric.score)

    def raw(self, player: str) -> Estimate:
        parts = [exam.raw(player) for exam in self.sat[player]]
        variance = math.fsum(part.variance for part in parts) / len(parts) ** 2
        seeds = min(part.seeds for part in parts)
        return Estimate(fmean(part.value for part in parts), variance, seeds, self.metric.raw.bounds)

    def difference(self, first: str, second: str) -> Estimate:
        means = [exam.series[first].beside(exam.series[second]) for exam in self.shared(first, second)]
        return skill_gap(means, self.metric.score)

    def paired(self, first: str, second: str) -> bool:
        return all(exam.paired(first, second) for exam in self.shared(first, second))

    def questions(self, player: str) -> int:
        return sum(exam.questions(player) or 0 for exam in self.sat[player])

    def agreement(self, player: str) -> float | None:
        shares = [share for exam in self.sat[player] if (share := exam.agreement(player)) is not None]
        return fmean(shares) if shares else None

    def _in_any_game(self, player: str, reason: Callable[[GameEstimator], str | None]) -> str | None:
        found = ((exam, reason(exam)) for exam in self.sat[player])
        return next((f"in the {exam.pool.game.title}, {why}" for exam, why in found if why), None)

    def doubt(self, player: str) -> str | None:
        return self._in_any_game(player, lambda exam: exam.doubt(player))

    def _lacking(self, player: str) -> str | None:
        # An exam that was begun counts too, or failing the hardest one outright would raise the mean.
        games = {exam.pool.game.name for exam in self.sat[player]}
        begun = [exam for exam in self.exams if exam.pool.game.name not in games and player in exam.pool.entrants]
        lacking = dict.fromkeys(exam for exam in (*self._full, *begun) if exam not in self.sat[player])
        return f"it has no score in the {listed([exam.pool.game.title for exam in lacking])}" if lacking else None

    def too_little_play(self, player: str) -> str | None:
        return self._lacking(player) or self._in_any_game(player, lambda exam: exam.too_little_play(player))

    def why_unranked(self, player: str) -> str | None:
        return self._lacking(player) or self._in_any_game(player, lambda exam: exam.why_unranked(player))
