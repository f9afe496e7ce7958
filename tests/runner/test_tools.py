"""A model with the Python tool: its calls are run, stored, counted and shown, on every route."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import llm
import pytest

import feltbench
from feltbench.core.calls import Usage
from feltbench.match.tools import CALLS, USED_UP
from feltbench.players.sandbox import Sandbox
from tests.players.models.test_llm import plugin  # noqa: F401
from tests.support.batch_exam import PROVIDERS, sit
from tests.support.batches import BatchStandIn
from tests.support.cli import feltbench as command
from tests.support.quiz import PLACES, cards_in
from tests.support.routes import KEY, QUICK_AND_SLOW_ROUTES, player_at
from tests.support.runs import play_of, rows_of, sql
from tests.support.server import Answer

pytestmark = pytest.mark.usefixtures("quizzes")


@pytest.fixture(autouse=True)
def key(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYER_KEY", KEY)
    monkeypatch.setenv("LLM_USER_PATH", str(tmp_path))


def running(code):
    return Answer("", "Let me count.", "tool", Usage(100, 10), tool=("python", {"code": code}))


def program(request):
    return f"cards = {cards_in(request)}\nprint({PLACES}[cards.index(max(cards))])"


def calculating(call):
    """It is right only by what the tool prints."""
    if not call.body.get("tools"):
        return json.dumps({"action": "left"})
    if len(call.messages) == 2:
        return running(program(call.prompt))
    return Answer(json.dumps({"action": call.prompt}), usage=Usage(100, 10))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("route", QUICK_AND_SLOW_ROUTES)
def test_every_route_offers_the_tool_and_gives_back_its_result(route, stream, stand_in, tmp_path):
    stand_in.responder = calculating
    spec = player_at(stand_in.url, route, tools="python", stream=stream, price="1/1")
    source = f"{spec.source}@{spec.url}" if spec.url else spec.source
    player = feltbench.Player(source, "m", spec.settings.model_dump(exclude_defaults=True))
    run = feltbench.exam("red", player, out=tmp_path / "run", questions=2)
    (row,) = run.leaderboard()
    assert (row.score, row.calls, row.failures, row.cost_usd) == (100, 4, {}, pytest.approx(4 * 110e-6))
    assert run.verify().matches == 2
    sent_back = json.dumps(stand_in.calls[-1].body)
    assert "c2ln" in sent_back or stand_in.calls[-1].dialect not in ("anthropic", "google")
    assert "Let me count." in sent_back or route != "url"
    assert "127.0.0.1" not in str(play_of(run.folder))


def test_an_llm_plugin_gets_the_tool(plugin, tmp_path):  # noqa: F811
    def answer(prompt, stream, response):
        if (last := prompt.messages[-1]).role == "tool":
            assert prompt.messages[-2].parts[-1].tool_call_id == last.parts[0].tool_call_id
            yield json.dumps({"action": last.parts[0].output})
        else:
            response.add_tool_call(llm.ToolCall(prompt.tools[0].name, {"code": program(prompt.prompt)}))

    plugin.answer = answer
    with pytest.raises(feltbench.InputError, match="takes no tools"):
        feltbench.exam("red", "plug", out=tmp_path, questions=2, tools="python")
    plugin.supports_tools = True
    assert feltbench.exam("red", "plug", out=tmp_path, questions=2, tools="python").leaderboard()[0].score == 100


@pytest.mark.slow
@pytest.mark.parametrize("route", PROVIDERS)
def test_a_batch_takes_a_round_for_each_turn(route, tmp_path, monkeypatch):
    monkeypatch.setattr("feltbench.runner.batches.queue.GATHER_SECONDS", 0.02)
    monkeypatch.setattr("feltbench.runner.batches.queue.FIRST_POLL_SECONDS", 0.002)
    with BatchStandIn(calculating) as server:
        run = sit(server.url, route, tmp_path, questions=3, batch=True, tools="python")
    assert (run.leaderboard()[0].score, run.leaderboard()[0].calls) == (100, 6)


def test_with_and_without_share_a_board_and_the_code_is_shown(stand_in, tmp_path):
    stand_in.responder = calculating
    flags = ("--tools", "none", "--tools", "python", "--questions", 12)
    assert command("exam", "red", "-p", f"m@{stand_in.url}", *flags, "-o", tmp_path).status == 0
    run = feltbench.open_run(tmp_path)
    (compared,) = run.compare("m [tools=python]", "m")
    assert compared.paired and compared.difference > 0
    told = "\n".join(map(run.transcript, run.match_ids()))
    assert told.count("cards.index(max(cards))") == told.count("It printed") == 12
    run.export("decisions", tmp_path / "rows.jsonl")
    ran = [json.loads(line)["tool_calls"] for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    assert sum(json.loads(each)[0]["result"] in PLACES for each in ran if each) == 12
    assert play_of(feltbench.merge([tmp_path], tmp_path / "merged").folder) == play_of(tmp_path)


def test_a_model_that_never_stops_calling_gets_an_error_and_then_falls_back(stand_in, tmp_path):
    stand_in.responder = lambda call: running("print(1)")
    run = feltbench.exam("red", f"m@{stand_in.url}", out=tmp_path, questions=1, tools="python", retries=1)
    (step,) = run.match(run.match_ids()[0]).steps
    assert [result.text for attempt in step.attempts for result in attempt.tool_results] == ["1"] * CALLS + [USED_UP]
    assert step.fallback and stand_in.count == CALLS + 3 and run.verify().matches == 1


def test_a_budget_stops_between_turns_and_nothing_is_run_twice(stand_in, tmp_path, monkeypatch):
    def play(budget):
        arguments = {"tools": "python", "max_tokens": 10, "prices": {"m": (0, 100_000)}, "budget": budget}
        return feltbench.exam("red", f"m@{stand_in.url}", out=tmp_path, questions=1, **arguments)

    stand_in.responder = calculating
    with pytest.raises(feltbench.RunPaused):
        play(1.5)
    assert (stand_in.count, len(sql(tmp_path, "SELECT * FROM tool_results"))) == (1, 1)
    monkeypatch.setattr(Sandbox, "run", None)
    assert rows_of(play(2.5))["m"].score == 100 and stand_in.count == 2


def twice_then_pass(call):
    return (
        running(f"import random\nprint(random.random(), {len(call.messages)})")
        if len(call.messages) < 6
        else '{"action": "pass"}'
    )


def test_an_opponent_in_training_may_use_the_tool(stand_in, kuhn):
    stand_in.responder = lambda call: running("print(1)") if len(call.messages) == 2 else '{"action": "check"}'
    opponent = feltbench.Player(f"m@{stand_in.url}", settings={"tools": "python"})
    environment = feltbench.Environment("kuhn", opponent=opponent, seat=1)
    assert environment.reset("s").observation["actions"] == ["check"] and stand_in.calls[-1].prompt == "1"


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills forks")
def test_a_kill_at_each_step_ends_in_the_unbroken_result_and_repeats_no_stored_call(stand_in, tmp_path):
    stand_in.responder = twice_then_pass
    script = [sys.executable, "-m", "tests.support.crashing", stand_in.root, tmp_path / "runs", "python"]
    subprocess.run(script, cwd=Path(__file__).parents[2], check=True, timeout=170)
    *killed, unbroken = sorted((tmp_path / "runs").iterdir(), key=lambda folder: int(folder.name))
    calls = Counter(call.path.split("/")[1] for call in stand_in.calls)
    assert len(killed) >= 10 and len(sql(unbroken, "SELECT * FROM tool_results")) == 2
    assert all(play_of(folder) == play_of(unbroken) for folder in killed)
    # Only a kill just before a reply is committed costs a call, and there are three replies.
    assert Counter(calls[folder.name] for folder in killed) == {3: len(killed) - 3, 4: 3}
