import re
from functools import cache
from itertools import islice, product

import pytest

import feltbench
from benchmarks.casino_exams import fitted_skills, near_copies
from benchmarks.exam_baselines import blind_rules
from feltbench import check_game
from feltbench.core import Chance
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import STANDARD_SEED, seeds_from_text
from feltbench.games.blackjack.engine.hands import POINTS, count, points
from feltbench.games.blackjack.engine.observation import HouseRules
from feltbench.games.blackjack.exam.questions import question_for
from feltbench.games.blackjack.exam.shoes import DECKS
from feltbench.games.blackjack.exam.syllabus import PLAIN, SYLLABUS
from feltbench.match.prompts import request_prompt
from feltbench.match.selfplay import play_bots

EXAM = load_exam("blackjack")
STANDARD = [question for (question,) in islice(shipped(EXAM), 200)]


def skill(bot):
    seats = [EXAM.scoring.score(play_bots(EXAM, "s", [bot], question=question)).seats[0] for question in STANDARD]
    return sum(seat.score * seat.weight for seat in seats) / sum(seat.weight for seat in seats)


def draws(shoe):
    for place, cards in enumerate(shoe):
        if cards:
            yield place + 1, cards / sum(shoe), (*shoe[:place], cards - 1, *shoe[place + 1 :])


def by_enumeration(observation):
    """Every order of the cards, with the hole card dealt first: no code or method in common with the calculator."""
    rules, upcard = observation["rules"], POINTS[observation["upcard"]]

    def holes(shoe):
        possible = [draw for draw in draws(shoe) if {draw[0], upcard} != {1, 10}]
        return [(hole, odds / sum(each[1] for each in possible), rest) for hole, odds, rest in possible]

    @cache
    def showdown(own, dealer, shoe):
        best, soft = count(dealer)
        if best > 17 or (best == 17 and not (soft and rules["hit_soft_17"])):
            return 1 if best > 21 else (own > best) - (own < best)
        return sum(odds * showdown(own, tuple(sorted((*dealer, card))), rest) for card, odds, rest in draws(shoe))

    def stand(hand, shoe):
        own = count(hand)[0]
        return -1 if own > 21 else sum(odds * showdown(own, (hole, upcard), rest) for hole, odds, rest in holes(shoe))

    def drawing(hand, shoe, then):
        chances = dict.fromkeys(range(1, 11), 0)
        for _, hole_odds, rest in holes(shoe):
            for card, odds, _ in draws(rest):
                chances[card] += hole_odds * odds
        return sum(chances[card] * then(tuple(sorted((*hand, card))), rest) for card, _, rest in draws(shoe))

    @cache
    def play(hand, shoe):
        return stand(hand, shoe) if count(hand)[0] >= 21 else max(stand(hand, shoe), drawing(hand, shoe, play))

    def after_split(hand, shoe):
        may_double = rules["double_after_split"] and count(hand)[0] < 21
        return max(play(hand, shoe), 2 * drawing(hand, shoe, stand) if may_double else -2)

    hand, shoe = tuple(points(observation["cards"])), tuple(observation["unseen"])
    return {
        "stand": lambda: stand(hand, shoe),
        "hit": lambda: drawing(hand, shoe, play),
        "double": lambda: 2 * drawing(hand, shoe, stand),
        "split": lambda: 2 * drawing(hand[:1], shoe, stand if hand[0] == 1 else after_split),
        "surrender": lambda: -0.5,
        "insurance": lambda: sum(odds * (1 if hole == 10 else -0.5) for hole, odds, _ in draws(shoe)),
        "no_insurance": lambda: 0,
    }


def check_values(questions):
    for question in questions:
        values = by_enumeration(question.observation)
        for answer in question.answers:
            assert answer.value == pytest.approx(values[answer.label](), abs=1e-6)


def test_values_in_a_depleted_shoe_are_exact():
    depleted = [question for question in STANDARD if question.observation["unseen"]]
    quick = [question for question in depleted if POINTS[question.observation["upcard"]] in (1, 9, 10)]
    check_values(next(each for each in quick if action in each.decision.actions) for action in ("split", "insurance"))


@pytest.mark.slow
def test_values_are_exact_in_many_depleted_shoes():
    check_values(question for question in STANDARD[:25] if question.observation["unseen"])


def test_the_shipped_exam_is_what_the_code_makes():
    seeds = seeds_from_text(STANDARD_SEED, 8)
    assert [solved(EXAM, seeds[number], number)[0] for number in (3, 5, 6, 7)] == [STANDARD[n] for n in (3, 5, 6, 7)]


def test_neither_the_chart_nor_one_action_passes_the_exam():
    assert max(blind_rules(STANDARD).values()) <= 25
    assert 55 < skill("basic") < 80


def test_a_question_states_all_that_its_answer_depends_on():
    for question in STANDARD:
        seen, actions = question.observation, question.decision.actions
        text = request_prompt(EXAM, seen, question.decision)
        assert [int(left) for left in re.findall(r"×(\d+)", text)] == seen["unseen"]
        assert ("dealer hits soft 17" in text) == seen["rules"]["hit_soft_17"]
        assert ("also after a split" in text) == seen["rules"]["double_after_split"]
        if len(seen["cards"]) == 2 and "hit" in actions:
            assert ("no doubling" not in text, "no surrender" not in text) == (
                "double" in actions,
                "surrender" in actions,
            )


@pytest.mark.slow
def test_the_exam_conforms():
    check_game(EXAM)


@pytest.mark.slow
def test_nothing_follows_from_the_rules_the_actions_or_the_order_of_asking():
    assert max(fitted_skills([question for (question,) in shipped(EXAM)]).values()) < 25


def test_a_question_does_not_depend_on_its_place():
    assert EXAM.questions("mine", 0) == EXAM.questions("mine", 1) == EXAM.questions("mine", 17)


@pytest.mark.slow
def test_a_private_paper_has_no_near_copy_of_a_standard_question():
    private = [EXAM.questions(seed, number)[0] for number, seed in enumerate(seeds_from_text("mine", 100))]
    assert sum(not question.observation["unseen"] for question in private) > 10
    assert near_copies(private, EXAM) == 0
    assert near_copies(STANDARD, EXAM) == len(STANDARD)


@pytest.mark.slow
@pytest.mark.parametrize("slot", [slot for slot in SYLLABUS if slot.shoe == "full"])
def test_a_full_shoe_can_fill_its_slots_under_all_rules_on_both_papers(slot):
    """If it could not, the search would never end."""
    for decks, hits, standard, size in product(DECKS, (False, True), (False, True), (2, 3)):
        if size == 2 or slot.actions == PLAIN:
            double = slot.actions != PLAIN
            rules = HouseRules(decks=decks, hit_soft_17=hits, double=double, double_after_split=False, surrender=False)
            assert question_for(slot, rules, size, standard, Chance()).best.label == slot.best


def test_a_topic_names_the_best_move():
    assert {question.topic: question.best.label for question in STANDARD} == {
        "hitting": "hit",
        "standing": "stand",
        "doubling": "double",
        "splitting": "split",
        "surrendering": "surrender",
        "taking insurance": "insurance",
        "declining insurance": "no_insurance",
    }
    assert len({(question.topic, question.best.label) for question in STANDARD}) == 7


def test_only_a_player_that_keeps_to_the_chart_is_flagged_for_it(tmp_path):
    rows = feltbench.exam("blackjack", ["bot:basic", "bot:best"], questions=60, out=tmp_path).leaderboard()
    habits = {row.player: row.habits["chart_over_cards"] for row in rows}
    assert {player: (habit.rate, habit.flagged) for player, habit in habits.items()} == {
        "bot:basic": (1, True),
        "bot:best": (0, False),
    }
