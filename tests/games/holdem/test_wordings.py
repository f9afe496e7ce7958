import re
from itertools import islice

import pytest

from feltbench.core import Chance
from feltbench.core.exam.paper import shipped
from feltbench.core.game import bot_turn
from feltbench.core.registry import load_exam
from feltbench.games.holdem.engine.ranking import CATEGORIES
from tests.games.holdem.hands import table

FREEZEOUT = {"format": "freezeout", "seats": 5, "stack": 1700, "ante": 15, "min_raise": 300, "elimination_count": 2}
OTHERS = pytest.mark.parametrize("name", ["brief", "prose"])


def facts(text):
    """Every card, range, figure, position and kind of hand that a text names."""
    ranges = r"(?:[2-9TJQKA]{2}[-+:.\dsoTJQKA]*,){3,}\S+"
    words = "|".join([*CATEGORIES, "BTN", "SB", "BB", "UTG", "CO", "folded", "side pot", "raise_amount"])
    return set(re.findall(rf"{ranges}|\w+[♣♦♥♠]|[-+]?\d+%?|{words}", text))


@OTHERS
@pytest.mark.parametrize("options", [{"hands": 7}, {**FREEZEOUT, "hands": 7}], ids=["cash", "freezeout"])
def test_a_match_is_told_with_the_same_facts(name, options):
    game = table(**options)
    wording, (state, _), chance = game.wordings[name], game.start("wordings"), Chance("wordings")
    assert facts(wording.rules()) == facts(game.view.rules())
    while decision := game.pending(state):
        seen = game.observe(state, decision.seat)
        told, standard = wording.position(seen, decision), game.view.position(seen, decision)
        assert facts(told) == facts(standard) and told != standard
        game.apply(
            state, game.bots[chance.choice(["loose", "station", "random"])](bot_turn(game, state, decision, chance))
        )


@OTHERS
@pytest.mark.parametrize("advanced", [False, True])
def test_a_question_is_told_with_the_same_facts(name, advanced):
    exam = load_exam("holdem", advanced=advanced)
    wording = exam.wordings[name]
    assert facts(wording.rules()) == facts(exam.view.rules())
    for question in (question for asked in islice(shipped(exam), 24) for question in asked):
        asked = question.observation, question.decision
        assert facts(wording.position(*asked)) == facts(exam.view.position(*asked))
