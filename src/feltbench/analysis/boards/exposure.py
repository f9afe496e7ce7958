"""Anyone can train on the standard paper. A player that does surely worse on a private one may have been."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feltbench.analysis.boards.estimators import GameEstimator
from feltbench.analysis.boards.estimators.eligibility import why_incomplete
from feltbench.analysis.formatting import figure
from feltbench.analysis.statistics.intervals import ALPHA
from feltbench.analysis.statistics.means import Mean
from feltbench.analysis.statistics.skill import skill_gap
from feltbench.core.exam.exam import STANDARD_PAPER


class _Papers(NamedTuple):
    """One player sat one game's standard paper, and these private ones."""

    standard: GameEstimator
    private: Sequence[GameEstimator]


def _is_standard(exam: GameEstimator) -> bool:
    return bool(exam.pool.game.options.paper == STANDARD_PAPER)


def _sat_both(exams: Sequence[GameEstimator]) -> dict[tuple[str, str], list[_Papers]]:
    """Return the papers by player and metric. A bot is left out, since it cannot be trained."""
    found = defaultdict(list)
    for standard in filter(_is_standard, exams):
        kind = standard.pool.game.name, standard.metric.name
        alike = [exam for exam in exams if (exam.pool.game.name, exam.metric.name) == kind and not _is_standard(exam)]
        # Another version of the paper may simply be harder.
        for key in (key for key in standard.players if standard.pool.players[key].kind != "bot"):
            sat = [exam for exam in alike if key in exam.players]
            if sat := [exam for exam in sat if exam.pool.versions == standard.pool.versions]:
                found[key, standard.metric.name].append(_Papers(standard, sat))
    return found


def _suspicions(key: str, games: Sequence[_Papers]) -> Iterator[tuple[GameEstimator, str]]:
    def means(papers: _Papers) -> tuple[Mean, Mean]:
        private = [sample for exam in papers.private for sample in exam.series[key].samples]
        return papers.standard.series[key].mean(), Mean.of(private)

    metric = games[0].standard.metric
    # Each game is tested, and so is their mean, which shows a gap that is small in every game.
    tests = [[papers] for papers in games] + ([list(games)] if len(games) > 1 else [])
    for tested in tests:
        gap = skill_gap([means(papers) for papers in tested], metric.score)
        if gap.sign(ALPHA / len(tests)) > 0:
            where = "over all games " if len(tested) > 1 else ""
            higher = f"{where}its {metric.words.score} here is {figure(metric.score.format, gap.value)} points higher"
            reason = f"it may have been trained on this paper, since {higher} than on a private one"
            yield from ((papers.standard, reason) for papers in tested)
    for papers in games:
        # The answers that are missing may be the very ones that would show the gap.
        if any(why_incomplete(exam.completion[key], metric.words) for exam in papers.private):
            yield papers.standard, "it has left part of a private paper unanswered, so this score cannot be checked"


def mark_exposed(boards: Sequence[GameEstimator]) -> None:
    """Tell the estimator of each standard paper which of its players may have been trained on it."""
    for (key, _), games in _sat_both([board for board in boards if board.is_exam]).items():
        for standard, reason in _suspicions(key, games):
            standard.suspicions.setdefault(key, reason)
