"""The standard exam, which is sat with no rollouts."""

import json
import subprocess
import sys
from collections import Counter
from functools import cache
from statistics import fmean

import pytest

from feltbench.core import Chance, IllegalMove
from feltbench.core.exam.exam import ExamState
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import STANDARD_SEED, seeds_from_text
from feltbench.games.deal.bots.simple import random_policy
from feltbench.games.deal.engine.legal_moves import as_move
from feltbench.games.deal.engine.observation import pictured
from feltbench.match.conformance import check_question
from feltbench.match.prompts import system_prompt
from tests.games.deal.table import Table, seat

EXAM = load_exam("deal")


@cache
def standard():
    return [question for questions in shipped(EXAM) for question in questions]


def of_kind(kind):
    return next(question for question in standard() if question.decision.kind == kind)


def test_it_ships_small_with_every_kind_of_decision_and_topic():
    assert EXAM.standard_file.stat().st_size <= 1_600_000
    assert {question.decision.kind for question in standard()} == {"play", "pay", "respond", "discard"}
    topics = Counter(question.topic for question in standard())
    assert len(topics) >= 8 and max(topics.values()) < 0.4 * len(standard())


def test_no_question_can_be_dodged_by_a_move_that_is_hardly_ever_wrong():
    assert not any({"move", "pass_go"} & set(question.decision.actions) for question in standard())


def test_every_legal_move_has_a_value():
    for number, question in enumerate(standard()[:60]):
        state, chance = pictured(EXAM.game.options, question.observation, question.decision), Chance(number)
        for _ in range(5):
            move, _ = EXAM.apply(ExamState(question), as_move(state, random_policy(state, chance)))
            appraisal = EXAM.appraise(question, move)
            assert 0 <= appraisal.loss <= question.best.value <= 1 and appraisal.error < 0.06


def test_cards_may_be_named_in_any_order():
    question = of_kind("pay")
    answer = max(question.answers, key=lambda answer: len(answer.move["cards"]))
    cards = [card.upper() for card in reversed(answer.move["cards"])]
    assert EXAM.label(question, {"action": "pay", "cards": cards}) == answer.label


@pytest.mark.parametrize(
    ("kind", "move", "reason"),
    [("pay", {"action": "pay", "cards": []}, "underpayment"), ("play", {"action": "just_say_no"}, "just_say_no_led")],
)
def test_an_illegal_answer_gets_the_games_own_reason(kind, move, reason):
    with pytest.raises(IllegalMove) as refusal:
        EXAM.apply(ExamState(of_kind(kind)), move)
    assert refusal.value.kind == reason


def test_the_kind_of_a_question_follows_from_its_seed_and_not_from_its_place():
    kinds = [question.decision.kind for question in standard()]
    chance = sum(count * count for count in Counter(kinds).values()) / len(kinds) ** 2
    for period in range(1, 41):
        assert fmean(one == other for one, other in zip(kinds, kinds[period:], strict=False)) < chance + 0.15


def test_every_wording_says_that_the_opponent_is_strong():
    assert all("opponent is a strong player" in system_prompt(EXAM, name) for name in ("standard", *EXAM.wordings))


def test_the_picture_shows_only_the_seats_own_hand():
    _, own, other = EXAM.picture(of_kind("respond").observation).areas
    assert not any(face.face_down for face in own.piles[0].faces)
    assert all(face.face_down for face in other.piles[0].faces)


@pytest.mark.parametrize(
    ("action", "fields", "shown"),
    [
        ("rent", {"double": 1}, {"Played: 4M owed for red": ["Any-colour rent"]}),
        ("deal_breaker", {}, {"Played": ["Deal Breaker"], "To be taken: the brown set": ["Brown", "Brown"]}),
        (
            "forced_deal",
            {"take": "pink", "give": "red"},
            {"Played": ["Forced Deal"], "To be taken, from pink": ["Pink"], "To be given, from red": ["Red"]},
        ),
    ],
)
def test_the_picture_shows_the_debt_or_what_is_being_taken(action, fields, shown):
    attacker = seat("rent_any double_rent deal_breaker forced_deal", sets="red: red")
    table = Table(attacker, seat("just_say_no", "5M", "pink: pink; brown: brown brown"))
    table.play(action, **fields)
    middle = EXAM.picture(table.observation).areas[0]
    assert {pile.label: [face.text for face in pile.faces] for pile in middle.piles[1:]} == shown


@pytest.mark.slow
def test_sitting_it_does_not_import_numba(tmp_path):
    program = (
        "import feltbench, json, sys\n"
        "run = feltbench.exam('deal', ['bot:best', 'bot:greedy'], out=sys.argv[1], questions=12)\n"
        "print(json.dumps('numba' in sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) is False


@pytest.mark.slow
def test_the_shipped_questions_are_those_that_the_code_sets():
    seeds = seeds_from_text(STANDARD_SEED, 6)
    for number in (2, 4, 5):
        assert solved(EXAM, seeds[number], 0) == [standard()[number]]


@pytest.mark.slow
def test_a_question_of_each_topic_conforms():
    for question in standard()[:12]:
        check_question(EXAM, "conformance", question)
