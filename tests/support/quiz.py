"""Two small exams, for testing what is made of answers: name the highest of three cards."""

import json
import re

from feltbench_kuhn import Kuhn

from feltbench.core import Chance, Decision, MoveForm, View
from feltbench.core.exam.exam import Exam
from feltbench.core.question import Answer, Question
from feltbench.core.scoring import Habit

PLACES = ("left", "middle", "right")


class Plain(View):
    def rules(self):
        return "Name the place of the highest card."

    def position(self, observation, decision):
        return f"Cards: {json.dumps(observation['cards'])}"


class Terse(Plain):
    def rules(self):
        return "Highest?"


class Formal(Plain):
    def rules(self):
        return "Kindly identify the greatest card."


def leftmost(turn):
    return {"action": "left"}


class HighCard(Exam):
    forms = dict.fromkeys(PLACES, MoveForm)
    habits = (Habit("left", "leans left", "lefts", "answers", "lefts_expected"),)

    def __init__(self, game):
        super().__init__(game, Plain(), {"leftmost": leftmost}, {"terse": Terse(), "formal": Formal()})

    def questions(self, seed, number):
        cards = Chance(seed, self.name).shuffled(range(1, 14))[:3]
        answers = tuple(Answer(place, {"action": place}, card) for place, card in zip(PLACES, cards, strict=True))
        return [Question(("even", "odd")[number % 2], Decision(0, "pick", PLACES), {"cards": cards}, answers)]

    def tallies(self, question, answer):
        return {"answers": 1, "lefts": answer.label == "left", "lefts_expected": 1 / 3}


class Red(Kuhn):
    name, title = "red", "Red"

    def exam(self):
        return HighCard(self)


class Blue(Red):
    name, title = "blue", "Blue"


def cards_in(request):
    return json.loads(re.search(r"Cards: (.*)", request)[1])


def player(careless=0.0, salt=""):
    """Right, but for a share of random answers that depends on the prompt alone."""

    def answer(system, request):
        cards, dice = cards_in(request), Chance(salt, system, request)
        return {"action": PLACES[int(3 * dice.fraction()) if dice.fraction() < careless else cards.index(max(cards))]}

    return answer


def responder(careless=0.0, salt=""):
    """The same player, behind a stand-in server."""
    return lambda call: json.dumps(player(careless, salt)("", call.prompt))
