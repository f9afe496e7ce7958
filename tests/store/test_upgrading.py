"""A run that a release left half finished goes on as it would have there. Never rewrite the stored one."""

import hashlib
import json
import os
import shutil
import signal
import sqlite3
from pathlib import Path

import pytest

import feltbench
from feltbench.store.migrating import FORMAT_VERSION, migrate
from tests.support.cli import feltbench as command
from tests.support.runs import sql

STORED = Path(__file__).parents[1] / "data" / "unfinished-format-1"
GAMES = ("blackjack", "roulette", "holdem", "deal")
FLAGS = ("--against", "bot:house", "--seeds", 2, "--set", "rounds=4", "--set", "hands=4", "--set", "max_turns=10")


def copying_examples(call):
    """Now and then it gives no move."""
    examples = [line for line in call.messages[1][1].splitlines() if line.startswith('{"reasoning"')]
    return "hmm" if call.digest % 9 == 0 else examples[call.digest % len(examples)]


def digest_of(folder):
    """Of every prompt, reply, move and result."""
    run = feltbench.open_run(folder)
    played = [
        (match.spec.id, match.result.payoffs, step.move, [(a.messages[-1].text, a.reply.text) for a in step.attempts])
        for match in map(run.match, sorted(run.match_ids()))
        for step in match.steps
    ]
    return hashlib.sha256(json.dumps(played, sort_keys=True).encode()).hexdigest()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "run")


@pytest.mark.slow
def test_the_same_command_makes_only_the_remaining_calls(folder, stand_in):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    stand_in.responder = copying_examples
    assert command("run", *GAMES, "-p", f"m@{stand_in.url}", *FLAGS, "-o", folder).status == 0
    assert stand_in.count == expected["remaining_calls"] and digest_of(folder) == expected["digest"]
    assert command("verify", folder).status == 0

    assert command("run", *GAMES, "-p", "bot:random", *FLAGS, "-o", folder).status == 0
    assert sql(folder, "SELECT DISTINCT request_version FROM matches") == [(1,)]
    assert len({(row.game, row.prompt_version) for row in feltbench.open_run(folder).leaderboard()}) == len(GAMES)


def test_reading_never_writes(folder, tmp_path):
    before = (folder / "run.sqlite").read_bytes()
    exported = ("export", folder, "--format", "decisions", "-o", tmp_path / "decisions.jsonl")
    for arguments in (("leaderboard", folder), ("show", folder), ("verify", folder), exported):
        assert command(*arguments).status == 0
    assert (folder / "run.sqlite").read_bytes() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a fork")
def test_a_kill_at_any_statement_of_a_migration_loses_nothing(folder):
    def killed_at(statement):
        if child := os.fork():
            return os.waitpid(child, 0)[1] != 0
        connection, begun = sqlite3.connect(folder / "run.sqlite", isolation_level=None), []
        connection.set_trace_callback(
            lambda text: begun.append(text) or len(begun) < statement or os.kill(os.getpid(), signal.SIGKILL)
        )
        migrate(connection, 1)
        os._exit(0)

    replies, statement = sql(folder, "SELECT rowid, match_id, step FROM attempts"), 1
    while killed_at(statement):
        assert sql(folder, "PRAGMA user_version") == [(1,)]
        statement += 1
    assert statement > 10 and sql(folder, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert sql(folder, "SELECT rowid, match_id, step FROM attempts") == replies
    assert command("verify", folder).status == 0
