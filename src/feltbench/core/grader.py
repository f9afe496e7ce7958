"""A game's one grader says what a move is worth. Exams, reviews, rewards and advice all ask it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from feltbench.core.moves import Decision, Move
from feltbench.core.question import Answer, is_sure
from feltbench.core.records import MatchSpec, Step

_DIGITS = 9


@dataclass(frozen=True, slots=True)
class Grade:
    """This is what one decision gave up, on `Metric.grade_scale`. A `regret` of 0 means that no move was better."""

    regret: float
    best: str
    values: Mapping[str, float] = field(default_factory=dict)
    error: float = 0.0
    """This is the standard error of `regret`, where the values are not exact."""
    remark: str = ""
    """The grader may say in a sentence why the move lost what it did."""

    @property
    def is_mistake(self) -> bool:
        """Say whether the move gave up more than the grader's error can explain."""
        return is_sure(self.regret, self.error)


@dataclass(frozen=True, slots=True)
class Appraisal:
    """A grader says this of one move. `best` and `played` are labels, and `values` gives each label's value."""

    values: Mapping[str, float]
    best: str
    played: str
    loss: float
    """This is the best move's value less the played one's. An unbiased estimate can be a little below zero."""
    random_loss: float
    """This is what random play would lose here on average."""
    error: float = 0.0
    """This is the standard error of `loss`."""
    remark: str = ""
    tallies: Mapping[str, float] = field(default_factory=dict)
    """These figures are added up over a player's own moves, for a metric's stats and habits."""
    chances: Sequence[float] = ()
    """Where the grader knows it, this is each seat's chance to win once the move is made."""

    @classmethod
    def among(cls, answers: Sequence[Answer], played: Answer) -> Self:
        """Appraise one of a list of answers that holds every legal move."""
        best = max(answers, key=lambda answer: answer.value)
        mean = sum(answer.value * answer.weight for answer in answers) / sum(answer.weight for answer in answers)
        error = (played.error**2 + best.error**2) ** 0.5
        values = {answer.label: answer.value for answer in answers}
        return cls(values, best.label, played.label, best.value - played.value, best.value - mean, error)

    def charge(self, fallback: bool | None) -> float:
        """Return what the player is charged. Failing to answer never earns more than a move at random would."""
        return max(self.loss, self.random_loss) if fallback else self.loss

    def grade(self, fallback: bool | None = False) -> Grade:
        """Return the grade that is stored and shown for the move."""
        charge = self.charge(fallback)
        regret = round(charge, _DIGITS) if is_sure(charge, 0.0) else 0.0
        best = self.best if regret else self.played
        return (
            Grade(regret, best, self.values) if fallback else Grade(regret, best, self.values, self.error, self.remark)
        )


class Grader:
    """A grader values moves from what their seat could see. Give `answers`, or `appraise`, or both."""

    version: ClassVar[int] = 1
    """Raise it when a value changes. Keys, grades and reviews are kept by it, so `feltbench grade` makes them anew."""
    is_slow: ClassVar[bool] = False
    """A slow grader reviews a match only in the grading stage, for models and people, and for bots on request."""

    def why_not(self, spec: MatchSpec, seat: int) -> str | None:
        """Say in a clause why a seat's moves cannot be graded in this match, or return None if they can."""
        return None

    def prepare(self) -> None:
        """Build any slow tables. The grading stage calls this once in each process."""

    def answers(self, decision: Decision, observation: Any) -> tuple[Answer, ...]:
        """Return every legal move with its value, or nothing if the moves here have no values."""
        return ()

    def appraise(self, decision: Decision, observation: Any, move: Move) -> Appraisal | None:
        """Value a legal move in its standard form, or return None if it has no value."""
        answers = self.answers(decision, observation)
        played = next((answer for answer in answers if answer.move == move), None)
        return Appraisal.among(answers, played) if played else None

    def appraise_step(self, step: Step) -> Appraisal | None:
        """Value the move of a stored step."""
        return self.appraise(Decision(step.seat, step.kind, step.actions), step.observation, step.move)

    def grade(self, step: Step) -> Grade | None:
        """Grade a stored step, which may be a fallback."""
        appraisal = self.appraise_step(step)
        return appraisal.grade(step.fallback) if appraisal else None
