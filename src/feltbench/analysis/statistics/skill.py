"""Intervals for an exam's skill, in one game or as the mean of several. docs/scoring.md gives the reasoning."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from feltbench.analysis.statistics.intervals import Estimate
from feltbench.analysis.statistics.likelihood import Floats
from feltbench.analysis.statistics.means import Mean
from feltbench.core.question import Question

OVERALL = "overall"

# Between two moves, the wrong one gives up twice what random play does. Among many, a slip is often larger.
_SLIP_IN_POINTS = 300
_SLIPS_ASSUMED = 1.0
_TYPICAL_CARELESSNESS = 0.3


class _Part(NamedTuple):
    """One game's share of an estimate."""

    value: float
    pulls: Floats
    units: int
    slips: tuple[float, float]
    """How far one more careless answer would move it down, and up."""


def _combined(parts: Sequence[_Part], bounds: tuple[float, float]) -> Estimate:
    games = len(parts)
    pulls = np.concatenate([part.pulls for part in parts]) / games
    variance, skew = float(pulls @ pulls), float((pulls**3).sum())

    def jump(skew: float, slip: float) -> float:
        """How fast the variance grows with distance: as the answers show, and as a slip would if they show little."""
        spread = variance + _SLIPS_ASSUMED * slip**2
        return (skew + _SLIPS_ASSUMED * slip**3) / spread if spread else 0.0

    down, up = (max(part.slips[way] for part in parts) / games for way in (0, 1))
    value, jumps = fmean(part.value for part in parts), (jump(-skew, down), jump(skew, up))
    if any(part.units < 2 for part in parts):
        return Estimate(value, variance, 1, bounds)
    # Welch and Satterthwaite's degrees of freedom.
    unsure = sum((float(part.pulls @ part.pulls) / games**2) ** 2 / (part.units - 1) for part in parts)
    units = sum(part.units for part in parts)
    return Estimate(value, variance, units, bounds, jumps, freedom=variance**2 / unsure if unsure else None)


def _slip(mean: Mean) -> float:
    return _SLIP_IN_POINTS * mean.typical_share


def skill(games: Sequence[Mean], bounds: tuple[float, float]) -> Estimate:
    """The mean of one player's skill over games."""
    return _combined([_Part(mean.value, mean.pulls, len(mean.units), (_slip(mean), 0.0)) for mean in games], bounds)


def skill_gap(games: Sequence[tuple[Mean, Mean]], bounds: tuple[float, float]) -> Estimate:
    """The mean over games of the first player's skill less the second's."""
    parts = [
        _Part(a.value - b.value, a.pulls_less(b), min(len(a.units), len(b.units)), (_slip(a), _slip(b)))
        for a, b in games
    ]
    return _combined(parts, (bounds[0] - bounds[1], bounds[1] - bounds[0]))


def _variance_of_one(questions: Sequence[Question], careless: float) -> float:
    """That of the skill, on one such question, of a player who gives the share `careless` of its answers at random."""

    def mean_square(question: Question) -> float:
        answers = question.answers
        regrets = [(question.best.value - answer.value) ** 2 for answer in answers]
        return fmean(regrets, [answer.weight for answer in answers])

    spread = fmean(careless * mean_square(each) - (careless * each.random_regret) ** 2 for each in questions)
    return spread * (100 / fmean(each.random_regret for each in questions)) ** 2


def resolvable_gap(sample: Sequence[Question], questions: int) -> float:
    """The gap in skill that so many questions like these settle four times in five.

    It is for two players of skill about 70 who err independently.
    """
    scored = [question for question in sample if question.scored and question.random_regret > 0]
    variance = 2 * _variance_of_one(scored, _TYPICAL_CARELESSNESS) / questions
    return min(100.0, Estimate(0, variance, questions).resolution())


def resolvable_overall(gaps: Sequence[float]) -> float:
    """The same for the mean of games, whose errors are independent."""
    return math.hypot(*gaps) / len(gaps)
