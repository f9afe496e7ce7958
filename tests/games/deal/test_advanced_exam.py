"""The advanced exam asks for a whole turn. Reading a plan needs no search, and grading one does."""

import json
from functools import cache
from itertools import permutations

import pytest

from feltbench.core import Answer, Chance, Decision, ExamState, IllegalMove, Question
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import STANDARD_SEED, seeds_from_text
from feltbench.match.conformance import check_question
from feltbench.match.prompts import system_prompt
from tests.games.deal.table import GREENS, TWO_SETS, Table, seat
from tests.support.replies import say

EXAM = load_exam("deal", advanced=True)
LAY_RED, BANK, COLLECT = (
    {"action": "lay", "card": "red"},
    {"action": "bank", "card": "5M"},
    {"action": "debt_collector"},
)
STEAL = {"action": "sly_deal", "take": "pink"}
RENT = {"action": "rent", "card": "rent_pink_orange", "set": "pink"}


@cache
def standard():
    return [question for (question,) in shipped(EXAM)]


def question_at(table, best=()):
    key = Answer("the key", {"action": "plan", "moves": list(best)}, 0.5)
    return Question("", Decision(0, "play", ("plan",)), table.observation, (key,), random_losses=(0.1,))


def usual_table(**options):
    own = seat("red 5M 1M sly_deal debt_collector rent_pink_orange", sets="brown: brown")
    return Table(own, seat("2M 2M", "1M", "pink: pink; green: green; yellow: yellow"), **options)


def sent(*moves):
    reply = json.dumps({"explanation": "It seems best.", "action": "plan", "moves": moves})
    return say(EXAM, ExamState(question_at(usual_table())), reply)[0].data["move"]["moves"]


def test_the_standard_paper_asks_at_the_start_of_turns_with_no_pass_go():
    assert len(standard()) >= 40 and "strong player" in system_prompt(EXAM)
    for question in standard():
        seen = question.observation
        assert (seen["plays_left"], seen["moves_left"]) == (3, 5) and "pass_go" not in seen["hand"]
        for move in (question.best.move, EXAM.random_move(question, Chance(question.id))):
            EXAM.apply(ExamState(question), move)


def test_the_form_of_a_plan_is_forgiven():
    moves = sent({"Action": "Play Property", "card": "Red", "why": "x"}, "Debt Collector", {"action": "end"})
    assert moves == [LAY_RED, COLLECT, {"action": "end_turn"}] and sent() == []


@pytest.mark.parametrize("first", [STEAL, COLLECT])
def test_a_move_may_rely_on_a_card_that_is_taken_or_paid(first):
    assert sent(first, RENT) == [first, RENT]


@pytest.mark.parametrize(
    ("moves", "kind", "words"),
    [
        ([RENT], "colour_not_owned", "Move 1, rent"),
        ([COLLECT, {"action": "sly_deal", "take": "orange"}], "card_not_on_table", "Move 2, sly_deal"),
        ([LAY_RED, LAY_RED], "card_not_in_hand", "Move 2"),
        ([STEAL, RENT, BANK, LAY_RED], "no_plays_left", "Move 4"),
        ([{"action": "end_turn"}, BANK], "action_not_open", "after the end"),
        ([{"action": "discard", "cards": ["1M"]}], "action_not_open", "cannot discard"),
        ([{"action": "just_say_no"}], "just_say_no_led", "cannot be led"),
        ([{"action": "bank"}], "malformed", "card"),
        ([STEAL, {**RENT, "double_the_rent": True}], "ambiguous", "double_the_rent"),
        ([{"card": "5M"}], "malformed", "action"),
        ([{"action": "fold"}], "unknown_action", "fold"),
        ([BANK] * 50, "malformed", "moves"),
    ],
)
def test_a_plan_that_is_illegal_on_its_face_is_refused_with_the_reason(moves, kind, words):
    with pytest.raises(IllegalMove, match=words) as refusal:
        sent(*moves)
    assert refusal.value.kind == kind


def test_a_single_move_is_told_to_be_a_plan():
    with pytest.raises(IllegalMove, match="whole turn"):
        EXAM.apply(ExamState(question_at(usual_table())), BANK)


def loss(question, *moves):
    return EXAM.appraise(question, {"action": "plan", "moves": list(moves)}).loss


@pytest.mark.slow
def test_plans_that_end_in_the_same_position_are_worth_the_same():
    table = Table(seat("red wild_pink_orange 5M sly_deal"), seat("2M", sets="pink: pink"))
    question, wild = question_at(table, [STEAL]), {"action": "lay", "card": "wild_pink_orange"}
    plans = [*permutations([LAY_RED, BANK, wild | {"set": "pink"}])]
    plans.append([wild | {"set": "orange"}, BANK, {"action": "move", "card": "wild_pink_orange"}, LAY_RED])
    assert len({loss(question, *plan) for plan in plans}) == 1


@pytest.mark.slow
def test_a_move_that_a_refusal_made_impossible_is_skipped():
    # On the last turn, the plan wins unless the Deal Breaker is refused. Then there is no set for the house.
    own = seat("deal_breaker house brown", sets="brown: wild_any; utility: utility utility")
    table = Table(own, seat("1M 1M 1M 1M", sets=GREENS), max_turns=1)
    from feltbench.games.deal.engine.observation import as_seen
    from feltbench.games.deal.grading.plans import Plans

    plans = Plans(as_seen(table.state))
    outcomes = plans.outcomes([{"action": "deal_breaker"}, {"action": "house"}, {"action": "lay", "card": "brown"}])
    ((refused, odds),) = outcomes.items()
    unseen = len(table.state.deck) + 4
    assert 1 - odds == pytest.approx((unseen - 4) * (unseen - 5) * (unseen - 6) / unseen / (unseen - 1) / (unseen - 2))
    kept = refused.tables[0]["seats"][0]
    assert (kept["hand_size"], kept["complete"], kept["cash"]) == (1, 2, 0)


@pytest.mark.slow
def test_the_key_of_a_won_turn_plays_the_win_out():
    table = Table(seat("green 5M wild_any 1M 2M", sets=f"{TWO_SETS}; green: green"))
    question = EXAM.solve(question_at(table), "", 0)
    assert question.best.value == 1 and "lay Green" in question.best.label and "wild as green" in question.best.label
    assert loss(question, BANK) > 0


@pytest.mark.slow
def test_a_shipped_question_is_the_one_that_the_code_sets_and_it_conforms():
    assert solved(EXAM, seeds_from_text(STANDARD_SEED, 1)[0], 0) == standard()[:1]
    check_question(EXAM, "conformance", standard()[0])
