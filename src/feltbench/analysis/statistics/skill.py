"""These are the intervals of an exam's score, in one game or over several. docs/scoring.md gives the reasoning."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from feltbench.analysis.statistics.intervals import Estimate
from feltbench.analysis.statistics.likelihood import Floats
from feltbench.analysis.statistics.means import Mean
from feltbench.core.exam.advanced import AdvancedExam
from feltbench.core.exam.exam import AnyExam
from feltbench.core.question import Question
from feltbench.core.scoring import Scale

OVERALL = "overall"

_TYPICAL_CARELESSNESS = 0.3
# A model's loss varies by about a factor of e from one advanced question to the next.
_TYPICAL_SPREAD_OF_LOG_LOSS = 1.0


class _Part(NamedTuple):
    """This is one game's share of an estimate."""

    value: float
    pulls: Floats
    units: int
    slips: tuple[float, float]
    """One more careless answer would move it so far down, or up."""


def _combined(parts: Sequence[_Part], bounds: tuple[float, float]) -> Estimate:
    games = len(parts)
    pulls = np.concatenate([part.pulls for part in parts]) / games
    variance, skew = float(pulls @ pulls), float((pulls**3).sum())

    def jump(skew: float, slip: float) -> float:
        """Return how fast the variance grows with distance, as the answers and one more slip would have it."""
        spread = variance + slip**2
        return (skew + slip**3) / spread if spread else 0.0

    down, up = (max(part.slips[way] for part in parts) / games for way in (0, 1))
    value, jumps = fmean(part.value for part in parts), (jump(-skew, down), jump(skew, up))
    if any(part.units < 2 for part in parts):
        return Estimate(value, variance, 1, bounds)
    # Welch and Satterthwaite's degrees of freedom.
    unsure = sum((float(part.pulls @ part.pulls) / games**2) ** 2 / (part.units - 1) for part in parts)
    units = sum(part.units for part in parts)
    return Estimate(value, variance, units, bounds, jumps, freedom=variance**2 / unsure if unsure else None)


def _slips(mean: Mean, scale: Scale) -> tuple[float, float]:
    """Return how far one surprising answer would move a mean down, and up."""
    loss, gain = scale.shocks
    if gain:
        # Mastery is mostly between 0 and 100, so an answer can surprise only by the room that is left on each side.
        loss, gain = (min(shock, max(0.0, room)) for shock, room in ((loss, mean.value), (gain, 100 - mean.value)))
    return loss * mean.typical_share, gain * mean.typical_share


def skill(games: Sequence[Mean], scale: Scale) -> Estimate:
    """Return the mean over games of one player's skill or mastery."""
    parts = [_Part(mean.value, mean.pulls, len(mean.units), _slips(mean, scale)) for mean in games]
    return _combined(parts, scale.bounds)


def skill_gap(games: Sequence[tuple[Mean, Mean]], scale: Scale) -> Estimate:
    """Return the mean over games of the first player's score less the second's."""
    parts = []
    for a, b in games:
        (a_down, a_up), (b_down, b_up) = _slips(a, scale), _slips(b, scale)
        slips = max(a_down, b_up), max(a_up, b_down)
        parts.append(_Part(a.value - b.value, a.pulls_less(b), min(len(a.units), len(b.units)), slips))
    span = scale.bounds[1] - scale.bounds[0]
    return _combined(parts, (-span, span))


def _variance_of_skill(questions: Sequence[Question], careless: float) -> float:
    """Return the variance, on one such question, of a player who gives a share of its answers at random."""

    def mean_square(question: Question) -> float:
        answers = question.answers
        regrets = [question.loss_of(answer) ** 2 for answer in answers]
        return fmean(regrets, [answer.weight for answer in answers])

    spread = fmean(careless * mean_square(each) - (careless * each.random_regret) ** 2 for each in questions)
    return spread * (100 / fmean(each.random_regret for each in questions)) ** 2


def _variance_of_mastery(questions: Sequence[Question], grain: float) -> float:
    by_chance = (fmean(math.log1p(loss / grain) for loss in question.random_losses) for question in questions)
    return fmean((100 * _TYPICAL_SPREAD_OF_LOG_LOSS / each) ** 2 for each in by_chance)


def resolvable_gap(exam: AnyExam, sample: Sequence[Question], questions: int) -> float:
    """Return the gap in score that so many questions like these settle four times in five.

    It is for two players who err independently, and who in a basic exam have a skill of about 70.
    """
    scored = [question for question in sample if question.scored and question.random_regret > 0]
    if isinstance(exam, AdvancedExam):
        variance = 2 * _variance_of_mastery(scored, exam.grain) / questions
    else:
        variance = 2 * _variance_of_skill(scored, _TYPICAL_CARELESSNESS) / questions
    return min(100.0, Estimate(0, variance, questions).resolution())


def resolvable_overall(gaps: Sequence[float]) -> float:
    """Return the gap that the mean of several games resolves, given each game's. Their errors are independent."""
    return math.hypot(*gaps) / len(gaps)
