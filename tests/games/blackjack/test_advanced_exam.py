import json
import math
import re
from itertools import islice
from statistics import fmean

import pytest

import feltbench
from feltbench.core import IllegalMove
from feltbench.core.exam.exam import ExamState
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import STANDARD_SEED, seed_from_text
from feltbench.match.prompts import request_prompt

EXAM = load_exam("blackjack", advanced=True)
STANDARD = [question for (question,) in islice(shipped(EXAM), 40)]


def sat(player, folder, questions=10):
    rows = feltbench.exam("blackjack", player, advanced=True, questions=questions, out=folder).leaderboard()
    return {row.player: row for row in rows if row.game == "blackjack"}


@pytest.mark.slow
def test_the_shipped_paper_is_what_the_code_makes_and_the_grader_agrees_with_its_key():
    question = STANDARD[1]
    assert solved(EXAM, seed_from_text(STANDARD_SEED, 1), 1) == [question]
    move = {"action": "estimate", "edge": 2.5}
    assert EXAM.grader.appraise(question.decision, question.observation, move) == EXAM.appraise(question, move)


@pytest.mark.slow
def test_a_player_that_types_the_prompt_into_advise_is_perfect(tmp_path):
    def adviser(system, request):
        options = {
            "hit_soft_17": "hits soft 17" in request,
            "double_after_split": "also after a split" in request,
            "surrender": "surrender allowed" in request,
        }
        edge = feltbench.advise_shoe(" ".join(re.findall(r"×(\d+)", request)), options=options)
        return {"action": "estimate", "edge": round(edge, 4)}

    (row,) = sat(adviser, tmp_path, 4).values()
    assert (row.metric, row.score) == ("mastery", 100)


def test_mastery_is_the_formula_on_the_distance_from_the_edge(tmp_path):
    edges = {request_prompt(EXAM, each.observation, each.decision): each.best.move["edge"] for each in STANDARD[:10]}

    def one_too_high(system, request):
        return json.dumps({"action": "estimate", "edge": f"{edges[request] + 1:+.4f}%".replace("-", "−")})

    def by_chance(edge):
        return fmean(math.log1p(abs(step / 100 - edge) / 0.02) for step in range(-1500, 1501))

    (row,) = sat(one_too_high, tmp_path).values()
    assert row.score == pytest.approx(fmean(100 - 100 * math.log(51) / by_chance(e) for e in edges.values()), abs=0.1)
    assert (row.raw, row.habits["optimism"].rate) == pytest.approx((1, 1))


def test_the_bots_are_in_order(tmp_path):
    rows = sat(["bot:best", "bot:careless", "bot:simple", "bot:random"], tmp_path, 40)
    assert rows["bot:best"].score == 100 > rows["bot:careless"].score > rows["bot:simple"].score > 10
    assert rows["bot:random"].low < 0 < rows["bot:random"].high


@pytest.mark.parametrize("edge", [None, "about 2", "1 to 2", True, [1], math.nan, 101, -1e6, "<a number, in per cent>"])
def test_an_estimate_must_be_one_possible_number(edge):
    with pytest.raises(IllegalMove, match="edge"):
        EXAM.apply(ExamState(STANDARD[0]), {"action": "estimate", "edge": edge})


def test_the_exhibit_adds_up_to_the_edge():
    for question in STANDARD:
        (listing,) = EXAM.exhibits(question)
        assert sum(float(row[-1]) for row in listing.rows) == pytest.approx(question.best.move["edge"], abs=0.05)


@pytest.mark.slow
def test_the_exam_conforms():
    feltbench.check_game(EXAM)
