"""A small exam in batches. As a program, it kills one at each step in turn and resumes it, printing what was billed:

python -m tests.support.batch_exam ROUTE DIR
"""

import json
import multiprocessing.connection
import os
import signal
import sys
from collections import Counter
from importlib.metadata import EntryPoint
from itertools import count
from pathlib import Path

import feltbench
from feltbench.core import registry
from feltbench.core.calls import Usage
from feltbench.runner.batches import queue
from feltbench.runner.calls import asking
from feltbench.store.writer import RunWriter
from tests.support.batches import EXPIRED, LEFT_OUT, BatchStandIn
from tests.support.routes import KEY
from tests.support.server import Answer, Error, legal_move

PROVIDERS = ("openai:gpt-4o", "anthropic:claude-haiku-4-5", "google:gemini-3.5-flash-lite")
QUICK = {"GATHER_SECONDS": 0.02, "FIRST_POLL_SECONDS": 0.002, "LISTING_SECONDS": 0.01}


def sit(url, route, folder, settings=None, questions=8, **arguments):
    address = url if route.startswith("openai") else url.removesuffix("/v1")
    player = feltbench.Player(f"m={route}", settings={"base_url": address, "key_env": "PLAYER_KEY", **(settings or {})})
    return feltbench.exam("red", player, out=folder, seed="batches", questions=questions, **arguments)


def answer(call):
    """Some first answers are unusable."""
    is_unusable = len(call.messages) == 2 and call.digest % 3 == 0
    return Answer("Hmm." if is_unusable else legal_move(call), usage=Usage(1000, 100))


def failing(server, step, error, times=1):
    left = [error] * times
    server.on_step = lambda name: left.pop() if name == step and left else None


def in_part():
    """A responder that fails the first three conversations that it sees, each in another way."""
    failures = [EXPIRED, LEFT_OUT, Error(500, "The server had an error.")]
    return lambda call: failures.pop() if failures else answer(call)


def _sit_until_killed(url, route, folder, boundary):
    """Dies just before or just after that commit."""
    boundaries, commit = count(1), RunWriter.commit

    def commit_or_die(writer):
        for act in (lambda: None, lambda: commit(writer)):
            has_changes = writer.connection.in_transaction
            act()
            if has_changes and next(boundaries) == boundary:
                os.kill(os.getpid(), signal.SIGKILL)

    RunWriter.commit = commit_or_die
    sit(url, route, folder, batch=True, budget=1, max_tokens=200)


def _killed_and_resumed(route, folder, boundary=None, step=None):
    """None if the exam ended before that commit, or that step of its talk with the provider."""
    server = BatchStandIn(in_part())
    server.polls_to_end, steps = 1, count(1)
    server.on_step = lambda name: child.kill() if next(steps) == step else None
    # Forked before the server's thread starts, which saves importing everything again.
    fork = multiprocessing.get_context("fork")
    ours, theirs = fork.Pipe()
    child = fork.Process(target=lambda: _sit_until_killed(theirs.recv(), route, folder, boundary))
    child.start()
    with server:
        ours.send(server.url)
        multiprocessing.connection.wait([child.sentinel])
        server.on_step = lambda name: None
        sit(server.url, route, folder, batch=True, budget=1, max_tokens=200)
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return Counter(server.billed.values()) if child.exitcode else None


def main(route, folder):
    os.environ["PLAYER_KEY"] = KEY
    registry.registered("feltbench.games")["red"] = EntryPoint("red", "tests.support.quiz:Red", "feltbench.games")
    vars(queue).update(QUICK)
    asking.FIRST_BACKOFF = 0.001
    with BatchStandIn(answer) as server:
        sit(server.url, route, folder / "direct", max_tokens=200)
    for kind in ("boundary", "step"):
        for number in count(1):
            billed = _killed_and_resumed(route, folder / f"{kind}-{number}", **{kind: number})
            if billed is None:
                break
            print(json.dumps([f"{kind}-{number}", billed]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
