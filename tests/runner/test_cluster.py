import asyncio
import json
import os
import signal
from collections import Counter
from functools import partial
from importlib.metadata import EntryPoint

import pytest

import feltbench
from feltbench.core import registry
from tests.support import cli, quiz
from tests.support.runs import play_of, sql, wait_until
from tests.support.server import legal_move

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")

pytestmark = pytest.mark.slow

RUN = {"seed": "s", "seeds": 6, "options": {"rounds": 6, "hands": 2}, "concurrency": 3}


def local_cluster(workers, **options):
    http_on_loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=http_on_loopback,
        **options,
    )


@pytest.fixture(scope="module")
def client():
    with (
        local_cluster(2, env={"ONLY_ON_WORKERS": "sk-worker-0123456789"}) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        # Dask sets a worker's variables in the process that spawns it too.
        os.environ.pop("ONLY_ON_WORKERS", None)
        yield client


def tasks_done(cluster):
    """By name, as the scheduler counts them for its dashboard."""
    return Counter({name: tasks.state_counts["memory"] for name, tasks in cluster.scheduler.task_prefixes.items()})


def test_keys_come_from_the_workers_and_the_budget_holds_across_them(client, stand_in, tmp_path):
    arguments = {"key_envs": {"m": "ONLY_ON_WORKERS"}, "prices": {"m": (10, 10)}, "max_tokens": 50, "budget": 0.1}
    with pytest.raises(feltbench.RunPaused, match="budget"):
        feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, cluster=client.scheduler.address, **arguments)
    assert {call.key for call in stand_in.calls} == {"sk-worker-0123456789"}
    billed = sum(len(text) for call in stand_in.calls for _, text in call.messages) / 4 * 10 / 1e6
    assert 0.05 < billed <= 0.1


def test_a_key_that_a_worker_lacks_is_named_before_play(client, stand_in, tmp_path):
    with pytest.raises(feltbench.InputError, match=r"worker at tcp://127.0.0.1.*NOWHERE"):
        feltbench.run(
            "roulette", f"m@{stand_in.url}", out=tmp_path, cluster=client.scheduler.address, key_envs={"m": "NOWHERE"}
        )


def test_killing_a_worker_mid_run_costs_only_its_calls_in_flight(client, stand_in, tmp_path, caplog):
    players = [f"m@{stand_in.url}", "bot:random"]
    feltbench.run(["roulette", "holdem"], players, out=tmp_path / "clean", **RUN)
    needed, victim = stand_in.count, next(iter(client.run(os.getpid).values()))

    async def kill_part_way(call):
        if stand_in.count == needed + 20:
            os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        await asyncio.sleep(0.01)
        return legal_move(call)

    stand_in.responder, before = kill_part_way, tasks_done(client.cluster)
    feltbench.run(["roulette", "holdem"], players, out=tmp_path / "cluster", cluster=client.scheduler.address, **RUN)
    assert "was lost" in caplog.text
    assert play_of(tmp_path / "cluster") == play_of(tmp_path / "clean")
    assert needed <= stand_in.count - needed <= needed + 3
    assert stand_in.peak <= 3
    done = tasks_done(client.cluster) - before
    assert done["play_roulette"] >= 12 and done["play_holdem"] >= 12 and done["grade_match"]
    assert scores(tmp_path / "cluster") == scores(tmp_path / "clean")


def scores(folder):
    return [(row.player, row.score) for row in feltbench.open_run(folder).leaderboard()]


def test_a_private_exam_is_solved_asked_and_graded_on_the_cluster(client, quizzes, stand_in, tmp_path):
    answer, before = quiz.player(careless=0.5), tasks_done(client.cluster)
    stand_in.responder = lambda call: json.dumps(answer(*(text for _, text in call.messages)))
    client.run(install_quiz)
    exam = partial(feltbench.exam, "red", [f"m@{stand_in.url}", "bot:leftmost"], seed="private", questions=12)
    exam(out=tmp_path / "cluster", cluster=client.scheduler.address)
    exam(out=tmp_path / "here")
    assert play_of(tmp_path / "cluster") == play_of(tmp_path / "here") and stand_in.count == 24
    assert scores(tmp_path / "cluster") == scores(tmp_path / "here")
    done = tasks_done(client.cluster) - before
    assert done["solve_seed"] and done["play_red"] == 24 and done["grade_match"]


def install_quiz():
    registry.registered("feltbench.games")["red"] = EntryPoint("red", "tests.support.quiz:Red", "feltbench.games")


def test_grading_wakes_an_adaptive_cluster_that_has_no_workers(tmp_path):
    feltbench.run("roulette", "bot:random", out=tmp_path, seeds=6)
    expected = scores(tmp_path)
    sql(tmp_path, "DELETE FROM scores")
    sql(tmp_path, "DELETE FROM grades")
    with local_cluster(0, processes=False, protocol="tcp://") as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms")
        assert cli.feltbench("grade", tmp_path, "--cluster", cluster.scheduler_address).status == 0
        assert tasks_done(cluster)["grade_match"]
    assert len(sql(tmp_path, "SELECT * FROM grades")) == 6 and scores(tmp_path) == expected


def test_a_worker_that_joins_without_the_key_is_named_and_the_run_pauses(stand_in, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("feltbench.runner.cluster.driver.SECONDS_WITHOUT_WORKERS", 3)
    with local_cluster(0, processes=False, protocol="tcp://") as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=100)
        arguments = {"cluster": cluster.scheduler_address, "key_envs": {"m": "NOWHERE"}, "seeds": 2}
        with pytest.raises(feltbench.RunPaused, match="no worker that can be used"):
            feltbench.run("roulette", f"m@{stand_in.url}", out=tmp_path, **arguments)
    warnings = [record.message for record in caplog.records if record.name.startswith("feltbench")]
    assert sum("cannot play" in warning and "NOWHERE" in warning for warning in warnings) == 1 and not stand_in.count


def test_a_killed_driver_leaves_no_task_running_and_the_same_command_resumes(client, stand_in, tmp_path):
    stand_in.delay = 0.02
    command = ("run", "roulette", "-p", f"m@{stand_in.url}", "--seeds", 3, "--set", "rounds=10", "--concurrency", 3)
    command += ("-o", tmp_path, "--cluster", client.scheduler.address)
    with cli.start(*command) as process:
        wait_until(lambda: stand_in.count > 6)
        process.kill()
    wait_until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()), 10)
    assert cli.feltbench(*command).status == 0 and 30 <= stand_in.count <= 33


def test_cluster_local_from_the_command_line(tmp_path):
    command = ("run", "roulette", "-p", "bot:random", "--seed", "s", "--seeds", 4, "-o")
    with cli.start(*command, tmp_path / "cluster", "--cluster", "local") as process:
        _, err = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in err, err
    cli.feltbench(*command, tmp_path / "here")
    assert play_of(tmp_path / "cluster") == play_of(tmp_path / "here")
