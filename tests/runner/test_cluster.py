import asyncio
import os
import signal

import pytest

import feltbench
from tests.support import cli
from tests.support.runs import play_of
from tests.support.server import legal_move

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")

pytestmark = pytest.mark.slow

RUN = {"seed": "s", "seeds": 6, "options": {"rounds": 6, "hands": 2}, "concurrency": 3}


@pytest.fixture(scope="module")
def client():
    http_on_loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2,
            host="127.0.0.1",
            processes=True,
            dashboard_address=None,
            scheduler_kwargs=http_on_loopback,
            env={"ONLY_ON_WORKERS": "sk-worker-0123456789"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        # Dask sets a worker's variables in the process that spawns it too.
        os.environ.pop("ONLY_ON_WORKERS", None)
        yield client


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

    stand_in.responder = kill_part_way
    feltbench.run(["roulette", "holdem"], players, out=tmp_path / "cluster", cluster=client.scheduler.address, **RUN)
    assert "was lost" in caplog.text
    assert play_of(tmp_path / "cluster") == play_of(tmp_path / "clean")
    assert needed <= stand_in.count - needed <= needed + 3
    assert stand_in.peak <= 3


def test_cluster_local_from_the_command_line(tmp_path):
    command = ("run", "roulette", "-p", "bot:random", "--seed", "s", "--seeds", 4, "-o")
    with cli.start(*command, tmp_path / "cluster", "--cluster", "local") as process:
        _, err = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in err, err
    cli.feltbench(*command, tmp_path / "here")
    assert play_of(tmp_path / "cluster") == play_of(tmp_path / "here")
