"""Deal's advanced exam asks for a whole turn."""

from pathlib import Path
from typing import Any

from feltbench.core import (
    AdvancedExam,
    AnyGame,
    Appraisal,
    Bot,
    Chance,
    Decision,
    ExamState,
    Exhibit,
    IllegalMove,
    Listing,
    Move,
    MoveForm,
    Picture,
    Question,
    Turn,
)
from feltbench.games.deal.bots.house.search import house_policy
from feltbench.games.deal.bots.simple import Policy, greedy_policy, random_policy
from feltbench.games.deal.engine.move_forms import FORMS
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.plans import PlanForm, plan_of, read_plan
from feltbench.games.deal.engine.state import State
from feltbench.games.deal.exam.words import PlanView, plan_wording
from feltbench.games.deal.grading.grader import DealGrader, expert_policy
from feltbench.games.deal.text.choices import plan_label
from feltbench.games.deal.text.picture import picture_of


class DealAdvancedExam(AdvancedExam[Observation]):
    """An answer's loss is the chance to win that its plan gives up against the best plan."""

    rules_version = 2
    standard_file = Path(__file__).with_name("standard_advanced_exam.xz")
    simple_bot = "greedy"
    unit = "chance to win"
    value_format = "{:.1%}"
    grain = 0.01
    method = (
        "The turns come from two-seat games between strong players. A search of the whole turn finds the best plan. "
        "A plan's value is its chance to win, over the opponent's replies, from a network and short rollouts in many "
        "deals of the unseen cards. The values are not exact, so a loss within their error counts as none."
    )

    def __init__(self, game: AnyGame) -> None:
        # The game's own actions are known, so that a player who sends one is told to put it in a plan.
        vars(self)["forms"] = {**dict.fromkeys(FORMS, MoveForm), "plan": PlanForm}
        self._grader = DealGrader(game.options)
        policies = {"greedy": greedy_policy, "house": house_policy, "expert": expert_policy}
        bots = {name: self._planner(policy) for name, policy in policies.items()}
        wordings = {name: plan_wording(words) for name, words in game.wordings.items()}
        super().__init__(game, PlanView(game.options), bots, wordings, self._grader)

    def _planner(self, policy: Policy) -> Bot[Observation]:
        def bot(turn: Turn[Observation]) -> Move:
            return plan_of(self._state(turn.observation), lambda state: policy(state, turn.chance))

        return bot

    def _state(self, observation: Any) -> State:
        return pictured(self.game.options, observation, Decision(observation["seat"], "play", ()))

    def questions(self, seed: str, number: int) -> list[Question]:
        from feltbench.games.deal.exam.turns import set_question

        return [set_question(self.game, seed)]

    def solve(self, question: Question, seed: str, number: int) -> Question:
        from feltbench.games.deal.exam.turns import solved

        return solved(self._state(question.observation), question.decision, question.observation)

    def refusal(self, state: ExamState, move: Any) -> IllegalMove:
        return IllegalMove('Give your whole turn: use the action "plan", and list its "moves".', "action_not_open")

    def check(self, question: Question, move: MoveForm) -> None:
        assert isinstance(move, PlanForm)
        read_plan(self._state(question.observation), move.moves)

    def random_move(self, question: Question, chance: Chance) -> Move:
        return plan_of(self._state(question.observation), lambda state: random_policy(state, chance))

    def label(self, question: Question, move: Move) -> str:
        return plan_label(self._state(question.observation), move["moves"])

    def appraise(self, question: Question, move: Move) -> Appraisal:
        return self._grader.appraise_plan(self._state(question.observation), move["moves"], question)

    def picture(self, observation: Observation) -> Picture:
        return picture_of(self._state(observation))

    def exhibits(self, question: Question) -> list[Exhibit]:
        plans = [(question.best.label, question.best.value), *question.data["next"]]
        rows = tuple((label, self.value_format.format(value)) for label, value in plans)
        return [Listing("The best plans", ("Plan", "Chance to win"), rows)]
