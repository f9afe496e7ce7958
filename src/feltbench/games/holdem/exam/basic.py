"""The exam: river and push-or-fold decisions, graded against equilibrium."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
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
    Habit,
    IllegalMove,
    Move,
    MoveForm,
    Picture,
    Question,
    Turn,
)
from feltbench.games.holdem.exam import topics
from feltbench.games.holdem.exam.exhibits import exhibits, key_of
from feltbench.games.holdem.exam.position import Position, all_in_total
from feltbench.games.holdem.exam.prompt import ExamView
from feltbench.games.holdem.exam.selection import pick
from feltbench.games.holdem.exam.wordings import Brief, Prose
from feltbench.games.holdem.text.picture import seen_by

_FOLDS = Habit(
    "folds_bluff_catchers",
    "Balance: folds a close bluff-catcher",
    "close_folds",
    "close_calls",
    "solver_folds",
    "Facing a river bet where a call and a fold are worth nearly the same, beside the solver with the same hands.",
    two_sided=True,
)
_BLUFFS = Habit(
    "bluffs_weak_hands",
    "Balance: bluffs with a weak hand",
    "close_bluffs",
    "close_bets",
    "solver_bluffs",
    "With a weak river hand where a bet and a check are worth nearly the same, beside the solver with the same hands.",
    two_sided=True,
)


class HoldemExam(Exam[Position]):
    per_seed = 2
    standard_file = Path(__file__).with_name("standard_exam.xz")
    simple_bot = "tight"
    unit = "pots"
    method = (
        "A move's value is what it brings in against an equilibrium opponent, in pots: the pot as it stands on the "
        "river, and the blinds and antes in push or fold. River subgames are solved range against range by "
        "discounted CFR, and push or fold exactly. Close questions come on top, and test balance only."
    )
    habits = (_FOLDS, _BLUFFS)
    synonyms: ClassVar = dict.fromkeys(("push", "shove", "jam", "allin"), "all_in")

    def __init__(self, game: AnyGame) -> None:
        seated: dict[str, Bot[Position]] = {name: _OnTheMenu(bot) for name, bot in game.bots.items()}
        super().__init__(game, ExamView(), {**seated, "solver": _solver_bot}, {"brief": Brief(), "prose": Prose()})

    def questions(self, seed: str, number: int) -> list[Question]:
        # These import Numba and SciPy's optimiser, which sitting the standard exam has no need of.
        from feltbench.games.holdem.exam import push_fold, river

        in_turn = (
            partial(river.scored_pair, facing=topics.NOTHING),
            partial(river.scored_pair, facing=topics.BET),
            partial(river.scored_pair, facing=topics.RAISE),
            partial(push_fold.scored_pair, topic=topics.PUSHING),
            partial(river.scored_pair, facing=topics.NOTHING),
            partial(river.scored_pair, facing=topics.BET, with_a_raise=True),
            partial(river.scored_pair, facing=topics.ALL_IN),
            partial(push_fold.scored_pair, topic=topics.CALLING_A_PUSH),
        )
        pair = in_turn[number % len(in_turn)](Chance(seed, "holdem exam", "scored"))
        leaning = topics.BLUFFING if number % 2 else topics.BLUFF_CATCHING
        return [*pair, river.close_question(Chance(seed, "holdem exam", "close"), leaning)]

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

    def tallies(self, question: Question, answer: Answer) -> Mapping[str, float]:
        if question.scored:
            return {}
        # The first answer is the check, or the fold.
        declined, expected = float(answer == question.answers[0]), key_of(question)["mix"][0]
        if question.topic == topics.BLUFFING:
            return {_BLUFFS.per: 1, _BLUFFS.of: 1 - declined, _BLUFFS.expected: 1 - expected}
        return {_FOLDS.per: 1, _FOLDS.of: declined, _FOLDS.expected: expected}


def _solver_bot(turn: Turn[Position]) -> Move:
    """The equilibrium's own mixed play."""
    question: Question = turn.imagine().question
    return question.answers[pick(turn.chance, key_of(question)["mix"])].move


@dataclass(frozen=True, slots=True)
class _OnTheMenu:
    """A bot of the game, with its move turned into the nearest one on offer."""

    bot: Bot[Any]

    def __call__(self, turn: Turn[Position]) -> Move:
        move, position, actions = self.bot(turn), turn.observation, turn.decision.actions
        if move["action"] != "raise":
            # In push or fold, the only way to go on is all-in.
            return move if move["action"] in actions else {"action": actions[-1]}
        everything = all_in_total(position)
        total = min([*position["menu"], everything], key=lambda total: abs(total - move["raise_amount"]))
        return {"action": "all_in"} if total == everything else {"action": "raise", "raise_amount": total}
