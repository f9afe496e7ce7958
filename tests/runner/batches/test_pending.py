"""A batch is billed whether or not it is collected, so it is collected or named, and is never bought twice."""

import json
import shutil
from pathlib import Path

import pytest

import feltbench
from feltbench.core.calls import Usage
from tests.support import cli
from tests.support.batch_exam import PROVIDERS, failing, sit
from tests.support.routes import KEY
from tests.support.runs import rows_of, sql
from tests.support.server import Answer, Call, Error, legal_move

OPENAI, ANTHROPIC, GOOGLE = PROVIDERS
PAGE = 4096


def leave_pending(server, folder, route=OPENAI, **arguments):
    failing(server, "before poll", Error(401, "Bad key."), times=100)
    with pytest.raises(feltbench.RunPaused, match="cannot be collected"):
        sit(server.url, route, folder, batch=True, **arguments)
    server.on_step = lambda name: None
    return folder


def collects_without_buying_again(server, folder, route=OPENAI):
    row = rows_of(sit(server.url, route, folder, batch=True))["m"]
    return row.matches == 8 and row.calls == len(server.billed) == server.billed.total()


def test_a_merged_run_collects_the_pending_batch_of_its_source(server, tmp_path):
    feltbench.exam("red", "bot:random", out=tmp_path / "bots", seed="batches", questions=8)
    feltbench.merge([tmp_path / "bots", leave_pending(server, tmp_path / "pending")], tmp_path / "both")
    assert collects_without_buying_again(server, tmp_path / "both")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.slow
def test_merging_an_older_copy_brings_back_no_line_that_was_collected(server, tmp_path, order):
    copy = shutil.copytree(leave_pending(server, tmp_path / "run"), tmp_path / "copy")
    sit(server.url, OPENAI, tmp_path / "run", batch=True)
    feltbench.merge([copy, tmp_path / "run"][::order], tmp_path / "both")
    assert sql(tmp_path / "both", "SELECT usd FROM batch_lines UNION SELECT usd FROM holds") == []
    assert collects_without_buying_again(server, tmp_path / "both")


def test_when_two_runs_bought_the_same_questions_both_batches_count_as_spent(server, tmp_path):
    feltbench.merge([leave_pending(server, tmp_path / name) for name in "ab"], tmp_path / "both")
    counts = [sql(tmp_path / "both", f"SELECT count(*), total(usd) FROM {name}") for name in ("batch_lines", "holds")]
    assert counts[0] == counts[1] and counts[0][0][0] == 8


@pytest.mark.parametrize("table", [None, "batches", "batch_lines", "matches"])
def test_a_repaired_run_collects_its_pending_batch(server, tmp_path, table):
    folder = leave_pending(server, tmp_path / "run")
    page = sql(folder, "SELECT rootpage FROM sqlite_master WHERE name = ?", table)[0][0] if table else 1
    with (folder / "run.sqlite").open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))
    assert feltbench.repair(folder)
    assert collects_without_buying_again(server, folder)


def test_another_reply_limit_does_not_buy_the_pending_questions_again(server, tmp_path):
    leave_pending(server, tmp_path, max_tokens=500)
    with pytest.raises(feltbench.InputError, match=r"8 questions in a batch.*b0.*--max-tokens 500"):
        sit(server.url, OPENAI, tmp_path, batch=True, max_tokens=900)
    assert len(server.jobs) == len(sql(tmp_path, "SELECT * FROM plans")) == 1


def test_a_higher_limit_collects_the_pending_batch_and_asks_only_what_the_default_cut_off(server, tmp_path):
    cut = [Answer("Let me think", ending="length", usage=Usage(100, 64_000))]
    server.responder = lambda call: cut.pop() if cut else legal_move(call)
    leave_pending(server, tmp_path, "openai:gpt-5.4", retries=0)
    row = rows_of(sit(server.url, "openai:gpt-5.4", tmp_path, batch=True, retries=0, max_tokens=100_000))["m"]
    assert (row.matches, row.fallback_rate, [len(job.lines) for job in server.jobs.values()]) == (8, 0, [8, 1])


def test_a_command_for_other_players_names_the_pending_batch(server, tmp_path, caplog):
    feltbench.exam("red", "bot:random", out=leave_pending(server, tmp_path), seed="batches", questions=8)
    assert "m has 8 questions in a batch that is paid for and not yet collected (b0" in caplog.text


def test_a_board_says_what_is_pending_and_does_not_call_it_free(server, tmp_path):
    feltbench.exam("red", "bot:random", out=leave_pending(server, tmp_path), seed="batches", questions=8)
    board = " ".join(cli.feltbench("leaderboard", tmp_path).out.split())
    assert "m has 8 questions in a batch that is not yet collected" in board and "started" not in board


def test_questions_whose_results_anthropic_has_archived_are_asked_again(server, tmp_path):
    leave_pending(server, tmp_path, ANTHROPIC, budget=50)
    server.archived.add("b0")
    row = rows_of(sit(server.url, ANTHROPIC, tmp_path, batch=True, budget=50))["m"]
    assert (row.matches, row.faults) == (8, {"broken_reply": 8})
    assert len(sql(tmp_path, "SELECT * FROM holds")) == 8


def test_a_batch_that_format_2_left_pending_is_collected(server, tmp_path, kuhn):
    stored = Path(__file__).parents[2] / "data" / "unfinished-format-2" / "batch"
    lines = map(json.loads, (stored / "submitted.jsonl").read_text(encoding="utf-8").splitlines())
    server.add_job(None, {line["custom_id"]: Call(line["url"], {}, line["body"], "responses") for line in lines})
    player = feltbench.Player("m=openai:gpt-4o", settings={"base_url": server.url, "key_env": "PLAYER_KEY"})
    run = feltbench.exam("kuhn", player, out=shutil.copytree(stored, tmp_path / "run"), questions=6, batch=True)
    row = rows_of(run)["m"]
    assert row.matches == 6 and row.calls == len(server.billed) == server.billed.total()
    first = [match.steps[0].attempts[0] for match in map(run.match, run.match_ids())]
    assert all(attempt.reply.sent["max_output_tokens"] == 4096 for attempt in first) and KEY not in str(first)
