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
        ("twin bot:best", 0, "Red exam: 30; Blue exam: 30; Overall skill: 12"),
        ("twin bot:best --game red", 0, "Red exam: 20)"),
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


def test_doubling_the_questions_adds_to_the_evidence(quizzes, tmp_path):
    assert "About" in night(tmp_path, questions=25).gate("new", "old").reasons[0]
    gate = night(tmp_path).gate("new", "old")
    assert gate.passed and gate.comparisons[0].seeds == QUESTIONS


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
