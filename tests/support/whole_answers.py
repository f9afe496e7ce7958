"""A stand-in for the advanced exams, whose one open action takes a strategy, a plan or a figure."""

from types import SimpleNamespace
from typing import ClassVar, Literal

from feltbench.core import Decision, Game, MoveForm
from feltbench.core.parsing import Number


class Strategy(MoveForm):
    decisions: dict[str, dict[str, str]]


class Bank(MoveForm):
    action: Literal["bank"]
    card: str


class EndTurn(MoveForm):
    action: Literal["end_turn"]


class Plan(MoveForm):
    moves: list[Bank | EndTurn]


class Estimate(MoveForm):
    edge: Number


class WholeAnswers:
    """Its state is the name of the action that is open."""

    is_exam = True
    forms: ClassVar = {"strategy": Strategy, "plan": Plan, "estimate": Estimate}
    synonyms: ClassVar = {}
    view = SimpleNamespace(terms={}, in_game_terms=lambda move: move, in_its_terms=lambda text: text)
    view.formats = lambda *_: [{"action": "estimate", "edge": 0.5}]
    view.position = lambda *_: ""
    name_action, read_move, refusal = Game.name_action, Game.read_move, Game.refusal

    def pending(self, state):
        return Decision(0, state, (state,))

    def observe(self, state, seat):
        return {}


ANSWERS = {
    "strategy": {
        "action": "strategy",
        "decisions": {
            "start": {"bet 594": "QQ+,AhKh,T9s:0.4," * 20 + "22", "all_in": "77:0.5", "otherwise": "check"},
            "check, bet 594": {"call": "88+,AQ", "otherwise": "fold"},
        },
    },
    "plan": {"action": "plan", "moves": [{"action": "bank", "card": "5M"}, {"action": "end_turn"}]},
    "estimate": {"action": "estimate", "edge": -1.25},
}
