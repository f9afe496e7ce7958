"""No fallback, unfinished match or lack of evidence earns a place, and the bill counts every call."""

import json
import re
from types import SimpleNamespace

import pytest

import feltbench
from feltbench import Player
from feltbench.analysis.boards.leaderboard import load_results
from feltbench.analysis.boards.ranks import rank_players
from feltbench.analysis.statistics.intervals import Estimate
from feltbench.core.calls import Usage
from feltbench.store.reader import read_run
from tests.support import quiz
from tests.support.cli import feltbench as command
from tests.support.runs import rows_of, sql
from tests.support.server import Answer, fault


def paused(play, *arguments, **options):
    with pytest.raises(feltbench.RunPaused) as pause:
        play(*arguments, seed="failing", **options)
    return pause.value.run


def results_of(run):
    with read_run(run.folder) as reader:
        return load_results(reader)


def first_of(request, *actions):
    valid = request.rpartition("Valid actions: ")[2].split("\n")[0].split(", ")
    return json.dumps({"action": next(action for action in (*actions, valid[0]) if action in valid)})


def blackjack_move(request, action):
    return '{"action": "bet", "amount": 5}' if "Valid actions: bet" in request else first_of(request, action)


def refusing_when_behind(call):
    """The model `refuser` is refused its last hand whenever it has lost so far."""
    behind = re.search(r"you\):.* -\d+ in earlier hands", call.prompt) and "Hand 3 of 3" in call.prompt
    if call.body["model"] == "refuser" and behind:
        return fault("context_window")
    return first_of(call.prompt, "check", "call")


def test_a_player_that_finishes_only_when_ahead_is_unranked(stand_in, tmp_path):
    stand_in.responder = refusing_when_behind
    players = [f"refuser@{stand_in.url}", "bot:station"]
    run = paused(feltbench.run, "holdem", players, out=tmp_path, seeds=10, options={"hands": 3}, against="bot:tight")
    refuser, station = rows_of(run)["refuser"], rows_of(run)["bot:station"]
    assert (refuser.rank, station.rank, station.unfinished) == (None, 1, 0)
    assert refuser.unfinished == len(sql(tmp_path, "SELECT id FROM matches EXCEPT SELECT match_id FROM results")) > 1
    assert "refuser is not ranked: it has finished" in command("leaderboard", tmp_path).out
    (comparison,) = run.compare("refuser", "bot:station")
    assert not comparison.settled and "so far" in comparison.verdict
    assert not run.gate("refuser", "bot:station").passed and not run.gate("bot:station", "refuser").passed


@pytest.mark.slow
def test_at_a_shared_table_only_the_player_who_is_awaited_is_blamed(stand_in, tmp_path):
    stand_in.responder = refusing_when_behind
    players = [f"{name}@{stand_in.url}" for name in ("honest", "refuser")]
    rows = rows_of(
        paused(feltbench.run, "holdem", [*players, "bot:tight"], out=tmp_path, options={"hands": 3}, concurrency=1)
    )
    assert (rows["honest"].unfinished, rows["bot:tight"].unfinished) == (0, 0)
    assert rows["refuser"].unfinished > 2
    assert [name for name, row in rows.items() if row.rank is None] == ["refuser"]


def test_a_player_that_ran_out_of_credit_is_listed_last_and_unranked(stand_in, tmp_path):
    def hit_while_there_is_credit(call):
        spent = sum("Round 1 of" in each.prompt and "Valid actions: bet" in each.prompt for each in stand_in.calls)
        return fault("quota") if spent > 1 else blackjack_move(call.prompt, "hit")

    stand_in.responder = hit_while_there_is_credit
    players = [f"hitter@{stand_in.url}", "bot:basic", "bot:dealer"]
    run = paused(feltbench.run, "blackjack", players, out=tmp_path, seeds=30, options={"rounds": 5}, concurrency=1)
    *ranked, hitter = run.leaderboard()
    assert [row.player for row in ranked if row.rank] == ["bot:basic", "bot:dealer"]
    assert (hitter.rank, hitter.matches, hitter.unfinished + hitter.not_started) == (None, 1, 29)
    assert "1 of its 30 matches" in hitter.why_unranked


def test_a_player_with_little_play_is_unranked_beside_those_with_much(tmp_path):
    for players, seeds in ((["bot:basic", "bot:dealer"], 12), ("bot:random", 2)):
        run = feltbench.run("blackjack", players, out=tmp_path, seeds=seeds, options={"rounds": 3})
    assert rows_of(run)["bot:random"].why_unranked == "it has only 2 seeds, where others have 12"
    assert not run.gate("bot:random", "bot:dealer", margin=10).passed


def test_a_wide_interval_never_ranks_above_a_higher_score():
    scores = {"best": (10, 0.01), "sure": (5, 0.01), "vague": (0, 100)}

    def difference(a, b):
        return Estimate(scores[a][0] - scores[b][0], scores[a][1] + scores[b][1], 30)

    board = SimpleNamespace(watched=False, difference=difference, score=lambda name: Estimate(*scores[name], 30))
    ranks = rank_players(board, ["vague", "sure", "best"]).places
    places = [(name, rank[:3]) for name, rank in ranks.items()]
    assert places == [("best", (1, 2, 1)), ("sure", (2, 3, 2)), ("vague", (1, 3, 2))]


def test_easy_decisions_do_not_dilute_the_fallback_rate(tmp_path):
    def stuck_on_stiff_hands(system, request):
        is_stiff = re.search(r"Dealer shows: [2-6]", request) and re.search(r"hard 1[2-6]", request)
        return "hmm" if is_stiff else blackjack_move(request, "stand")

    player = Player(stuck_on_stiff_hands, "stuck", {"retries": 0})
    (row,) = feltbench.run("blackjack", player, out=tmp_path, seeds=6, seed="failing").leaderboard()
    assert row.fallback_rates["bet"] == 0 < row.fallback_rate < 0.1 < row.fallback_rates["action"]
    assert row.rank is None and "“action” moves were fallbacks" in row.why_unranked


def test_a_player_with_no_finished_match_is_named_and_its_calls_are_counted(stand_in, tmp_path):
    stand_in.inject(*[Answer('{"action": "pass"}', usage=Usage(1000, 0))] * 3, "quota")
    players = [f"m@{stand_in.url}", "bot:random"]
    run = paused(feltbench.run, "roulette", players, out=tmp_path, seeds=4, concurrency=1, prices={"m": (100, 0)})
    totals = results_of(run).totals
    assert (totals.matches, totals.unfinished + totals.not_started, totals.cost_usd) == (4, 4, pytest.approx(0.3))
    assert totals.not_started == 3
    printed = command("leaderboard", tmp_path).out
    assert "m is not ranked: it has finished none of its 4 matches" in printed and "3 calls, cost $0.30" in printed


def test_the_cost_of_a_match_leaves_out_those_that_are_unfinished(stand_in, tmp_path):
    def five_calls_to_a_match(call):
        stalls = "Round 5 of 5" in call.prompt.replace("Spin", "Round") and len(stand_in.calls) > 10
        return fault("context_window") if stalls else Answer('{"action": "pass"}', usage=Usage(1000, 0))

    stand_in.responder = five_calls_to_a_match
    settings = {"seeds": 4, "options": {"rounds": 5}, "concurrency": 1, "prices": {"m": (10, 0)}}
    (row,) = paused(feltbench.run, "roulette", f"m@{stand_in.url}", out=tmp_path, **settings).leaderboard()
    assert (row.matches, row.cost_usd, row.cost_per_match_usd) == (2, pytest.approx(0.18), pytest.approx(0.05))


def test_an_exam_with_questions_unanswered_is_unranked_there_and_overall(quizzes, stand_in, tmp_path):
    def only_the_easy_ones(call):
        cards = quiz.cards_in(call.prompt)
        return json.dumps(quiz.player()("", call.prompt)) if max(cards) > 9 else fault("context_window")

    stand_in.responder = only_the_easy_ones
    run = paused(feltbench.exam, quizzes, [f"m@{stand_in.url}", "bot:random"], out=tmp_path, questions=20)
    rows = [row for row in run.leaderboard() if row.player == "m"]
    assert [(row.game, row.score, row.rank) for row in rows] == [(game, 100, None) for game in (*quizzes, "overall")]
    assert all("of its 20 questions so far" in row.why_unranked for row in rows)
    assert rows[2].matches + rows[2].unfinished + rows[2].not_started == 40


def test_refusals_and_a_change_of_served_model_are_told(stand_in, tmp_path):
    run = feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=1, options={"rounds": 3})
    sql(tmp_path, "UPDATE attempts SET served_model = CASE WHEN step = 0 THEN 'cheap' ELSE 'm-2026' END")
    sql(tmp_path, "DELETE FROM rejections")
    sql(tmp_path, "INSERT INTO rejections VALUES (?, 0, 0, 'refused', 'refused', '')", run.match_ids()[0])
    (row,) = run.leaderboard()
    assert (row.refusals, set(row.served_models)) == (1, {"cheap", "m-2026"})
    notes = " ".join(results_of(run).game_boards[0].notes)
    assert "m refused 1 of its" in notes and "m was served by more than one model" in notes


def test_players_of_one_name_have_the_same_labels_on_every_board(stand_in, tmp_path):
    for game, effort in (("roulette", "low"), ("blackjack", "high")):
        settings = {"seeds": 1, "options": {"rounds": 1}, "reasoning_effort": effort}
        run = feltbench.run(game, f"m@{stand_in.url}", out=tmp_path, **settings)
    assert list(rows_of(run)) == ["m [reasoning_effort=high]", "m [reasoning_effort=low]"]
    assert all("m [reasoning_effort=" in run.transcript(match) for match in run.match_ids())
