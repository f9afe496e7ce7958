"""No paid call is lost or repeated."""

import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import feltbench
from tests.support import cli
from tests.support.runs import play_of, rows_of, sql, wait_until
from tests.support.server import legal_move

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs fork and POSIX signals")


def sometimes_wrong(call):
    return "Hmm." if call.digest % 3 == 0 else legal_move(call)


def command(server, folder):
    options = ("--seed", "s", "--seeds", 4, "--set", "rounds=10", "--concurrency", 3)
    return "run", "roulette", "-p", f"m@{server.url}", *options, "-o", folder


def test_a_rerun_plays_only_what_is_new(stand_in, tmp_path):
    def play(players, seeds):
        before = stand_in.count
        feltbench.run(
            "roulette", [f"{name}@{stand_in.url}" for name in players], out=tmp_path, seeds=seeds, options={"rounds": 2}
        )
        return stand_in.count - before

    assert [play("a", 2), play("a", 2), play("ba", 2), play("ab", 3), play("a", 1)] == [4, 0, 4, 4, 0]
    assert feltbench.open_run(tmp_path).verify().matches == 6


def test_other_settings_or_options_are_never_pooled(stand_in, tmp_path):
    for arguments in ({}, {"structured": True}, {"options": {"rounds": 2}}):
        run = feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, seeds=1, **arguments)
    rows = sorted((row.options["rounds"], row.player, row.matches) for row in run.leaderboard())
    assert rows == [(2, "m", 1), (25, "m", 1), (25, "m [structured]", 1)]


@posix_only
@pytest.mark.slow
def test_a_kill_at_each_write_boundary_ends_in_the_unbroken_result(stand_in, tmp_path):
    stand_in.responder = lambda call: "Hmm." if len(call.messages) == 2 else legal_move(call)
    script = [sys.executable, "-m", "tests.support.crashing", stand_in.root, tmp_path / "runs"]
    subprocess.run(script, cwd=Path(__file__).parents[2], check=True, timeout=170)
    *killed, unbroken = sorted((tmp_path / "runs").iterdir(), key=lambda folder: int(folder.name))
    calls = Counter(call.path.split("/")[1] for call in stand_in.calls)
    assert len(killed) >= 16 and sql(unbroken, "SELECT * FROM rejections")
    for folder in killed:
        assert play_of(folder) == play_of(unbroken)
        assert 0 <= calls[folder.name] - calls[unbroken.name] <= 2


@pytest.mark.slow
def test_kill_9_repeats_only_the_calls_in_flight(stand_in, tmp_path):
    stand_in.responder = sometimes_wrong
    assert cli.feltbench(*command(stand_in, tmp_path / "unbroken")).status == 0
    needed, stand_in.count, stand_in.delay = stand_in.count, 0, 0.05
    with cli.start(*command(stand_in, tmp_path / "killed")) as process:
        wait_until(lambda: stand_in.count >= 20)
        process.kill()
    stand_in.delay = 0
    assert cli.feltbench(*command(stand_in, tmp_path / "killed")).status == 0
    assert needed <= stand_in.count <= needed + 3
    assert play_of(tmp_path / "killed") == play_of(tmp_path / "unbroken")


@posix_only
@pytest.mark.slow
def test_ctrl_c_stores_the_calls_in_flight_and_exits_130(stand_in, tmp_path):
    stand_in.delay = 0.3
    with cli.start(*command(stand_in, tmp_path), preexec_fn=cli.hear_ctrl_c) as process:
        wait_until(lambda: stand_in.count >= 5)
        second = cli.feltbench(*command(stand_in, tmp_path))
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert (second.status, "in use by another process" in second.err) == (2, True)
    assert process.returncode == 130 and "Traceback" not in err
    stand_in.delay = 0
    assert cli.feltbench(*command(stand_in, tmp_path)).status == 0
    assert stand_in.count == 40 == rows_of(feltbench.open_run(tmp_path))["m"].calls
