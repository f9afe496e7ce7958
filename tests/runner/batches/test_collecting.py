"""Exams through the providers' batch APIs, by their real SDKs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import feltbench
from feltbench.core.errors import InputError
from tests.support import cli
from tests.support.batch_exam import PROVIDERS, answer, failing, in_part, sit
from tests.support.routes import KEY
from tests.support.runs import play_of, rows_of, sql
from tests.support.server import Call, Error

OPENAI, ANTHROPIC, GOOGLE = PROVIDERS

each_provider = pytest.mark.parametrize("route", PROVIDERS)


@each_provider
def test_answers_out_of_order_and_in_part_give_a_direct_exams_results_at_half_the_price(server, tmp_path, route):
    settings = {"temperature": 0.5, "structured": True, "extra_body": {"top_k": 7}}
    direct = rows_of(sit(server.url, route, tmp_path / "direct", settings))["m"]
    server.responder = in_part()
    batched = rows_of(sit(server.url, route, tmp_path / "batched", settings, batch=True))["m"]
    assert play_of(tmp_path / "batched") == play_of(tmp_path / "direct")
    assert (batched.cost_usd, batched.score) == (pytest.approx(direct.cost_usd / 2), direct.score)
    assert server.count == direct.calls == batched.calls == len(server.billed) == server.billed.total() > 8
    assert (sum(batched.faults.values()), len(server.jobs["b0"].lines)) == (3, 8)
    assert sql(tmp_path / "batched", "SELECT * FROM batch_lines") == []
    ((as_call,), (as_line,)) = (
        sql(tmp_path / name, "SELECT DISTINCT sent FROM attempts") for name in ("direct", "batched")
    )
    assert json.loads(as_call[0]) | {"batch": True} == json.loads(as_line[0]) | {"stream": True}
    assert KEY.encode() not in (tmp_path / "batched" / "run.sqlite").read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It forks.")
@each_provider
def test_killed_at_each_step_in_turn_it_ends_as_a_direct_exam_with_each_question_billed_once(tmp_path, route):
    root = Path(__file__).parents[3]
    paths = os.pathsep.join(filter(None, [str(root / "examples" / "kuhn"), os.environ.get("PYTHONPATH")]))
    script = [sys.executable, "-m", "tests.support.batch_exam", route, str(tmp_path)]
    ended = subprocess.run(script, cwd=root, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    kills = dict(map(json.loads, ended.stdout.splitlines()))
    assert {"boundary-10", "step-10"} <= kills.keys()
    direct, ((calls, cost),) = play_of(tmp_path / "direct"), sql(tmp_path / "direct", _SPENT)
    for name, times_billed in kills.items():
        assert (times_billed, play_of(tmp_path / name)) == ({"1": calls}, direct), name
        assert sql(tmp_path / name, _SPENT) == [(calls, pytest.approx(cost / 2))]
        assert sql(tmp_path / name, "SELECT usd FROM holds UNION SELECT usd FROM batch_lines") == []


_SPENT = "SELECT count(*), total(cost_usd) FROM attempts"


@each_provider
@pytest.mark.parametrize("step", ["before create", "after create", "after poll", "before download"])
def test_a_server_error_at_any_step_bills_nothing_twice(server, tmp_path, route, step):
    failing(server, step, Error(502, "Bad gateway."))
    row = rows_of(sit(server.url, route, tmp_path, batch=True))["m"]
    assert row.calls == len(server.billed) == server.billed.total()


def test_another_batch_of_the_same_size_at_anthropic_is_not_taken_for_ours(server, tmp_path):
    theirs = Call("", {}, {"model": "m", "messages": [{"role": "user", "content": "Valid actions: no"}]}, "anthropic")
    server.add_job(None, {f"theirs-{number}": theirs for number in range(8)})
    failing(server, "before create", Error(500, "Failed."))
    row = rows_of(sit(server.url, ANTHROPIC, tmp_path, batch=True))["m"]
    assert (row.fallback_rate, row.faults, server.billed.total()) == (0, {"server": 8}, 8 + row.calls)


def test_a_job_of_googles_that_expires_whole_is_submitted_again(server, tmp_path):
    server.expire_whole = 1
    row = rows_of(sit(server.url, GOOGLE, tmp_path, batch=True, budget=1))["m"]
    assert (row.matches, row.faults, sql(tmp_path, "SELECT * FROM holds")) == (8, {"timeout": 8}, [])


@pytest.mark.parametrize("error", [Error(401, f"Bad key {KEY}."), Error(404, "No such batch."), Error(503, "Down.")])
def test_a_batch_that_cannot_be_collected_is_kept_and_is_not_asked_directly(server, tmp_path, error):
    failing(server, "before poll", error, times=100)
    with pytest.raises(feltbench.RunPaused, match="batch") as pause:
        sit(server.url, OPENAI, tmp_path, batch=True)
    assert KEY not in str(pause.value)
    with pytest.raises(InputError, match="Run with --batch"):
        sit(server.url, OPENAI, tmp_path)
    server.on_step = lambda name: None
    row = rows_of(sit(server.url, OPENAI, tmp_path, batch=True))["m"]
    assert (server.count, row.calls, row.faults) == (0, server.billed.total(), {})


@pytest.mark.slow
def test_the_budget_holds_and_what_was_submitted_is_collected_even_past_it(server, tmp_path):
    def play(budget):
        server.on_step = lambda name: None
        return sit(server.url, OPENAI, tmp_path, {"price": "0/100"}, 20, batch=True, budget=budget, max_tokens=100)

    with pytest.raises(feltbench.RunPaused, match="budget"):
        play(0.052)
    assert server.billed.total() == 10
    failing(server, "before poll", Error(401, "Bad key."), times=100)
    with pytest.raises(feltbench.RunPaused, match="cannot be collected"):
        sit(server.url, OPENAI, tmp_path, {"price": "0/100"}, 20, batch=True, budget=0.082, max_tokens=100)
    with pytest.raises(feltbench.RunPaused, match="budget"):
        play(0.01)
    assert sql(tmp_path, _SPENT) == [(16, pytest.approx(0.08))] and server.billed.total() == 16
    assert rows_of(play(1))["m"].calls == len(server.billed) == server.billed.total()


def test_a_refused_setting_is_adapted_for_the_next_batch(server, tmp_path):
    refusal = Error(400, "Unsupported parameter: 'temperature'.")
    server.responder = lambda call: refusal if "temperature" in call.body else answer(call)
    assert rows_of(sit(server.url, OPENAI, tmp_path, {"temperature": 0.5}, batch=True))["m"].faults == {}
    assert sum("temperature" in call.body for job in server.jobs.values() for call in job.lines.values()) == 8
    assert all("Temperature 0.5 was refused" in sent for (sent,) in sql(tmp_path, "SELECT sent FROM attempts"))


def test_with_no_folder_named_the_same_command_still_finds_its_batch(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = {sit(server.url, OPENAI, None, batch=True).folder.name for _ in range(2)}
    assert (folders, set(server.billed.values())) == ({"exam"}, {1})


def test_more_lines_than_a_batch_takes_go_into_several(server, tmp_path, monkeypatch):
    monkeypatch.setattr("pydantic_ai.models.openai.OpenAIResponsesModel.batch_max_requests", 3)
    sit(server.url, OPENAI, tmp_path, {"retries": 0}, batch=True)
    assert sorted(len(job.lines) for job in server.jobs.values()) == [2, 3, 3]


def test_a_player_with_no_batch_api_is_refused_before_anything_is_sent(server, tmp_path, monkeypatch):
    for name, value in {"OPENAI": server.url, "DEEPSEEK": server.url}.items():
        monkeypatch.setenv(f"{name}_BASE_URL", value)
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    for other in (f"m@{server.url}", "deepseek:deepseek-chat", "openai-chat:gpt-4o"):
        ended = cli.feltbench("exam", "red", "-p", OPENAI, "-p", other, "--batch", "-o", tmp_path / "run")
        assert ended.status == 2 and "has no batch API" in ended.err
    assert (server.count, server.jobs, (tmp_path / "run").exists()) == (0, {}, False)
    with pytest.raises(InputError, match="for an exam"):
        feltbench.run("roulette", OPENAI, out=tmp_path / "run", batch=True)
