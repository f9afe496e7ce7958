"""The advanced exam has boards of its own, and the basic exam points to it."""

from statistics import fmean

import pytest

import feltbench
from feltbench import Player
from feltbench.analysis.boards.leaderboard import load_results
from feltbench.core.exam.paper import shipped
from feltbench.core.registry import load_exam
from feltbench.store.reader import read_run
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.runs import sql


@pytest.fixture(scope="module")
def sat(quizzes, tmp_path_factory):
    folder, players = tmp_path_factory.mktemp("advanced"), ["bot:best", "twin=bot:best", "bot:random"]
    feltbench.exam(quizzes, players, out=folder, questions=5)
    return feltbench.exam(quizzes, players, out=folder, questions=20, advanced=True)


def test_mastery_has_its_own_boards_an_overall_row_and_a_loss(sat):
    rows = [row for row in command("leaderboard", sat.folder, "--json").json if row["player"] == "bot:random"]
    mastery = {row["game"]: row for row in rows if row["metric"] == "mastery"}
    assert len(rows) == 6 and mastery.keys() == {"red", "blue", "overall"}
    assert mastery["overall"]["score"] == pytest.approx(fmean(mastery[game]["score"] for game in ("red", "blue")))
    exam = load_exam("red", advanced=True)
    own = [
        match
        for match in map(sat.match, sat.match_ids())
        if (match.spec.game, match.spec.players[0].name) == ("red", "bot:random") and match.spec.options["advanced"]
    ]
    losses = [exam.appraise(match.spec.question, match.steps[0].move).loss for match in own]
    assert mastery["red"]["loss"] == pytest.approx(fmean(losses)) and mastery["overall"]["loss"] is None
    assert "Overall mastery" in command("leaderboard", sat.folder).out


def test_mastery_is_compared_and_gated(sat):
    found = [each for each in sat.compare("bot:best", "bot:random") if each.metric == "mastery"]
    assert [each.better for each in found] == ["bot:best"] * 3
    assert any("Overall mastery: bot:random is worse" in why for why in sat.gate("bot:random", "bot:best").reasons)
    assert not any("advanced" in why or "mastery" in why for why in sat.gate("twin", "bot:best").reasons)


def test_a_dry_run_says_what_gap_in_mastery_it_resolves(quizzes):
    few, many = (feltbench.estimate("red", "bot:best", exam=True, advanced=True, questions=n)[0] for n in (20, 80))
    assert few.resolvable_gap == pytest.approx(2 * many.resolvable_gap, rel=0.15)
    assert "gap in mastery" in command("exam", "red", "--advanced", "-p", "bot:best", "--dry-run").out


def test_only_a_basic_board_with_a_player_near_the_ceiling_gives_the_command(sat, tmp_path):
    def pointing(run):
        with read_run(run.folder) as reader:
            return {
                board.title: note for board in load_results(reader).boards for note in board.notes if "ceiling" in note
            }

    notes = pointing(sat)
    assert notes.keys() == {"Red exam", "Blue exam", "Overall skill"}
    assert "feltbench exam --advanced red" in notes["Red exam"]
    assert not pointing(feltbench.exam("red", "bot:random", out=tmp_path, questions=20))


def test_a_partly_known_cost_reads_the_same_in_every_table(quizzes, stand_in, tmp_path):
    stand_in.responder = quiz.responder()
    run = feltbench.exam("red", f"m@{stand_in.url}", out=tmp_path, questions=4, prices={"m": (100, 100)})
    sql(tmp_path, "UPDATE attempts SET cost_usd = NULL WHERE rowid = 1")
    (row,) = run.leaderboard()
    for shown in (command("leaderboard", tmp_path).out, run.leaderboard_text("markdown").replace("\\", "")):
        assert row.cost_usd is None and row.cost.startswith("over $") and row.cost in shown and "unknown" not in shown


@pytest.mark.slow
def test_what_a_board_calls_sure_is_what_its_ranks_do(quizzes, tmp_path):
    players = [
        Player(quiz.player(careless, name), name, {"wording": wording})
        for name, careless in (("a", 0.0), ("b", 0.4), ("c", 0.7), ("d", 1.0))
        for wording in ("standard", "terse")
    ]
    with read_run(feltbench.exam("red", players, out=tmp_path, questions=30).folder) as reader:
        (board,) = load_results(reader).boards
    assert any(board.sure_sign(key, other) for key in board.rows for other in board.rows if other != key)
    for key, row in board.rows.items():
        assert row.rank_best == 1 + sum(board.sure_sign(other, key) > 0 for other in board.rows if other != key)


def test_a_roulette_mistake_is_named_by_its_odds_or_its_stake():
    exam = load_exam("roulette")
    question = next(each for (each,) in shipped(exam) if each.best.move.get("bets", [{}])[0].get("type") == "red")
    stake = question.best.move["bets"][0]["amount"]

    def named(kind, amount):
        return exam.contrast(question, {"action": "bet", "bets": [{"type": kind, "amount": amount}]})

    assert named("black", stake - 1) == ("a smaller stake", "a larger stake")
    assert named("straight", stake) == ("longer odds", "shorter odds")
    assert exam.contrast(question, {"action": "pass"}) == ("pass", "bet")
