"""A bad connection is not the model's: it is retried or pauses play, and never becomes a move."""

import asyncio
import random
import time
from itertools import cycle

import pytest

import feltbench
from feltbench.runner.calls.concurrency import ConcurrencyLimit
from tests.support.runs import play_of, rows_of, sql
from tests.support.server import PASSING_FAULTS, Error, StandIn, closed_url, fault, legal_move

SMALL = {"seed": "faults", "seeds": 4, "options": {"rounds": 5}}

pytestmark = pytest.mark.usefixtures("no_backoff")


def test_with_a_fifth_of_calls_failing_in_every_way_results_equal_a_clean_run(stand_in, tmp_path):
    def play(folder):
        players = [feltbench.Player(f"{name}@{stand_in.url}", settings={"fault_retries": 20}) for name in "ab"]
        options = {"rounds": 4, "hands": 3, "max_turns": 4}
        games = ["blackjack", "roulette", "holdem", "deal"]
        return feltbench.run(games, players, out=tmp_path / folder, seed="s", seeds=3, options=options, timeout=1)

    play("clean")
    kinds, dice = cycle(PASSING_FAULTS), random.Random(1)
    stand_in.responder = lambda call: fault(next(kinds)) if dice.random() < 0.2 else legal_move(call)
    rows = play("faulty").leaderboard()
    assert {call.fault for call in stand_in.calls} == {None, *PASSING_FAULTS}
    assert play_of(tmp_path / "faulty") == play_of(tmp_path / "clean")
    assert {row.fallback_rate for row in rows} == {0}
    assert {kind for row in rows for kind in row.faults} == set(PASSING_FAULTS.values())


@pytest.mark.parametrize("name", ["rate_limit", "server", "hang", "auth", "quota", "not_found", "context_window"])
def test_a_lasting_fault_pauses_with_no_move_and_the_same_call_resumes(stand_in, tmp_path, name):
    player = feltbench.Player(f"m@{stand_in.url}", settings={"fault_retries": 1})
    stand_in.responder = lambda call: fault(name)
    with pytest.raises(feltbench.RunPaused) as pause:
        feltbench.run("roulette", player, out=tmp_path, timeout=0.2 if name == "hang" else 60, **SMALL)
    assert sum(pause.value.reasons.values()) == 4
    assert sql(tmp_path, "SELECT count(*) FROM steps") == [(0,)]
    stand_in.responder = legal_move
    row = rows_of(feltbench.run("roulette", player, out=tmp_path, **SMALL))["m"]
    assert (row.matches, row.decisions, row.fallback_rate) == (4, 20, 0)


def test_a_bad_key_and_a_dead_server_pause_only_their_players(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("ITS_KEY", "sk-very-secret-0123456789")
    with StandIn(lambda call: fault("auth")) as refusing, pytest.raises(feltbench.RunPaused) as pause:
        players = [f"good@{stand_in.url}", f"dead@{closed_url()}", f"locked@{refusing.url}", "bot:flat"]
        feltbench.run("roulette", players, out=tmp_path, key_envs={"locked": "ITS_KEY"}, concurrency=1, **SMALL)
    assert {name: row.matches for name, row in rows_of(pause.value.run).items()} == {"good": 4, "bot:flat": 4}
    assert refusing.count == 1 and refusing.calls[0].key == "sk-very-secret-0123456789"
    assert "dead: Cannot reach" in str(pause.value) and "locked: " in str(pause.value)
    assert "very-secret" not in str(pause.value)


def test_a_prompt_past_the_context_window_pauses_only_its_match(stand_in, tmp_path):
    stand_in.inject("context_window")
    with pytest.raises(feltbench.RunPaused, match="context window") as pause:
        feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, **SMALL)
    assert rows_of(pause.value.run)["m"].matches == 3


def test_retry_after_is_honoured_and_is_no_part_of_latency(stand_in, tmp_path):
    arrivals = []

    def refuse_once(call):
        arrivals.append(time.monotonic())
        return Error(429, "Slow down.", headers={"Retry-After": "1"}) if len(arrivals) == 1 else legal_move(call)

    stand_in.responder = refuse_once
    run = feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=1, options={"rounds": 1})
    waited = arrivals[1] - arrivals[0]
    assert waited >= 1
    assert rows_of(run)["m"].median_latency_ms < waited * 1000


def test_a_wait_of_hours_pauses_and_says_so(stand_in, tmp_path):
    stand_in.inject(Error(429, "Daily limit.", headers={"Retry-After": "7200"}))
    with pytest.raises(feltbench.RunPaused, match="wait of 120 minutes"):
        feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=1)


def test_each_player_has_its_own_concurrency(tmp_path):
    with StandIn(delay=0.1) as wide, StandIn(delay=0.01) as narrow:
        players = [f"wide@{wide.url}", feltbench.Player(f"narrow@{narrow.url}", settings={"concurrency": 2})]
        feltbench.run("roulette", players, out=tmp_path, seeds=12, options={"rounds": 3}, concurrency=6)
    assert (wide.peak, narrow.peak) == (6, 2)


def test_the_limit_halves_once_for_a_burst_of_429s_and_recovers():
    async def scenario():
        gate = ConcurrencyLimit(16)
        sent_at = time.monotonic() - 0.1
        for _ in range(16):
            gate.rate_limited(sent_at, None)
        assert gate.limit == 8
        entering = [asyncio.create_task(gate.enter()) for _ in range(16)]
        await asyncio.sleep(0)
        assert sum(task.done() for task in entering) == 8
        for _ in range(100):
            gate.succeeded()
        assert gate.limit == 16

    asyncio.run(scenario())


def test_a_server_that_takes_three_at_a_time_is_not_hammered(stand_in, tmp_path):
    async def three_at_a_time(call):
        if stand_in.in_flight > 3:
            return fault("rate_limit")
        await asyncio.sleep(0.02)
        return legal_move(call)

    stand_in.responder = three_at_a_time
    run = feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=16, options={"rounds": 8}, concurrency=16)
    row = rows_of(run)["m"]
    assert row.decisions == 128
    assert 0 < row.faults["rate_limit"] < row.decisions


def test_a_bug_in_one_player_loses_no_call_of_another(stand_in, tmp_path):
    async def broken(system, request):
        while not stand_in.count:
            await asyncio.sleep(0.01)
        raise ZeroDivisionError

    stand_in.delay = 0.3
    with pytest.raises(ZeroDivisionError):
        feltbench.run("roulette", [broken, f"m@{stand_in.url}"], out=tmp_path, **SMALL)
    assert sql(tmp_path, "SELECT count(*) FROM attempts") == [(stand_in.count,)]
