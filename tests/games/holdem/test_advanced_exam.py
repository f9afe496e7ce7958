import json
import subprocess
import sys
from collections import Counter
from itertools import islice

import pytest

from feltbench import advise_holdem
from feltbench.analysis.statistics.habits import habit_rates
from feltbench.core import ExamState, IllegalMove
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import STANDARD_SEED, seeds_from_text
from feltbench.games.holdem.exam.advanced.bots import meekest
from feltbench.match.conformance import check_question
from feltbench.match.prompts import request_prompt
from feltbench.match.selfplay import play_bots
from tests.support.cli import feltbench
from tests.support.server import StandIn

SUBGAME = ("board", "first", "second", "pot", "stack", "bets", "raises")


@pytest.fixture(scope="module")
def exam():
    return load_exam("holdem", advanced=True)


@pytest.fixture(scope="module")
def paper(exam):
    return [question for (question,) in islice(shipped(exam), exam.default_questions)]


def test_the_three_kinds_take_turns(exam, paper):
    assert Counter(each.topic for each in paper) == {"complete river": 14, "river decision": 13, "turn decision": 13}
    for number, question in enumerate(paper):
        seen = question.observation
        assert question.topic == exam.topic_at(number)
        assert len(seen["board"].split()) == (4 if question.topic == "turn decision" else 5)
        assert len(seen["decisions"]) == (6 if question.topic == "complete river" else 1)
    assert {question.observation["player"] for question in paper[::3]} == {0, 1}


def test_a_prompt_states_the_subgame_and_has_no_playable_example(exam, paper):
    for question in paper[:6]:
        seen, prompt = question.observation, request_prompt(exam, question.observation, question.decision)
        own, rivals = (seen["second"], seen["first"]) if seen["player"] else (seen["first"], seen["second"])
        assert f"Your range then: {own}\nThe opponent's range then: {rivals}\n" in prompt and seen["board"] in prompt
        assert all(f'- "{name}": ' in prompt for name in seen["decisions"])
        with pytest.raises(IllegalMove, match="<range>"):
            exam.apply(ExamState(question), json.loads(prompt.splitlines()[-2]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"all_in": {"call": "AA,KXs", "otherwise": "fold"}}, """'KXs' in the range for "call" at "all_in\""""),
        ({"all_in": {"raise to 7": "AA", "otherwise": "fold"}}, "'raise to 7' is not open .* fold, call"),
        ({"all_in": None}, 'must also say how you play at "all_in"'),
        ({"start": {"otherwise": "check"}}, """'start' is not asked. Give just these: "check", """),
        ({"flop": {"otherwise": "check"}}, "There is no decision 'flop'"),
        ({"all_in": "fold"}, "'all_in' needs a range for each move"),
    ],
)
def test_a_bad_answer_is_refused_by_name(exam, paper, change, message):
    question = next(question for question in paper[::3] if question.observation["player"])
    decisions = meekest(question.observation)["decisions"] | change
    with pytest.raises(IllegalMove, match=message):
        given = {name: moves for name, moves in decisions.items() if moves}
        exam.apply(ExamState(question), {"action": "strategy", "decisions": given})


def test_an_answer_is_drawn_beside_the_solvers(exam, paper):
    question = next(question for question in paper[::3] if not question.observation["player"])
    move = meekest(question.observation)
    move["decisions"]["start"] = {"all_in": "22+", "otherwise": "check"}
    own, solvers, own_later, *others = exam.explain(question, move)
    assert (own.title, solvers.title) == ('This answer at "start"', 'The solver at "start"')
    # Neither of them ever makes the large bet, so one of the six decisions is not drawn.
    assert (len(question.observation["decisions"]), len(others)) == (6, 7)
    for row, column in ((row, column) for row in range(13) for column in range(13)):
        cell, is_pair = own.cells[row][column], row == column
        assert cell.weight == solvers.cells[row][column].weight
        assert not cell.weight or cell.shares == ((0, 0, 0, 1) if is_pair else (1, 0, 0, 0))
        assert own_later.cells[row][column].weight == (0 if is_pair else cell.weight)


@pytest.mark.slow
def test_a_paper_is_sat_and_drawn_without_numba():
    program = (
        "import sys; from feltbench.core import registry; from feltbench.core.exam.paper import shipped;"
        "from feltbench.match.selfplay import play_bots; exam = registry.load_exam('holdem', advanced=True);"
        "(asked,) = next(shipped(exam)); (step,) = play_bots(exam, '', ['simple'], question=asked).steps;"
        "exam.explain(asked, step.move); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.slow
def test_the_standard_exam_conforms(exam, paper):
    for question in paper[:2]:
        check_question(exam, "a secret seed", question)


@pytest.mark.slow
def test_the_shipped_questions_are_those_that_the_seeds_give_and_the_grader_keys(exam, paper):
    for number, seed in enumerate(seeds_from_text(STANDARD_SEED, 2)):
        assert solved(exam, seed, number) == [paper[number]]
        assert exam.solve(paper[number], "", 0) == paper[number]


@pytest.mark.slow
def test_advise_and_the_grader_give_each_grade_from_what_the_prompt_states(exam, paper):
    for question in paper[:2]:
        seen, move = question.observation, play_bots(exam, "", ["simple"], question=question).steps[0].move
        advice = advise_holdem(**{name: seen[name] for name in SUBGAME}, strategy=move)
        appraisal = exam.appraise(question, move)
        assert 100 * advice.loss / seen["pot"] == pytest.approx(appraisal.loss) and advice.remark == appraisal.remark
        assert exam.grader.appraise(question.decision, seen, move) == appraisal


@pytest.mark.slow
def test_the_key_scores_100_random_play_0_and_the_textbook_between(exam, paper):
    for question in (*paper[::3], *paper[1::9]):
        records = [play_bots(exam, "", [bot], question=question) for bot in ("best", "simple", "random")]
        best, simple, at_random = (exam.scoring.score(record).seats[0].score for record in records)
        assert best == 100 > simple and at_random == 0


@pytest.mark.slow
def test_leanings_flag_a_player_that_always_gives_up_and_never_the_solver(exam):
    rivers = [question for (question,) in shipped(exam) if question.topic == "complete river"]

    def rates(answer):
        return habit_rates(exam.habits, [(each.id, exam.appraise(each, answer(each)).tallies) for each in rivers])

    meek, solvers = rates(lambda question: meekest(question.observation)), rates(lambda question: question.best.move)
    assert meek["folds_to_bets"].flagged and meek["bets"].flagged
    assert (meek["folds_to_bets"].rate, meek["bets"].rate) == (pytest.approx(1), 0)
    assert all(not rate.flagged and rate.rate == pytest.approx(rate.expected, abs=0.002) for rate in solvers.values())


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--structured",)], ids=["plain", "structured"])
def test_a_model_is_asked_again_after_a_bad_range_and_then_graded(tmp_path, paper, flags):
    def listed(value):
        """A strict schema has no free keys, so it holds each mapping as a list."""
        return value if isinstance(value, str) else [{"key": key, "value": listed(item)} for key, item in value.items()]

    def respond(call):
        asked = next(question for question in paper if question.observation["board"] in call.messages[1][1])
        decisions = asked.best.move["decisions"]
        if "KXs" not in call.prompt:
            decisions = {name: {moves[1]: "KXs"} for name, moves in asked.observation["decisions"].items()}
        return json.dumps(
            {"explanation": "", "action": "strategy", "decisions": listed(decisions) if flags else decisions}
        )

    with StandIn(respond) as server:
        arguments = ("--advanced", "holdem", "-p", f"m@{server.url}", "--questions", 2, "-o", tmp_path, *flags)
        ended = feltbench("exam", *arguments)
    assert ended.status == 0, ended.err
    row = next(row for row in feltbench("leaderboard", tmp_path, "--json").json if row["game"] == "holdem")
    assert (row["metric"], row["score"]) == ("mastery", 100)
