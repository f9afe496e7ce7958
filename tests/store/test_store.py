import sqlite3
from dataclasses import replace

import pytest

import feltbench
from feltbench.core.calls import Attempt, Message, Rejection, Reply, ToolCall, ToolResult, Usage
from feltbench.match.facts import facts_of
from feltbench.match.selfplay import play_bots
from feltbench.store import writer
from feltbench.store.reader import read_run
from tests.support import cli
from tests.support.runs import play_of, sql


def test_tool_calls_and_results_come_back_as_parts(tmp_path):
    game = feltbench.load_game("roulette", {"rounds": 1})
    record, call = play_bots(game, "seed", ["flat"]), ToolCall("c1", "python", '{"code": "1 / 0"}')
    asked = (Message("user", '["text that looks like parts"]'),)
    then = (*asked, Message("assistant", ("Wait.", call)), Message("tool", (ToolResult("c1", "Error", True),)))
    attempts = [Attempt(asked, Reply("Wait.", tool_calls=(call,))), Attempt(then, Reply("Done."))]
    record = replace(record, steps=[replace(record.steps[0], attempts=attempts)])
    with writer.write_run(tmp_path) as run:
        run.add(facts_of(record, game))
        run.commit()
    with read_run(tmp_path) as reader:
        assert reader.record(record.spec.id) == record


def test_a_match_comes_back_as_it_went_in_and_long_text_is_stored_once(tmp_path):
    game = feltbench.load_game("holdem", {"hands": 3})
    record = play_bots(game, "seed", ["tight", "random"])
    reply = Reply("nul \0 ♠", "thought", True, Usage(5, 4, 3, 2, 1), 12.5, 0.25, {"temperature": 1})
    attempt = Attempt(
        (Message("system", "rules " * 999), Message("user", "go")), reply, Rejection("illegal", "k", "No.")
    )
    record = replace(record, steps=[replace(step, attempts=[attempt, attempt]) for step in record.steps])
    with writer.write_run(tmp_path) as run:
        for _ in range(2):
            run.add(facts_of(record, game))
        run.commit()
    with read_run(tmp_path) as reader:
        assert reader.record(record.spec.id) == record
        assert reader.grades.score(record.spec.id, game.scoring.version) == game.scoring.score(record)
    assert sql(tmp_path, "SELECT count(*), max(length(body)) < 200 FROM texts") == [(4, 1)]


@pytest.mark.parametrize("spare_pages", [0, 3, 12])
def test_a_full_disk_is_a_clear_error_that_damages_nothing(stand_in, tmp_path, monkeypatch, spare_pages):
    def command(folder):
        return (
            "run",
            "roulette",
            "-p",
            f"m@{stand_in.url}",
            "--seed",
            "s",
            "--seeds",
            4,
            "--concurrency",
            2,
            "-o",
            folder,
        )

    def connect_to_small_disk(folder):
        connection = connect(folder)
        pages = connection.execute("PRAGMA page_count").fetchone()[0]
        connection.execute(f"PRAGMA max_page_count = {pages + spare_pages}")
        return connection

    connect = writer.connect_to_write
    with monkeypatch.context() as patch:
        patch.setattr(writer, "connect_to_write", connect_to_small_disk)
        ended = cli.feltbench(*command(tmp_path / "full"))
    assert ended.status == 3 and "disk is full" in ended.err
    assert sql(tmp_path / "full", "PRAGMA integrity_check") == [("ok",)]
    assert cli.feltbench(*command(tmp_path / "full")).status == 0
    assert stand_in.count <= 100 + 2
    cli.feltbench(*command(tmp_path / "clean"))
    assert play_of(tmp_path / "full") == play_of(tmp_path / "clean")


def test_a_run_from_a_newer_format_is_refused_and_left_alone(tmp_path):
    feltbench.run("roulette", "bot:flat", out=tmp_path, seeds=1)
    sql(tmp_path, "PRAGMA user_version = 99")
    before = (tmp_path / "run.sqlite").read_bytes()
    for command in (["leaderboard", tmp_path], ["run", "roulette", "-p", "bot:flat", "-o", tmp_path]):
        ended = cli.feltbench(*command)
        assert ended.status == 2 and "format 99, from a newer Feltbench" in ended.err
    assert (tmp_path / "run.sqlite").read_bytes() == before


def test_what_is_not_a_run_is_named(tmp_path):
    assert "There is no run" in cli.feltbench("leaderboard", tmp_path).err
    connection = sqlite3.connect(tmp_path / "run.sqlite")
    connection.execute("CREATE TABLE theirs (x)")
    connection.close()
    assert "is not a Feltbench run" in cli.feltbench("run", "roulette", "-p", "bot:flat", "-o", tmp_path).err
    (tmp_path / "run.sqlite").write_text("not a database, " * 99)
    assert "is damaged" in cli.feltbench("leaderboard", tmp_path).err
    assert "Cannot use" in cli.feltbench("run", "roulette", "-p", "bot:flat", "-o", tmp_path / "run.sqlite").err


def test_results_are_read_without_the_rules_and_other_versions_are_kept_apart(tmp_path, monkeypatch):
    run = feltbench.run("roulette", "bot:random", out=tmp_path, seeds=2)
    before, roulette = run.leaderboard(), type(feltbench.load_game("roulette"))
    monkeypatch.setattr(roulette, "rules_version", 2)
    with monkeypatch.context() as patch:
        patch.setattr(roulette, "start", None)
        assert run.leaderboard() == before
        assert "Roulette" in run.transcript(run.match_ids()[0]).title()
    with pytest.raises(
        feltbench.InputError, match=r"no longer has the rules of its Roulette.*Feltbench 2\.\S+ can finish"
    ):
        feltbench.run("roulette", "bot:random", out=tmp_path, seeds=2)
    feltbench.merge([feltbench.run("roulette", "bot:random", out=tmp_path / "new", seeds=2).folder], tmp_path)
    assert sorted((row.rules_version, row.matches) for row in run.leaderboard()) == [(1, 2), (2, 2)]
    assert (run.verify().matches, run.verify().other_versions) == (2, 2)


def test_a_corrected_scoring_is_applied_to_stored_matches(tmp_path):
    run = feltbench.run("roulette", "bot:random", out=tmp_path, seeds=2)
    right = run.leaderboard()
    sql(tmp_path, "UPDATE scores SET score = 123")
    sql(tmp_path, "UPDATE scores SET version = 0")
    sql(tmp_path, "UPDATE grades SET version = 0")
    assert run.leaderboard() == right
