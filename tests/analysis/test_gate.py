"""A gate passes only on fresh evidence that the new player is within the margin."""

import pytest

import feltbench
from feltbench import Player
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.runs import sql

QUESTIONS = 60


@pytest.fixture(scope="module")
def sat(quizzes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    junk = Player(lambda system, request: "hmm", "junk", {"retries": 0})
    feltbench.exam(quizzes, ["bot:best", "twin=bot:best", "bot:leftmost", junk], out=folder, questions=QUESTIONS)
    feltbench.exam(quizzes, "brief=bot:best", out=folder, questions=5)
    return feltbench.exam("red", "partial=bot:best", out=folder, questions=QUESTIONS)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("bot:best bot:leftmost", 0, "Passed"),
        ("twin bot:best", 0, "Overall skill: on 120 questions, twin may be worse than bot:best by up to"),
        ("twin bot:best --game red", 0, "the margin is 20."),
        ("twin bot:best --margin 1", 1, "too little evidence"),
        ("bot:leftmost bot:best", 1, "Overall skill: bot:leftmost is worse than bot:best by"),
        ("bot:leftmost bot:best --margin 200", 0, "Passed"),
        ("bot:leftmost bot:best --game overall --json", 1, "is worse"),
        ("junk bot:leftmost --margin 200", 1, "junk cannot be judged, since over 10% of its moves were fallbacks"),
        ("bot:leftmost junk --margin 200", 1, "junk cannot be judged"),
        ("twin brief", 1, "On 5 questions, twin may be worse"),
        ("bot:leftmost brief", 1, "bot:leftmost"),
        ("brief bot:leftmost --margin 200", 1, "it has only 5 questions"),
        ("partial bot:best", 1, "Blue exam: partial has no results here"),
        ("bot:best partial", 1, "Blue exam: partial has no results here"),
        ("partial bot:best --game overall", 1, "has no results here"),
        ("partial bot:best --game red", 0, "Passed"),
        ("bot:best junk --game rde", 2, "Did you mean 'red'?"),
        ("bot:best bot:best", 2, "two different players"),
        ("bot:best junk --margin -1", 2, "cannot be -1"),
    ],
)
def test_the_gate(sat, arguments, status, words):
    ended = command("compare", sat.folder, *arguments.split(), "--fail-if-worse")
    assert ended.status == status and words in ended.err


def test_a_gate_tells_a_worse_player_from_a_lack_of_evidence(sat):
    assert sat.gate("bot:leftmost", "bot:best").worse and not sat.gate("twin", "brief").worse


def test_the_default_margins_follow_the_number_of_games(sat):
    assert [found.margin for found in sat.gate("twin", "bot:best").comparisons] == [23, 23, 16]


def test_a_sure_fall_fails_though_it_is_within_the_default_margin(quizzes, tmp_path):
    run = night(tmp_path, careless=0.08, questions=200)
    assert run.gate("new", "old").worse and run.gate("new", "old", margin=20).passed


def night(folder, careless=0.0, questions=QUESTIONS, **arguments):
    players = [Player(quiz.player(careless), "new", arguments.pop("settings", {})), "old=bot:best"]
    return feltbench.exam("red", players, out=folder, questions=questions, **arguments)


def test_fresh_evidence_may_be_judged_twice(quizzes, tmp_path):
    run = night(tmp_path)
    assert run.gate("new", "old").passed and run.gate("new", "old").passed


@pytest.mark.parametrize(
    "change", [{}, {"questions": QUESTIONS + 3}, {"questions": 50}, {"settings": {"retries": 0}}], ids=str
)
def test_last_nights_answers_do_not_pass_tonights_model(quizzes, tmp_path, change):
    night(tmp_path)
    run = night(tmp_path, careless=1.0, **change)
    assert not run.gate("new", "old").passed
    assert change.get("questions", 0) > QUESTIONS or "not fresh" in run.gate("new", "old").reasons[0]
    assert run.gate("new", "old", margin=30, reuse_answers=True).passed


def test_old_answers_do_not_pass_though_no_command_has_run_since(quizzes, tmp_path):
    run = night(tmp_path)
    sql(tmp_path, "UPDATE attempts SET stored_at = datetime(stored_at, '-20 hours')")
    assert "not fresh" in run.gate("new", "old").reasons[0]


@pytest.mark.parametrize("more", [{"questions": 2 * QUESTIONS}, {"samples": 2}], ids=str)
def test_last_nights_answers_do_not_dilute_tonights(quizzes, tmp_path, more):
    night(tmp_path)
    run = night(tmp_path, careless=1.0, **more)
    tonight, both = (run.gate("new", "old", margin=70, reuse_answers=reuse) for reuse in (False, True))
    assert both.passed and not tonight.passed
    assert tonight.comparisons[0].difference == pytest.approx(2 * both.comparisons[0].difference, rel=0.1)


def test_a_gate_that_lacks_evidence_says_that_answers_were_left_out(quizzes, tmp_path):
    assert "About" in night(tmp_path, questions=30).gate("new", "old").reasons[0]
    run = night(tmp_path)
    assert "--reuse-answers" in run.gate("new", "old").reasons[-1]
    assert run.gate("new", "old", reuse_answers=True).passed


def test_sitting_the_other_games_keeps_the_first_fresh(quizzes, tmp_path):
    night(tmp_path)
    run = feltbench.exam(quizzes, [Player(quiz.player(), "new"), "old=bot:best"], out=tmp_path, questions=QUESTIONS)
    assert run.gate("new", "old").passed


def test_another_players_pause_does_not_keep_answers_fresh(quizzes, stand_in, tmp_path):
    stand_in.inject(*["auth"] * 10)
    with pytest.raises(feltbench.RunPaused) as pause:
        players = [Player(quiz.player(), "new"), "old=bot:best", f"refused@{stand_in.url}"]
        feltbench.exam("red", players, out=tmp_path, questions=QUESTIONS)
    assert pause.value.run.gate("new", "old").passed
    assert "not fresh" in night(tmp_path, careless=1.0).gate("new", "old").reasons[0]


def test_the_old_players_answers_may_be_of_any_age(quizzes, tmp_path):
    feltbench.exam("red", Player(quiz.player(), "old"), out=tmp_path, questions=QUESTIONS)
    sql(tmp_path, "UPDATE attempts SET stored_at = '2020-01-01 00:00:00'")
    run = feltbench.exam("red", [Player(quiz.player(), name) for name in ("new", "old")], out=tmp_path, questions=60)
    assert run.gate("new", "old").passed


def test_a_resumed_sitting_is_fresh(quizzes, stand_in, tmp_path):
    stand_in.responder = quiz.responder()
    arguments = {"out": tmp_path, "questions": QUESTIONS, "prices": {"new": (10, 10)}, "max_tokens": 50}
    players = [f"new@{stand_in.url}", "old=bot:best"]
    with pytest.raises(feltbench.RunPaused) as pause:
        feltbench.exam("red", players, budget=0.05, **arguments)
    assert "so far" in pause.value.run.gate("new", "old").reasons[0]
    assert feltbench.exam("red", players, **arguments).gate("new", "old").comparisons[0].seeds == QUESTIONS


def test_matches_are_gated_in_the_same_way(tmp_path):
    def play():
        standing = Player(lambda system, request: blackjack_move(request), "new")
        return feltbench.run("blackjack", [standing, "old=bot:random"], out=tmp_path, seeds=8, options={"rounds": 10})

    def blackjack_move(request):
        actions = request.rpartition("Valid actions: ")[2].split("\n")[0].split(", ")
        return (
            {"action": "bet", "amount": 5}
            if "bet" in actions
            else {"action": "stand" if "stand" in actions else actions[-1]}
        )

    assert play().gate("new", "old", margin=0.5).passed
    assert "not fresh" in play().gate("new", "old", margin=0.5).reasons[0]
