"""Deal's basic exam asks for one move, and its key has each legal move's chance to win."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from feltbench.core import Answer, AnyGame, Decision, Exam, ExamState, IllegalMove, MoveForm, Picture, Question
from feltbench.games.deal.bots.candidates import standard
from feltbench.games.deal.engine import judge
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.state import State
from feltbench.games.deal.exam.topics import TOPICS
from feltbench.games.deal.exam.words import MOVE_TASK, MoveView, TaskWording
from feltbench.games.deal.text.picture import picture_of


class DealExam(Exam[Observation]):
    """Sitting this exam needs no search or rollouts. Only setting a question does."""

    rules_version = 3
    prompt_version = 2
    standard_file = Path(__file__).with_name("standard_exam.xz")
    simple_bot = "greedy"
    unit = "chance to win"
    value_format = "{:.1%}"
    method = (
        "The positions come from two-seat games between strong players. A move's value is the chance to win of the "
        "best turn that it begins, from a network and short rollouts in many deals of the unseen cards. The values are "
        "not exact, so a loss within their error costs no skill."
    )

    def __init__(self, game: AnyGame) -> None:
        wordings = {name: TaskWording(words, MOVE_TASK) for name, words in game.wordings.items()}
        super().__init__(game, MoveView(game.options), game.bots, wordings, game.grader)

    def questions(self, seed: str, number: int) -> list[Question]:
        from feltbench.games.deal.exam.questions import set_question

        return [set_question(self.game, seed)]

    def solve(self, question: Question, seed: str, number: int) -> Question:
        solved = super().solve(question, seed, number)
        return replace(solved, topic=TOPICS[solved.best.move["action"]])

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
