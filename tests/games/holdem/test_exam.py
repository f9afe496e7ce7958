import re
import shutil
import subprocess
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from feltbench import advise_holdem, advise_push_fold
from feltbench.core import IllegalMove
from feltbench.core.exam.exam import ExamState
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import STANDARD_SEED, seeds_from_text
from feltbench.games.holdem.engine.observation import actions_of
from feltbench.games.holdem.exam.self_play import LONGEST_RANGES
from feltbench.games.holdem.text.narration import action_words
from feltbench.match.conformance import check_question
from feltbench.match.prompts import request_prompt
from feltbench.store.reader import read_run


@pytest.fixture(scope="module")
def exam():
    return load_exam("holdem")


@pytest.fixture(scope="module")
def paper(exam):
    """The 200 questions that are set by default, seed by seed."""
    return list(islice(shipped(exam), 100))


def scored(paper):
    return [question for asked in paper for question in asked if question.scored]


def skill(questions, answer):
    given_up = sum(question.best.value - answer(question).value for question in questions)
    return 100 * (1 - given_up / sum(question.random_regret for question in questions))


def test_the_standard_exam_conforms(exam, paper):
    for question in (question for asked in paper[:8] for question in asked):
        check_question(exam, "a secret seed", question)


def test_three_in_four_are_rivers_and_every_question_is_scored(paper):
    questions = scored(paper)
    rivers = [question.observation["river"] for question in questions if question.observation["river"]]
    assert len(questions) == sum(map(len, paper)) == 200 and 130 <= len(rivers) <= 170
    assert all(river["pot"] >= 1000 and len("".join(river["ranges"])) <= LONGEST_RANGES for river in rivers)
    topics = Counter(question.topic for question in questions)
    assert len(topics) == 7


def test_the_standard_exam_is_sat_without_numba(exam):
    assert exam.standard_file.stat().st_size <= 1_600_000
    program = (
        "import sys; from feltbench.core import registry; from feltbench.core.exam.paper import shipped;"
        "from feltbench.match.conformance import check_question; exam = registry.load_exam('holdem');"
        "check_question(exam, 'a secret seed', next(shipped(exam))[0]); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_even_the_best_rule_that_ignores_the_cards_scores_25_at_most(paper):
    """It sees all but its cards, and knows the best single move for each pair of questions."""
    places = {}
    for first, second in paper:
        assert first.observation | {"cards": 0} == second.observation | {"cards": 0}
        totals = [one.value + other.value for one, other in zip(first.answers, second.answers, strict=True)]
        places[first.id] = places[second.id] = np.argmax(totals)
    assert skill(scored(paper), lambda question: question.answers[places[question.id]]) <= 25


def test_the_order_of_a_pair_tells_nothing(paper):
    meeker_first = [first.answers.index(first.best) < second.answers.index(second.best) for first, second in paper]
    assert 0.35 < np.mean(meeker_first) < 0.65


def test_the_solvers_mixed_play_gives_up_next_to_nothing(paper):
    questions = scored(paper)
    given_up = [np.dot(q.data["mix"], [q.best.value - answer.value for answer in q.answers]) for q in questions]
    assert sum(given_up) <= 0.02 * sum(question.random_regret for question in questions)


def test_only_the_sizes_on_offer_are_taken(exam, paper):
    question = next(question for question in scored(paper) if question.observation["menu"])
    size, everything = question.observation["menu"][0], question.observation["river"]["stack"]

    def answer(**move):
        label = exam.label(question, exam.apply(ExamState(question), move)[0])
        return next(answer.move for answer in question.answers if answer.label == label)

    assert answer(action="bet", amount=f"{size:,}") == {"action": "raise", "raise_amount": size}
    assert answer(action="raise", raise_amount=everything) == answer(action="shove") == {"action": "all_in"}
    with pytest.raises(IllegalMove, match=f"must be {size}"):
        answer(action="raise", raise_amount=size + 1)


def test_all_in_against_a_push_is_a_call(exam, paper):
    state = ExamState(next(question for question in scored(paper) if question.topic == "calling a push"))
    assert exam.apply(state, {"action": "all-in"})[0] == {"action": "call"}


def test_a_prompt_states_the_ranges_and_has_no_playable_example(exam, paper):
    question = next(question for question in scored(paper) if question.observation["river"])
    prompt = request_prompt(exam, question.observation, question.decision)
    assert all(text in prompt for text in question.observation["river"]["ranges"])
    assert all("<" in line for line in prompt.splitlines() if line.startswith("{"))


def test_the_grids_are_laid_out_as_players_know_them(exam, paper):
    question = next(question for question in scored(paper) if question.topic == "pushing")
    own, rivals, _ = exam.exhibits(question)
    assert [[cell.text for cell in row[:2]] for row in own.cells[:2]] == [["AA", "AKs"], ["AKo", "KK"]]
    assert (own.moves, own.cells[0][0].shares, rivals.cells[12][12].text) == (("fold", "all in"), (0, 1), "22")
    (marked,) = (cell.text for row in own.cells for cell in row if cell.marked)
    assert marked[:2] == "".join(card[:-1].replace("10", "T") for card in question.observation["cards"])


@pytest.mark.slow
def test_advise_gives_each_grade_from_what_the_prompt_states(paper):
    for question in (question for asked in paper[:8] for question in asked):
        seen, hand = question.observation, " ".join(question.observation["cards"])
        if river := seen["river"]:
            words = [action_words(action) for action in actions_of(seen) if action.street == "river"]
            after = ",".join("all_in" if "all-in" in said else re.sub(r"s\b", "", said) for said in words)
            ranges = [river["ranges"][seat] for seat in seen["order"]]
            sizes = {name: river[name] for name in ("pot", "stack", "bets", "raises")}
            advice, pot = advise_holdem(" ".join(seen["board"]), *ranges, **sizes, hand=hand, after=after), seen["pot"]
        else:
            stack, after = seen["stacks"][0] + seen["paid"][0], "all_in" * bool(seen["actions"])
            advice = advise_push_fold(stack / 100, seen["ante"] / 100, hand=hand, after=after)
            pot = 1.5 + 2 * seen["ante"] / 100
        expected = [answer.value for answer in question.answers]
        assert [value / pot for value in advice.values.values()] == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_the_shipped_questions_are_those_that_the_seeds_give_in_any_place(exam, paper):
    for number, seed in enumerate(seeds_from_text(STANDARD_SEED, 4)):
        assert solved(exam, seed, 5 * number + 3) == paper[number]


@pytest.mark.slow
def test_the_grader_gives_each_key_again_from_the_position(exam, paper):
    for question in {question.topic: question for question in scored(paper)}.values():
        assert exam.grader.answers(question.decision, question.observation) == question.answers


@pytest.mark.slow
def test_the_balance_questions_of_a_stored_run_open_unscored(exam, tmp_path):
    shutil.copy(Path(__file__).parents[2] / "data" / "format-2" / "exam" / "run.sqlite", tmp_path)
    with read_run(tmp_path) as reader:
        records = [reader.record(spec.id) for spec in reader.specs() if spec.game == "holdem"]
    balance = [record for record in records if not record.spec.question.scored]
    assert balance
    for record in balance:
        question = record.spec.question
        assert exam.scoring.score(record).seats[0].weight == 0 and len(exam.exhibits(question)) == 3
        again = exam.solve(question, record.spec.seed, 0)
        assert not again.scored and [each.value for each in again.answers] == [each.value for each in question.answers]
