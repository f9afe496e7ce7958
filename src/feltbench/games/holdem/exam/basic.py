"""The basic exam asks for single moves on the river and in push or fold, and grades them against an equilibrium."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from feltbench.core import (
    Answer,
    AnyGame,
    Bot,
    Chance,
    Decision,
    Exam,
    Exhibit,
    Grader,
    IllegalMove,
    Move,
    MoveForm,
    Picture,
    Question,
    Turn,
)
from feltbench.games.holdem.exam.exhibits import exhibits, key_of
from feltbench.games.holdem.exam.position import Position, all_in_total
from feltbench.games.holdem.exam.prompt import ExamView
from feltbench.games.holdem.exam.selection import pick
from feltbench.games.holdem.exam.wordings import Brief, Prose
from feltbench.games.holdem.text.picture import seen_by

_SHARE_PUSH_OR_FOLD = 0.25


class MoveGrader(Grader):
    """It values each move of a basic question against an equilibrium, in pots."""

    is_slow = True

    def answers(self, decision: Decision, observation: Position) -> tuple[Answer, ...]:
        from feltbench.games.holdem.exam import push_fold, river

        return river.answers_at(observation) if observation["river"] else push_fold.answers_at(observation)


class HoldemExam(Exam[Position]):
    rules_version = 2
    prompt_version = 2
    per_seed = 2
    standard_file = Path(__file__).with_name("standard_exam.xz")
    simple_bot = "tight"
    unit = "pots"
    method = (
        "A move's value is what it brings in against an equilibrium opponent, in pots: the pot as it stands on the "
        "river, and the blinds and antes in push or fold. River subgames are solved range against range by "
        "discounted CFR, and push or fold exactly."
    )
    synonyms: ClassVar = {"push": "all_in"}

    def __init__(self, game: AnyGame) -> None:
        seated: dict[str, Bot[Position]] = {name: _OnTheMenu(bot) for name, bot in game.bots.items()}
        wordings = {"brief": Brief(), "prose": Prose()}
        super().__init__(game, ExamView(), {**seated, "solver": _solver_bot}, wordings, MoveGrader())

    def questions(self, seed: str, number: int) -> list[Question]:
        # These import Numba and SciPy's optimiser, which sitting the standard exam has no need of.
        from feltbench.games.holdem.exam import push_fold, river

        # The seed alone decides what is asked, so that nothing follows from a question's place in the paper.
        chance = Chance(seed, "holdem exam")
        return push_fold.scored_pair(chance) if chance.fraction() < _SHARE_PUSH_OR_FOLD else river.scored_pair(chance)

    def name_action(self, decision: Decision, word: str) -> str:
        action = super().name_action(decision, word)
        # The stacks are equal, so where nothing is left to raise, a call is all-in.
        return "call" if action == "all_in" and action not in decision.actions else action

    def answer_to(self, question: Question, move: MoveForm) -> Answer:
        position, total = question.observation, getattr(move, "raise_amount", None)
        if total == all_in_total(position):
            move = MoveForm(action="all_in")
        elif total is not None and total not in position["menu"]:
            totals = " or ".join(map(str, position["menu"]))
            raise IllegalMove(f'"raise_amount" must be {totals}, not {total}.', "not_on_offer")
        return super().answer_to(question, move)

    def picture(self, observation: Position) -> Picture:
        return seen_by(observation)

    def exhibits(self, question: Question) -> list[Exhibit]:
        return exhibits(question)


def _solver_bot(turn: Turn[Position]) -> Move:
    """Play the equilibrium's own mix."""
    question: Question = turn.imagine().question
    return question.answers[pick(turn.chance, key_of(question)["mix"])].move


@dataclass(frozen=True, slots=True)
class _OnTheMenu:
    """This seats a bot of the game, and turns its move into the nearest one on offer."""

    bot: Bot[Any]

    def __call__(self, turn: Turn[Position]) -> Move:
        move, position, actions = self.bot(turn), turn.observation, turn.decision.actions
        if move["action"] != "raise":
            # In push or fold, the only way to go on is all-in.
            return move if move["action"] in actions else {"action": actions[-1]}
        everything = all_in_total(position)
        total = min([*position["menu"], everything], key=lambda total: abs(total - move["raise_amount"]))
        return {"action": "all_in"} if total == everything else {"action": "raise", "raise_amount": total}
