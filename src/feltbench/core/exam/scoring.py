"""An exam's answers are scored as skill, which is linear in the loss, or as mastery, which is logarithmic."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from statistics import fmean

from feltbench.core.display.words import MASTERY_WORDS, SKILL_WORDS
from feltbench.core.grader import Appraisal, Grade
from feltbench.core.moves import Move
from feltbench.core.question import Question
from feltbench.core.records import MatchRecord
from feltbench.core.scoring import Habit, MatchScore, Metric, Scale, Scoring, SeatScore, Stat

SKILL = "skill"
MASTERY = "mastery"

# These are the least round margins at which two copies of bot:careless pass four times in five, on a default paper.
_SKILL_GATE_MARGIN, _MASTERY_GATE_MARGIN = 20.0, 30.0

_SKILL_METHOD = (
    "Skill is 100 × (1 − the value that a player gave up ÷ the value that random play gives up), over the same "
    "questions: 0 is random play, and 100 is the best move every time. It is not a win rate. An answer that is still "
    "unusable after its retries earns what random play does."
)
_MASTERY_METHOD = (
    "An answer's mastery is 100 × (1 − g(its loss) ÷ the mean of g(loss) under random play), where "
    "g(x) = ln(1 + x ÷ grain). So 0 is random play, 100 is the key, and halving a loss earns about the same at any "
    "height. A player's mastery is the mean over its questions. An answer that is still unusable after its retries "
    "earns 0."
)


class _AnswerScoring(Scoring, ABC):
    version = 2
    # A new key may be slow to make, so only the grading stage scores an answer again.
    keeps_stored_scores = True

    def __init__(self, metric: Metric, appraise: Callable[[Question, Move], Appraisal]) -> None:
        super().__init__(metric)
        self._appraise = appraise

    @abstractmethod
    def _seat(self, question: Question, grade: Grade, fallback: bool, tallies: dict[str, float]) -> SeatScore: ...

    def score(self, record: MatchRecord) -> MatchScore:
        question, (step,) = record.spec.question, record.steps
        assert question is not None
        if step.fallback:
            # The move that closed the question was not the player's, so nothing is known of it but that it failed.
            values = {answer.label: answer.value for answer in question.answers}
            appraisal = Appraisal(values, question.best.label, "", 0.0, question.random_regret)
        else:
            appraisal = self._appraise(question, step.move)
        grade, tallies = appraisal.grade(step.fallback), dict(appraisal.tallies)
        if not question.scored:
            return MatchScore((SeatScore(0.0, 0.0, 0.0, tallies),), {0: grade})
        return MatchScore((self._seat(question, grade, bool(step.fallback), tallies | {"questions": 1}),), {0: grade})


class SkillScoring(_AnswerScoring):
    """A question weighs what random play gives up on it, so the weighted mean of the scores is the skill."""

    def __init__(
        self, appraise: Callable[[Question, Move], Appraisal], values: Scale, method: str, habits: tuple[Habit, ...]
    ) -> None:
        # Between two moves, the wrong one gives up twice what random play does. Among many, a slip is often larger.
        skill = Scale(SKILL, (-1000, 100), "{:.1f}", shocks=(300, 0))
        at_stake = Scale("best, by value at stake", (0, 1), "{:.1%}")
        accuracy = Stat("accuracy", "best answers", "best_answers", "questions", headline=True)
        method = f"{_SKILL_METHOD} {method}".strip()
        super().__init__(
            Metric(
                SKILL,
                skill,
                at_stake,
                method,
                (accuracy,),
                margin=2.0,
                habits=habits,
                grades=values,
                words=SKILL_WORDS,
                gate_margin=_SKILL_GATE_MARGIN,
            ),
            appraise,
        )

    def _seat(self, question: Question, grade: Grade, fallback: bool, tallies: dict[str, float]) -> SeatScore:
        is_best = float(not fallback and not grade.is_mistake)
        at_stake = question.random_regret
        skill = 100.0 if is_best else 0.0 if fallback or not at_stake else 100 * (1 - grade.regret / at_stake)
        return SeatScore(skill, is_best, at_stake, tallies | {"best_answers": is_best})


class MasteryScoring(_AnswerScoring):
    """Every question weighs the same. The raw figure is the loss, in the game's own unit."""

    def __init__(
        self,
        appraise: Callable[[Question, Move], Appraisal],
        values: Scale,
        method: str,
        habits: tuple[Habit, ...],
        grain: float,
    ) -> None:
        mastery = Scale(MASTERY, (-200, 100), "{:.1f}", shocks=(100, 100))
        loss = Scale(f"loss in {values.label}", (0, 1000), values.format)
        method = f"{_MASTERY_METHOD} The grain is {values.format.format(grain)} {values.label}. {method}".strip()
        super().__init__(
            Metric(
                MASTERY,
                mastery,
                loss,
                method,
                margin=5.0,
                habits=habits,
                grades=values,
                words=MASTERY_WORDS,
                gate_margin=_MASTERY_GATE_MARGIN,
            ),
            appraise,
        )
        self._grain = grain

    def _seat(self, question: Question, grade: Grade, fallback: bool, tallies: dict[str, float]) -> SeatScore:
        if fallback:
            return SeatScore(0.0, grade.regret, 1.0, tallies)
        loss = grade.regret if grade.is_mistake else 0.0
        by_chance = fmean(math.log1p(each / self._grain) for each in question.random_losses)
        # A grade's regret is rounded, which would leave random play a hair from the 0 that it earns.
        mastery = round(100 * (1 - math.log1p(loss / self._grain) / by_chance), 6) + 0.0
        return SeatScore(mastery, loss, 1.0, tallies)
