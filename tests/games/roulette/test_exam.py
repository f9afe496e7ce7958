from fractions import Fraction
from functools import cache
from itertools import islice

import pytest

from benchmarks.casino_exams import fitted_skills, near_copies
from benchmarks.exam_baselines import blind_rules
from feltbench import check_game
from feltbench.core import IllegalMove
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import STANDARD_SEED, seeds_from_text
from feltbench.games.roulette.bets import BetForm
from feltbench.games.roulette.layout import PAYS, PLACES_BY_TYPE
from feltbench.match.selfplay import play_bots

EXAM = load_exam("roulette")
STANDARD = [question for (question,) in islice(shipped(EXAM), 200)]


def answer(question, *bets):
    return EXAM.answer_to(question, BetForm(action="bet", bets=bets))


def skill(bot):
    seats = [EXAM.scoring.score(play_bots(EXAM, "s", [bot], question=question)).seats[0] for question in STANDARD]
    return sum(seat.score * seat.weight for seat in seats) / sum(seat.weight for seat in seats)


def exact_values(rounds, target, min_bet, max_bet):
    """By plain recursion in fractions: the chance after a stake at some odds."""

    def after(left, balance, pays, stake):
        wins = Fraction(36 // (pays + 1), 37)
        return wins * best(left - 1, balance + pays * stake) + (1 - wins) * best(left - 1, balance - stake)

    @cache
    def best(left, balance):
        if balance >= target or not left:
            return int(balance >= target)
        stakes = range(min_bet, min(max_bet, balance) + 1)
        return max([best(left - 1, balance), *(after(left, balance, p, s) for p in {*PAYS.values()} for s in stakes)])

    return lambda balance, pays, stake: after(rounds, balance, pays, stake)


@pytest.mark.parametrize("spins", [1, 2, 3, 4])
def test_every_legal_bet_gets_its_exact_value(spins):
    asked = [question for question in STANDARD if question.observation["goal"]["rounds"] == spins]
    question = min(asked, key=lambda each: each.observation["goal"]["max_bet"] * each.observation["goal"]["target"])
    goal, balance = question.observation["goal"], question.observation["balance"] // 100
    value_of, stakes = exact_values(**goal), range(goal["min_bet"], min(goal["max_bet"], balance) + 1)
    for kind, pays in PAYS.items():
        for stake in stakes:
            given = answer(question, {**PLACES_BY_TYPE[kind][0].entry, "amount": stake})
            assert given.value == pytest.approx(value_of(balance, pays, stake), abs=1e-7)
    assert sum(each.weight for each in question.answers) == 1 + 7 * len(stakes)


def test_a_bet_outside_the_questions_limits_is_refused():
    question = STANDARD[0]
    goal = question.observation["goal"]
    red = {"type": "red", "amount": goal["min_bet"]}
    for bets, kind in [
        ([red, red], "too_many_bets"),
        ([], "no_bets"),
        ([{**red, "amount": goal["min_bet"] - 1}], "bet_under_minimum"),
        ([{**red, "amount": goal["max_bet"] + 1}], "bet_over_maximum"),
        ([{**red, "type": "split", "value": "3-4"}], "numbers_not_adjacent"),
    ]:
        with pytest.raises(IllegalMove) as refused:
            answer(question, *bets)
        assert refused.value.kind == kind


def test_the_shipped_exam_is_what_the_code_makes():
    seeds = seeds_from_text(STANDARD_SEED, 12)
    assert [solved(EXAM, seed, number)[0] for number, seed in enumerate(seeds)] == STANDARD[:12]


@pytest.mark.slow
def test_no_one_bet_passes_the_exam():
    assert max(blind_rules(STANDARD).values()) <= 25
    assert skill("flat") < skill("bold") < 60
    assert skill("optimal") == pytest.approx(100)


@pytest.mark.slow
def test_the_exam_conforms():
    check_game(EXAM)


@pytest.mark.slow
def test_nothing_follows_from_the_limits_the_spins_or_the_order_of_asking():
    assert max(fitted_skills([question for (question,) in shipped(EXAM)]).values()) < 25


def test_a_question_does_not_depend_on_its_place():
    assert EXAM.questions("mine", 0) == EXAM.questions("mine", 5)


@pytest.mark.slow
def test_a_private_paper_has_no_near_copy_of_a_standard_question():
    private = [EXAM.questions(seed, number)[0] for number, seed in enumerate(seeds_from_text("mine", 40))]
    assert near_copies(private, EXAM) == 0
    assert near_copies(STANDARD, EXAM) == len(STANDARD)
