"""Facts are kept and grades are derived, so a better grader or a changed bot costs no call and loses no answer."""

from dataclasses import replace

import pytest

import feltbench
from feltbench.core import Question
from feltbench.core.exam.paper import shipped
from feltbench.core.registry import load_exam
from feltbench.games.blackjack import Blackjack
from feltbench.games.blackjack.grading.grader import BlackjackGrader
from feltbench.games.holdem import Holdem
from tests.support.runs import rows_of, sql


def test_a_question_is_named_by_its_position_alone():
    (question,) = next(shipped(load_exam("blackjack")))
    nudged = tuple(replace(answer, value=answer.value + 0.0001) for answer in question.answers)
    assert replace(question, answers=nudged, topic="another").id == question.id
    assert replace(question, observation={**question.observation, "upcard": "none"}).id != question.id
    assert Question.from_json(question.position_json(), question.key_json()) == question


def test_a_stored_exam_is_regraded_with_no_call_and_keeps_its_old_grades(stand_in, tmp_path, monkeypatch):
    def sit():
        return feltbench.exam("blackjack", [f"m@{stand_in.url}", "bot:best"], out=tmp_path, questions=6)

    run, calls = sit(), stand_in.count
    before, matches = rows_of(run), run.match_ids()
    real, version = BlackjackGrader.answers, BlackjackGrader.version
    monkeypatch.setattr(BlackjackGrader, "version", version + 1)
    monkeypatch.setattr(
        BlackjackGrader, "answers", lambda *asked: tuple(replace(a, value=-a.value) for a in real(*asked))
    )
    assert rows_of(run)["bot:best"].score == before["bot:best"].score == 100
    assert run.verify().earlier_scores == 12

    assert feltbench.grade(tmp_path).scored == 12
    assert rows_of(sit())["bot:best"].score < 0 and (stand_in.count, run.match_ids()) == (calls, matches)
    assert sql(tmp_path, "SELECT version, count(*) FROM keys GROUP BY 1") == [(version, 6), (version + 1, 6)]
    assert [count for _, count in sql(tmp_path, "SELECT version, count(*) FROM scores GROUP BY 1")] == [12, 12]
    assert (run.verify().matches, run.verify().earlier_scores) == (12, 0)


def test_a_changed_bot_leaves_the_other_matches_and_verify_alone(tmp_path, monkeypatch):
    def play(*bots):
        return feltbench.run("blackjack", bots, out=tmp_path, seeds=2, options={"rounds": 3})

    run = play("bot:basic", "bot:dealer")
    monkeypatch.setattr(Blackjack, "bot_versions", {"dealer": 2})
    assert run.verify().matches == 4 and len(play("bot:basic").match_ids()) == 4
    with pytest.raises(feltbench.InputError, match="no longer has the bot:dealer"):
        play("bot:basic", "bot:dealer")


@pytest.mark.slow
def test_a_match_against_an_earlier_house_keeps_its_score(tmp_path, monkeypatch):
    run = feltbench.run("holdem", "bot:tight", against="bot:house", out=tmp_path, seeds=2, options={"hands": 5})
    before = rows_of(run)["bot:tight"].score
    monkeypatch.setattr(Holdem, "bot_versions", {"house": 99})
    monkeypatch.setattr(type(feltbench.load_game("holdem").scoring), "version", 99)
    assert feltbench.grade(tmp_path).scored == 0 and rows_of(run)["bot:tight"].score == before
    assert run.verify().matches == 4
