"""An advanced exam asks for a whole strategy or a figure, and grades the answer by how much it loses."""

from abc import abstractmethod
from typing import ClassVar

from feltbench.core.chance import Chance
from feltbench.core.display.view import ObservationT
from feltbench.core.exam.exam import Exam
from feltbench.core.exam.scoring import MasteryScoring
from feltbench.core.grader import Appraisal
from feltbench.core.moves import Move, MoveForm
from feltbench.core.question import Question
from feltbench.core.scoring import Scale, Scoring


class AdvancedExam(Exam[ObservationT]):
    """Its answers come from no list. Give `questions`, `check`, `random_move`, `grain` and a grader.

    A question's `answers` hold only the best answer, and its `random_losses` say what random play loses.
    """

    is_advanced = True
    default_questions = 40
    value_format = "{:.2f}"

    grain: ClassVar[float]
    """Mastery treats losses as nearly equal below this size, which is in `unit`."""

    @abstractmethod
    def check(self, question: Question, move: MoveForm) -> None:
        """Raise `IllegalMove`, naming what is wrong, unless the move is a legal answer. Keep it quick."""

    @abstractmethod
    def random_move(self, question: Question, chance: Chance) -> Move:
        """Return an answer of random play, whose losses are the question's `random_losses`."""

    def appraise(self, question: Question, move: Move) -> Appraisal:
        """Ask the grader what a legal answer loses. This may be slow, since it runs in the grading stage."""
        assert self.grader is not None, "an advanced exam needs a grader"
        appraisal = self.grader.appraise(question.decision, question.observation, move)
        assert appraisal is not None, "the grader must value every legal answer"
        return appraisal

    def label(self, question: Question, move: Move) -> str:
        """Name an answer in a few words: by its action, and any of its fields that are numbers."""
        return " ".join([move["action"], *(f"{value:g}" for value in move.values() if isinstance(value, int | float))])

    def solve(self, question: Question, seed: str, number: int) -> Question:
        """Set the seed's questions again, and return this one with its new key."""
        return self._set_again(question, seed, number)

    def _closing_move(self, question: Question) -> Move:
        return self.random_move(question, Chance(question.id, "no usable answer"))

    def _make_scoring(self, values: Scale) -> Scoring:
        return MasteryScoring(self.appraise, values, self.method, self.habits, self.grain)
