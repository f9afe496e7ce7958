"""A run that a release left half finished goes on as it would have there, or is refused."""

import hashlib
import json
import os
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

import feltbench
from feltbench.store.migrations import FORMAT_VERSION, migrate
from tests.support.cli import feltbench as command
from tests.support.runs import sql

DATA = Path(__file__).parents[1] / "data"
STORED = DATA / "unfinished-format-1"


def first_action(call):
    """Now and then it gives no move."""
    action = call.prompt.rpartition("Valid actions: ")[2].split(", ")[0]
    return "hmm" if call.digest % 5 == 0 else json.dumps({"action": action})


def digest_of(folder):
    """Return a hash of every prompt, reply and move."""
    run = feltbench.open_run(folder)
    played = (
        [match.spec.seed, step.number, step.move, [(a.messages[-1].text, a.reply.text) for a in step.attempts]]
        for match in map(run.match, run.match_ids())
        for step in match.steps
    )
    return hashlib.sha256("".join(sorted(json.dumps(each, sort_keys=True) for each in played)).encode()).hexdigest()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "run")


def unfinished(name, tmp_path):
    folder = shutil.copytree(DATA / "unfinished-format-2" / name, tmp_path / "run")
    return folder, json.loads((folder / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["matches", "kuhn-exam"])
def test_the_same_command_makes_only_the_remaining_calls(name, tmp_path, stand_in, kuhn):
    folder, expected = unfinished(name, tmp_path)
    stand_in.responder = first_action
    assert command(*expected["command"], "-p", f"m@{stand_in.url}", "-o", folder).status == 0
    assert stand_in.count == expected["remaining_calls"] and digest_of(folder) == expected["digest"]
    assert command("verify", folder).status == 0
    assert sql(folder / "format-2", "PRAGMA user_version") == [(2,)]


def test_an_exam_on_an_earlier_paper_is_refused_before_any_call(tmp_path, stand_in):
    folder, expected = unfinished("exam", tmp_path)
    ended = command(*expected["command"], "-p", f"m@{stand_in.url}", "-o", folder)
    assert (ended.status, stand_in.count) == (2, 0) and "Feltbench 1.1.0 can finish it." in ended.err


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_a_run_with_earlier_prompts_is_refused_before_any_call_and_left_as_it_is(folder, stand_in, flags):
    before = (folder / "run.sqlite").read_bytes()
    ended = command("run", "blackjack", "--set", "rounds=4", "-p", f"m@{stand_in.url}", "-o", folder, *flags)
    assert (ended.status, stand_in.count) == (2, 0) and "Feltbench 1.1.0 can finish it." in ended.err
    assert (folder / "run.sqlite").read_bytes() == before


def test_once_it_is_migrated_the_refusal_names_the_copy_that_the_earlier_release_opens(folder):
    feltbench.merge([folder], folder)
    with pytest.raises(feltbench.InputError, match=r"1\.1\.0 can finish it, with -o .*format-1"):
        feltbench.run("roulette", "bot:flat", out=folder, options={"rounds": 4})
    assert sql(folder / "format-1", "PRAGMA user_version") == [(1,)]


def test_reading_never_writes(folder, tmp_path):
    before = (folder / "run.sqlite").read_bytes()
    exported = ("export", folder, "--format", "decisions", "-o", tmp_path / "decisions.jsonl")
    for arguments in (("leaderboard", folder), ("show", folder), ("verify", folder), exported):
        assert command(*arguments).status == 0
    assert (folder / "run.sqlite").read_bytes() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a fork")
@pytest.mark.slow
@pytest.mark.parametrize(("stored", "version"), [(STORED, 1), (DATA / "unfinished-format-2" / "exam", 2)])
def test_a_kill_at_any_statement_of_a_migration_loses_nothing(stored, version, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")

    def killed_at(statement):
        if child := os.fork():
            return os.waitpid(child, 0)[1] != 0
        connection, begun = sqlite3.connect(folder / "run.sqlite", isolation_level=None), []
        connection.set_trace_callback(
            lambda text: begun.append(text) or len(begun) < statement or os.kill(os.getpid(), signal.SIGKILL)
        )
        migrate(connection, version)
        os._exit(0)

    replies, statement = sql(folder, "SELECT rowid, reply, step FROM attempts"), 1
    while killed_at(statement):
        assert sql(folder, "PRAGMA user_version") == [(version,)]
        statement += 1
    assert statement > 10 and sql(folder, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert sql(folder, "SELECT rowid, reply, step FROM attempts") == replies
    assert command("verify", folder).status == 0
