"""What a run makes of refusals, drops, silence, bills and the model that really answered."""

import logging
import random
from contextlib import suppress
from itertools import count, cycle

import pytest

import feltbench
from feltbench.core.calls import Usage
from feltbench.runner.calls import waiting
from tests.support.routes import KEY, ROUTES, player_at
from tests.support.runs import play_of, rows_of, sql
from tests.support.server import PASSING_FAULTS, Answer, Error, StandIn, fault, legal_move

SMALL = {"seed": "providers", "seeds": 4, "options": {"rounds": 5}}

pytestmark = pytest.mark.usefixtures("no_backoff")


@pytest.fixture
def seat(stand_in, monkeypatch, tmp_path):
    """Makes the player "m" on a route to the stand-in."""
    monkeypatch.setenv("PLAYER_KEY", KEY)
    monkeypatch.setenv("LLM_USER_PATH", str(tmp_path))

    def make(route, **settings):
        spec = player_at(stand_in.url, route, **settings)
        address = f"@{spec.url}" if spec.url else ""
        return feltbench.Player(f"m={spec.source}{address}", settings=spec.settings.model_dump(exclude_defaults=True))

    return make


def mostly_usable(call):
    """Some answers are the model's own failures, which must be told from the provider's."""
    bad = [Answer(""), Answer('{"action": "h', ending="length"), Answer("", ending="filter")]
    return bad[call.digest % 30] if call.digest % 30 < len(bad) else legal_move(call)


def played_through(player, folder):
    """A lasting fault pauses the run, and then the same command goes on."""
    for _ in range(50):
        with suppress(feltbench.RunPaused):
            row = rows_of(feltbench.run("blackjack", player, out=folder, seed="s", seeds=8, options={"rounds": 6}))["m"]
            return row, sorted(map(repr, play_of(folder).values()))
    pytest.fail("It never finished.")


@pytest.fixture(scope="module")
def clean_run(tmp_path_factory):
    with StandIn(mostly_usable) as server:
        return played_through(f"m@{server.url}", tmp_path_factory.mktemp("clean"))


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("route", ROUTES)
def test_any_mix_of_failures_on_a_fifth_of_the_calls_gives_the_results_of_a_clean_run(
    stand_in, seat, clean_run, tmp_path, route, stream
):
    dice = random.Random(f"{route} {stream}")
    failures = [fault(name) for name in PASSING_FAULTS if name != "hang"] + [
        Error(529, "Overloaded.", "overloaded_error", after='{"action": "hit"}'),
        Error(403, body="<html>Blocked by your organisation's web content filter</html>"),
        Error(429, "Rate limit exceeded: free-models-per-day"),
        Answer("", ending="PUP_LIMITED_DISABLED"),
    ]
    dice.shuffle(failures)
    upcoming = cycle(failures)
    fails = (is_failure for _ in count() for is_failure in dice.sample([True, False, False, False, False], 5))
    stand_in.responder = lambda call: next(upcoming) if next(fails) else mostly_usable(call)
    faulty, play = played_through(seat(route, stream=stream, fault_retries=20), tmp_path / "run")
    clean, clean_play = clean_run
    assert sum(faulty.faults.values()) >= len(failures) and len(clean.failures) >= 3
    assert play == clean_play
    assert {call.streamed for call in stand_in.calls} == {stream}
    assert (faulty.score, faulty.failures, faulty.calls) == (clean.score, clean.failures, clean.calls)


def test_refusals_are_counted_apart_and_a_player_that_keeps_refusing_pauses_early(stand_in, tmp_path):
    stand_in.inject(Answer("", refusal="I do not gamble."))
    row = rows_of(feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path / "once", **SMALL))["m"]
    assert (row.refusals, row.failures, row.faults) == (1, {"refused": 1}, {})
    assert sql(tmp_path / "once", "SELECT refusal FROM attempts WHERE refusal NOT NULL") == [("I do not gamble.",)]

    stand_in.responder, stand_in.count = lambda call: Answer("", refusal="I do not gamble."), 0
    with pytest.raises(feltbench.RunPaused, match="refused 4 requests in a row: I do not gamble"):
        feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path / "always", seeds=100)
    assert stand_in.count <= 16


@pytest.mark.parametrize(
    ("answer", "named"),
    [(Answer("", '{"action": "pass"}'), "--reasoning-parser"), (Answer("", ending="tool"), "a tool call with no text")],
)
def test_an_empty_reply_is_named_for_what_it_is(stand_in, tmp_path, caplog, answer, named):
    stand_in.responder = lambda call: answer
    feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=1, options={"rounds": 1})
    assert named in caplog.text and "max_tokens" not in caplog.text


def test_a_daily_quota_pauses_at_once(stand_in, tmp_path):
    stand_in.responder = lambda call: Error(429, "Rate limit exceeded: free-models-per-day.")
    with pytest.raises(feltbench.RunPaused, match="quota"):
        feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, concurrency=1, **SMALL)
    assert stand_in.count == 1


@pytest.mark.parametrize("route", ["url", "openrouter:z-ai/glm-4.7"])
def test_a_rate_limit_with_status_200_is_not_billed(stand_in, seat, tmp_path, route):
    stand_in.inject(*["limit_in_200"] * 5)
    feltbench.run("roulette", seat(route, price="10/50", max_tokens=4096), out=tmp_path, budget=1, **SMALL)
    assert sql(tmp_path, "SELECT kind, count(*) FROM faults") == [("rate_limit", 5)]
    assert sql(tmp_path, "SELECT * FROM holds") == []


@pytest.mark.parametrize("how", ["drop", "bad_gateway"])
def test_requests_that_a_gateway_drops_are_counted_named_and_then_streamed(stand_in, seat, tmp_path, caplog, how):
    stand_in.responder = lambda call: legal_move(call) if call.streamed else fault(how)
    feltbench.run("roulette", seat("url", price="1/1"), out=tmp_path / "on", budget=1, concurrency=1, **SMALL)
    assert [call.streamed for call in stand_in.calls] == [False] * 2 + [True] * 20
    assert sql(tmp_path / "on", "SELECT count(*) FROM holds") == [(2,)]
    assert "Requests kept being dropped" in caplog.text
    with pytest.raises(feltbench.RunPaused, match="is the most that calls can have cost which were dropped"):
        feltbench.run("roulette", seat("url", price="1/1", stream=False), out=tmp_path / "off", budget=0.03, **SMALL)
    assert "3 calls were dropped" in caplog.text


def test_a_silent_server_is_named(stand_in, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0.1)
    stand_in.inject("hang")
    with caplog.at_level(logging.INFO, "feltbench"):
        feltbench.run("roulette", f"slow@{stand_in.url}", out=tmp_path, seeds=1, options={"rounds": 1}, timeout=0.5)
    assert "Waiting for slow: no answer for" in caplog.text


@pytest.mark.parametrize("stream", [False, True])
def test_openrouters_bill_is_the_cost_and_holds_the_budget(stand_in, seat, tmp_path, stream):
    stand_in.responder = lambda call: Answer(legal_move(call), cost=0.03)
    with pytest.raises(feltbench.RunPaused, match="budget"):
        feltbench.run("roulette", seat("openrouter:z-ai/glm-4.7", stream=stream), out=tmp_path, budget=0.1, seeds=20)
    ((calls, cost, billed),) = sql(tmp_path, "SELECT count(*), total(cost_usd), total(billed_usd) FROM attempts")
    assert 0 < calls == stand_in.count and cost == billed == pytest.approx(0.03 * calls) and cost <= 0.1


def test_the_served_model_is_stored_and_priced_and_a_change_is_warned_of_even_on_resume(
    stand_in, seat, tmp_path, caplog
):
    def play(served, seeds):
        stand_in.responder = lambda call: Answer(legal_move(call), usage=Usage(1000, 100), model=served)
        size = {"seed": "s", "seeds": seeds, "options": {"rounds": 1}}
        return rows_of(feltbench.run("roulette", seat("openai:gpt-4o-mini"), out=tmp_path, **size))["m"]

    assert play("gpt-4o", 1).cost_usd == pytest.approx(0.0035)
    assert "changed" not in caplog.text
    row = play("gpt-4o-mini", 2)
    assert (row.cost_usd, row.served_models) == (pytest.approx(0.0035 + 0.00021), {"gpt-4o": 1, "gpt-4o-mini": 1})
    assert "The served model changed from gpt-4o to gpt-4o-mini" in caplog.text


def test_a_corrected_price_applies_to_earlier_calls_and_to_the_budget(stand_in, tmp_path):
    def play(price, seeds, budget=None):
        size = {"seed": "s", "seeds": seeds, "options": {"rounds": 5}, "max_tokens": 100, "budget": budget}
        return rows_of(feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, prices={"m": price}, **size))["m"]

    stand_in.responder = lambda call: Answer(legal_move(call), usage=Usage(1000, 100))
    assert play((1, 10), 2).cost_usd == pytest.approx(10 * 0.002)
    assert play((10, 100), 3).cost_usd == pytest.approx(15 * 0.02)
    with pytest.raises(feltbench.RunPaused, match=r"\$3.0000 is spent"):
        play((100, 1000), 4, budget=1)


def test_claude_gets_one_schema_for_a_game_so_that_its_cache_holds(stand_in, seat, tmp_path):
    player = seat("anthropic:claude-haiku-4-5", structured=True, retries=0)
    feltbench.run("deal", player, against="bot:random", out=tmp_path, seed="s", seeds=1, options={"max_turns": 6})
    assert len({call.prompt.rpartition("Valid actions")[2] for call in stand_in.calls}) > 1
    (schema,) = {str(call.body["output_config"]["format"]) for call in stand_in.calls}
    assert "explanation" in schema and "reasoning" not in schema
