"""Deal's exam: positions from games among bots, with each legal move's chance to win."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from feltbench.core import Answer, Decision, Exam, ExamState, IllegalMove, MoveForm, Picture, Question
from feltbench.games.deal.bots.candidates import standard
from feltbench.games.deal.engine import judge
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.state import State
from feltbench.games.deal.text.picture import picture_of


class DealExam(Exam[Observation]):
    """Sitting it needs no rollouts. Only setting a question does."""

    standard_file = Path(__file__).with_name("standard_exam.xz")
    simple_bot = "greedy"
    unit = "chance to win"
    value_format = "{:.1%}"
    method = (
        "The positions come from two-seat games among varied bots. A move's value is its chance to win when the cards "
        "that the seat cannot see are dealt afresh many times, and one fixed policy finishes the game for both seats. "
        "The values rank moves, but are not exact."
    )

    def questions(self, seed: str, number: int) -> list[Question]:
        from feltbench.games.deal.exam.questions import set_question

        return [set_question(self.game, seed, number)]

    def solve(self, question: Question, seed: str, number: int) -> Question:
        from feltbench.games.deal.exam.questions import answers

        return replace(question, answers=answers(self._state(question)))

    def answer_to(self, question: Question, move: MoveForm) -> Answer:
        state = self._state(question)
        meant = as_move(state, standard(state, judge.judge(state, move)))
        return next(answer for answer in question.answers if answer.move == meant)

    def refusal(self, state: ExamState, move: Mapping[str, Any]) -> IllegalMove:
        return judge.refusal(self._state(state.question), move)

    def picture(self, observation: Observation) -> Picture:
        return picture_of(pictured(self.game.options, observation, Decision(observation["seat"], "play", ())))

    def _state(self, question: Question) -> State:
        observation: Any = question.observation
        return pictured(self.game.options, observation, question.decision)
