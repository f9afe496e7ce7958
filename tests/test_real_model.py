"""Short matches against a real model. Name one as FELTBENCH_TEST_MODEL=smol@http://127.0.0.1:8080/v1."""

import os

import pytest

import feltbench
from tests.support import cli

SERVER = os.environ.get("FELTBENCH_TEST_MODEL", "")
NAME, _, URL = SERVER.partition("@")

pytestmark = pytest.mark.skipif(not SERVER, reason="FELTBENCH_TEST_MODEL names no server")


def play(folder, game, player, *flags):
    settings = ("--seed", "example", "--seeds", 1, "--structured", "--concurrency", 1, "--max-tokens", 400)
    ended = cli.feltbench("run", game, "-p", f"real={player}", *settings, *flags, "-o", folder)
    assert ended.status == 0, ended.err
    run = feltbench.open_run(folder)
    assert run.verify().matches >= 1
    (row,) = [row for row in cli.feltbench("leaderboard", folder, "--json").json if row["player"] == "real"]
    attempts = [attempt for match in run.match_ids() for step in run.match(match).steps for attempt in step.attempts]
    assert row["calls"] == len(attempts) > 0 and row["cost_usd"] is None
    for attempt in attempts:
        assert "action" in attempt.reply.text or attempt.reply.truncated
        assert attempt.reply.usage.input > 100 and attempt.reply.usage.output > 3 and attempt.reply.latency_ms > 0
    return row, attempts


@pytest.mark.parametrize("route", ["url", "llm", "streamed url", "streamed provider"])
def test_blackjack(tmp_path, monkeypatch, route):
    monkeypatch.setenv("LLM_USER_PATH", str(tmp_path))
    model = f"- {{model_id: local, model_name: {NAME}, api_base: '{URL}', supports_schema: true}}"
    (tmp_path / "extra-openai-models.yaml").write_text(model, encoding="utf-8")
    monkeypatch.setenv("VLLM_BASE_URL", URL)
    player = {"llm": "local", "streamed provider": f"vllm:{NAME}"}.get(route, SERVER)
    row, attempts = play(
        tmp_path / "run", "blackjack", player, "--set", "rounds=3", *["--stream"] * (route == "streamed url")
    )
    for reply in (attempt.reply for attempt in attempts):
        assert reply.sent.get("stream", False) == route.startswith("streamed")
        assert reply.served_model == NAME and reply.response_id and reply.finish_reason in ("stop", "length")
    assert row["decisions"] >= 6 and row["fallback_rate"] <= 0.2
    assert row["low"] <= row["score"] <= -0.0033 and row["settings"]["structured"]


def test_a_short_exam_streamed(tmp_path):
    settings = {"structured": True, "stream": True, "concurrency": 1, "max_tokens": 400}
    run = feltbench.exam("blackjack", SERVER, out=tmp_path, questions=10, **settings)
    (row,) = run.leaderboard()
    assert (row.matches, run.verify().matches, row.faults) == (10, 10, {})
    assert row.fallback_rate <= 0.2 and row.served_models == {NAME: row.calls}


def test_check_finds_nothing_wrong():
    (check,) = feltbench.check_players(SERVER, games="roulette", structured=True, max_tokens=600)
    assert check.problem is None, check.findings


def test_holdem(tmp_path):
    row, _ = play(tmp_path, "holdem", SERVER, "--against", "bot:station", "--set", "hands=1")
    assert row["matches"] == 2


def test_deal_and_its_mistakes_show_in_the_breakdown(tmp_path):
    row, attempts = play(tmp_path, "deal", SERVER, "--against", "bot:greedy", "--set", "max_turns=3", "--retries", 1)
    illegal = [attempt for attempt in attempts if attempt.rejection and attempt.rejection.failure == "illegal"]
    assert row["matches"] == 2 and sum(row["illegal_moves"].values()) == len(illegal)
