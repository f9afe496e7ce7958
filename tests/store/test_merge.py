from dataclasses import replace
from pathlib import Path

import pytest

import feltbench
from feltbench import Player
from feltbench.store.codec import text_hash
from tests.support import quiz
from tests.support.runs import play_of, rows_of, sql

SMALL = {"seed": "s", "seeds": 3, "options": {"rounds": 4}}


def everything(folder):
    return {
        table: sql(folder, f"SELECT * FROM {table}") for (table,) in sql(folder, "SELECT tbl_name FROM sqlite_master")
    }


def test_runs_made_apart_join_into_the_run_made_together_and_twice_changes_nothing(stand_in, tmp_path):
    model = f"m@{stand_in.url}"
    for name, players in {"a": [model, "bot:flat"], "b": ["bot:random", "bot:flat"]}.items():
        feltbench.run("roulette", players, out=tmp_path / name, **SMALL)
    feltbench.run("roulette", [model, "bot:flat", "bot:random"], out=tmp_path / "together", **SMALL)
    merged = feltbench.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "merged")
    once = everything(merged.folder)
    feltbench.merge([tmp_path / "b", tmp_path / "a", merged.folder], merged.folder)
    assert everything(merged.folder) == once
    assert play_of(merged.folder) == play_of(tmp_path / "together")
    assert merged.verify().matches == 9


def test_a_match_that_was_played_twice_is_taken_whole_from_one_run(stand_in, tmp_path, caplog):
    feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path / "a", **SMALL)
    stand_in.responder = lambda call: '{"action": "pass", "reasoning": "Another day."}'
    feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path / "b", **SMALL)
    merged = feltbench.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "merged")
    assert play_of(merged.folder) == play_of(tmp_path / "a")
    assert "different replies: 3" in caplog.text


def test_a_match_that_was_merged_unfinished_is_completed_by_a_later_merge(stand_in, tmp_path):
    arguments = {"out": tmp_path / "a", "prices": {"m": (10, 10)}, "max_tokens": 50, **SMALL}
    with pytest.raises(feltbench.RunPaused):
        feltbench.run("roulette", f"m@{stand_in.url}", budget=0.05, **arguments)
    feltbench.merge([tmp_path / "a"], tmp_path / "merged")
    assert sql(tmp_path / "merged", "SELECT * FROM attempts")
    feltbench.run("roulette", f"m@{stand_in.url}", **arguments)
    assert play_of(feltbench.merge([tmp_path / "a"], tmp_path / "merged").folder) == play_of(tmp_path / "a")


def test_runs_on_their_own_random_seeds_keep_their_commitments(tmp_path):
    runs = [feltbench.run("roulette", "bot:random", out=tmp_path / name, seeds=2).folder for name in "ab"]
    merged = feltbench.merge(runs, tmp_path / "merged")
    assert (merged.leaderboard()[0].seeds, len(merged.verify().commitments)) == (4, 2)


def test_a_missing_source_leaves_nothing_behind(tmp_path):
    with pytest.raises(feltbench.InputError, match="no run"):
        feltbench.merge([tmp_path / "nowhere"], tmp_path / "merged")
    assert not (tmp_path / "merged").exists()


@pytest.fixture
def source(quizzes, tmp_path):
    """This is a weak player's exam, beside which a strong one's is merged."""
    feltbench.exam("red", Player(quiz.player(0.2), "strong"), out=tmp_path / "ours", questions=20)
    return feltbench.exam("red", Player(quiz.player(1.0), "weak"), out=tmp_path / "theirs", questions=20)


def merged_with_ours(source):
    return rows_of(feltbench.merge([source.folder, source.folder.with_name("ours")], source.folder.with_name("merged")))


def test_a_sources_scores_are_not_trusted(source):
    honest = rows_of(source)["weak"].score
    sql(source.folder, "UPDATE scores SET score = 100")
    assert rows_of(source)["weak"].score == 100 and merged_with_ours(source)["weak"].score == honest < 50


def test_a_sources_answer_keys_are_not_trusted(source):
    honest = rows_of(source)["weak"].score
    for match in map(source.match, source.match_ids()):
        question, played = match.spec.question, match.steps[0].move
        answers = tuple(replace(answer, value=float(answer.move == played)) for answer in question.answers)
        key = replace(question, answers=answers, grader_version=9).key_json()
        sql(source.folder, "INSERT INTO keys VALUES (?, ?, 9, ?, ?)", match.spec.seed, question.id, text_hash(key), key)
    sql(source.folder, "DELETE FROM scores")
    sql(source.folder, "DELETE FROM grades")
    assert rows_of(source)["weak"].score == 100 and merged_with_ours(source)["weak"].score == honest


def test_a_source_without_its_wrong_answers_is_not_ranked(source):
    for table in ("results", "steps", "attempts"):
        sql(source.folder, f"DELETE FROM {table} WHERE match_id IN (SELECT match_id FROM scores WHERE score < 100)")
    sql(source.folder, "INSERT INTO set_aside SELECT match_id, 0 FROM scores WHERE score < 100")
    rows = merged_with_ours(source)
    assert (rows["weak"].score, rows["weak"].rank, rows["strong"].rank) == (100, None, 1)


def test_a_source_whose_moves_do_not_follow_from_its_replies_is_refused(source):
    sql(source.folder, """UPDATE steps SET move = '{"action":"left"}'""")
    with pytest.raises(feltbench.CheckFailed, match="theirs cannot be merged"):
        merged_with_ours(source)
    assert not source.folder.with_name("merged").exists()


def test_a_source_that_was_asked_other_questions_is_refused(quizzes, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        genuine = quiz.HighCard.questions
        patch.setattr(quiz.HighCard, "questions", lambda exam, seed, number: genuine(exam, "easy", number))
        feltbench.exam("red", "bot:best", out=tmp_path / "theirs", questions=3)
    with pytest.raises(feltbench.CheckFailed, match="not one that its seed gives"):
        feltbench.merge([tmp_path / "theirs"], tmp_path / "merged")


def test_a_gate_does_not_take_the_copy_that_was_kept_for_tonights(quizzes, tmp_path):
    for name, careless in (("kept", 0.0), ("tonight", 1.0)):
        feltbench.exam("red", [Player(quiz.player(careless), "new"), "old=bot:best"], out=tmp_path / name, questions=60)
    assert not feltbench.merge([tmp_path / "tonight"], tmp_path / "kept").gate("new", "old").passed


@pytest.mark.slow
@pytest.mark.parametrize("stored", ["format-1/holdem", "format-2/blackjack", "format-2/exam"])
def test_a_run_of_an_earlier_release_is_merged_whole(stored, tmp_path):
    folder = Path(__file__).parents[1] / "data" / stored
    assert sorted(feltbench.merge([folder], tmp_path).match_ids()) == sorted(feltbench.open_run(folder).match_ids())
