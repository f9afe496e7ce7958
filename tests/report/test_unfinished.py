"""The report of a run that stopped early."""

import pytest

import feltbench
from feltbench.analysis.formatting import dollars
from tests.support.pages import words
from tests.support.runs import sql


def stopped(folder, games, players, **arguments):
    prices = {player.partition("=")[0]: "100/100" for player in players if "@" in player}
    with pytest.raises(feltbench.RunPaused):
        feltbench.run(games, players, out=folder, seed="stop", prices=prices, max_tokens=100, **arguments)
    return feltbench.open_run(folder).report(folder / "report")


def test_calls_are_counted_though_no_match_finished(tmp_path, stand_in):
    index = stopped(tmp_path, "deal", [f"{name}=model@{stand_in.url}" for name in "ab"], seeds=2, budget=1.5)
    ((calls, cost),) = sql(tmp_path, "SELECT count(*), total(cost_usd) FROM attempts")
    assert cost > 0.5
    overview = words(index)
    assert f"Matches 0 of 4 Calls {calls} Cost {dollars(cost)}" in overview
    assert "This run is unfinished" in overview
    assert all(f"{name} is not ranked: it has finished none of its 4 matches so far." in overview for name in "ab")
    (board,) = index.parent.glob("site/deal-??????.html")
    for (spent,) in sql(tmp_path, "SELECT total(cost_usd) FROM attempts GROUP BY player"):
        assert dollars(spent) in words(board)


@pytest.mark.slow
def test_the_cost_of_a_match_is_of_those_that_finished(tmp_path, stand_in):
    players = [f"a=model@{stand_in.url}", "bot:basic"]
    index = stopped(tmp_path, "blackjack", players, seeds=10, options={"rounds": 2}, budget=1.4, concurrency=1)
    finished = "match_id IN (SELECT match_id FROM results)"
    ((matches, cost),) = sql(
        tmp_path, f"SELECT count(DISTINCT match_id), total(cost_usd) FROM attempts WHERE {finished}"
    )
    ((started,),) = sql(tmp_path, "SELECT count(*) FROM matches")
    assert 0 < matches < 10
    assert cost < sql(tmp_path, "SELECT total(cost_usd) FROM attempts")[0][0]
    (board,) = index.parent.glob("site/blackjack-??????.html")
    assert dollars(cost / matches) in words(board)
    assert f"{matches} of 10" in words(board)
    assert f"a ({matches} of 10)" in words(index)
    assert (f"{20 - started} not started" in words(index)) == (started < 20)


@pytest.mark.slow
def test_matches_and_games_that_never_started_are_counted(tmp_path):
    run = feltbench.run(["blackjack", "roulette"], "bot:random", out=tmp_path, seeds=3, options={"rounds": 1})
    assert "unfinished" not in words(run.report(tmp_path / "report")).lower().replace(tmp_path.name, "")
    sql(tmp_path, "UPDATE plans SET matches = 5 WHERE game = 'blackjack'")
    sql(tmp_path, "UPDATE plans SET setup = 'other', title = 'Deal' WHERE game = 'roulette'")
    overview = words(run.report(tmp_path / "report"))
    assert "Matches 6 of 11" in overview
    assert "Of 5 matches: 2 not started. Not finished: bot:random (3 of 5)." in overview
    assert "Deal 3 planned, and none started." in overview
