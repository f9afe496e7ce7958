"""The basic exam asks for one decision, under rules and with a shoe that change from question to question."""

from collections.abc import Mapping
from pathlib import Path

from feltbench.core import Answer, AnyGame, Exam, Habit, Move, Picture, Question, Turn
from feltbench.games.blackjack.engine.hands import dealer_hits, points
from feltbench.games.blackjack.engine.observation import ExamObservation
from feltbench.games.blackjack.exam.questions import chart_move, make_question
from feltbench.games.blackjack.grading.grader import stated_values
from feltbench.games.blackjack.text.picture import draw_question
from feltbench.games.blackjack.text.prompt import ExamView
from feltbench.games.blackjack.text.wordings import EXAM_WORDINGS


class BlackjackExam(Exam[ExamObservation]):
    rules_version = 2
    standard_file = Path(__file__).with_name("standard_exam.xz")
    simple_bot = "basic"
    unit = "bets"
    method = (
        "A move's value is its exact expected return in opening bets, given the question's rules, the cards that are "
        "left, and best play afterwards."
    )
    habits = (
        Habit(
            "chart_over_cards",
            "follows the chart when the cards say otherwise",
            "followed_chart",
            "off_the_chart",
            "chart_by_chance",
            "Where the cards that are left make basic strategy wrong, the player made its move all the same. "
            "The expected rate is that of random play.",
        ),
    )

    def __init__(self, game: AnyGame) -> None:
        bots = {"basic": _by_the_chart, "optimal": _by_value, "dealer": _like_the_dealer}
        super().__init__(game, ExamView(), bots, EXAM_WORDINGS, game.grader)

    def questions(self, seed: str, number: int) -> list[Question]:
        return [make_question(seed, number)]

    def picture(self, observation: ExamObservation) -> Picture:
        return draw_question(observation)

    def tallies(self, question: Question, answer: Answer) -> Mapping[str, float]:
        observation: ExamObservation = question.observation  # type: ignore[assignment]
        chart = chart_move(observation, question.decision.actions)
        if chart == question.best.label:
            return {}
        followed = float(answer.label == chart)
        return {"off_the_chart": 1, "followed_chart": followed, "chart_by_chance": 1 / len(question.answers)}


def _by_the_chart(turn: Turn[ExamObservation]) -> Move:
    return {"action": chart_move(turn.observation, turn.decision.actions)}


def _by_value(turn: Turn[ExamObservation]) -> Move:
    """Work each value out from what the prompt states, with no sight of the answer key."""
    values = stated_values(turn.observation, turn.decision.kind)
    return {"action": max(turn.decision.actions, key=values.__getitem__)}


def _like_the_dealer(turn: Turn[ExamObservation]) -> Move:
    if turn.decision.kind == "insurance":
        return {"action": "no_insurance"}
    return {"action": "hit" if dealer_hits(points(turn.observation["cards"]), hit_soft_17=False) else "stand"}
