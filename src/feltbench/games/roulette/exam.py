"""The roulette exam gives a balance, a target and a few spins, and asks for one bet."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from feltbench.core import Answer, AnyGame, Event, Exam, IllegalMove, Move, MoveForm, Picture, Question, Turn
from feltbench.games.roulette import bots
from feltbench.games.roulette.bets import BetForm, check_bets
from feltbench.games.roulette.grader import RouletteGrader
from feltbench.games.roulette.layout import PAYS
from feltbench.games.roulette.observation import ExamObservation, options_of
from feltbench.games.roulette.options import RouletteOptions
from feltbench.games.roulette.picture import draw_question
from feltbench.games.roulette.prompt import ExamView
from feltbench.games.roulette.questions import answer_for, make_question
from feltbench.games.roulette.wordings import EXAM_WORDINGS

_BOTS = {"bold": bots.bold, "optimal": bots.optimal, "flat": bots.flat, "pass": bots.always_pass}


class RouletteExam(Exam[ExamObservation]):
    rules_version = 2
    standard_file = Path(__file__).with_name("standard_exam.xz")
    simple_bot = "bold"
    unit = "chance of reaching the target"
    value_format = "{:.2%}"
    method = (
        "A move's value is its exact chance of reaching the target, with the best bet on each later spin. Random play "
        "is as likely to pass as to make any one stake at any one odds."
    )

    def __init__(self, game: AnyGame) -> None:
        seated = {name: partial(_at_the_table, bot) for name, bot in _BOTS.items()}
        super().__init__(game, ExamView(), seated, EXAM_WORDINGS, RouletteGrader(game.options))

    def questions(self, seed: str, number: int) -> list[Question]:
        return [make_question(seed, number)]

    def answer_to(self, question: Question, move: MoveForm) -> Answer:
        if not isinstance(move, BetForm):
            return super().answer_to(question, move)
        if len(move.bets) > 1:
            raise IllegalMove(f"A spin takes one bet here, not {len(move.bets)}.", "too_many_bets")
        observation: ExamObservation = question.observation  # type: ignore[assignment]
        check_bets(options_of(observation), move.bets, observation["balance"])
        return answer_for(question, PAYS[move.bets[0].type], move.bets[0].amount)

    def contrast(self, question: Question, move: Move) -> tuple[str, str]:
        best = question.best.move
        if "bets" not in move or "bets" not in best:
            return super().contrast(question, move)
        (ours,), (theirs,) = move["bets"], best["bets"]
        if PAYS[ours["type"]] != PAYS[theirs["type"]]:
            kinds = "shorter odds", "longer odds"
            return kinds if PAYS[ours["type"]] < PAYS[theirs["type"]] else kinds[::-1]
        kinds = "a smaller stake", "a larger stake"
        return kinds if ours["amount"] < theirs["amount"] else kinds[::-1]

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        return {"observation": "cents, with the goal in dollars", "move": "dollars", "payoff": self.unit}

    def picture(self, observation: ExamObservation) -> Picture:
        return draw_question(observation)


def _at_the_table(bot: Callable[[RouletteOptions, Turn[Any]], Move], turn: Turn[ExamObservation]) -> Move:
    return bot(options_of(turn.observation), turn)
