"""Each kind of board has an estimator, which works out its figures."""

from collections.abc import Mapping

from feltbench.analysis.boards.completion import Completion
from feltbench.analysis.boards.estimators.base import MOST_PLAYERS_PAIRED, Estimator
from feltbench.analysis.boards.estimators.exams import ExamEstimator
from feltbench.analysis.boards.estimators.game import GameEstimator
from feltbench.analysis.boards.estimators.matches import MatchEstimator
from feltbench.analysis.boards.estimators.overall import OverallEstimator
from feltbench.analysis.boards.pools import MatchPool

__all__ = ["MOST_PLAYERS_PAIRED", "Estimator", "GameEstimator", "OverallEstimator", "estimator_for"]


def estimator_for(pool: MatchPool, completion: Mapping[str, Completion] | None = None) -> GameEstimator:
    return (ExamEstimator if pool.game.is_exam else MatchEstimator)(pool, completion)
