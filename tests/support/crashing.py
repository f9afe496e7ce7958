"""This kills a run just before and just after each commit in turn, and resumes it.

python -m tests.support.crashing URL DIR [TOOL]

Each run is a fork of this process, which saves importing everything again.
"""

import os
import signal
import sys
from itertools import count

import feltbench
from feltbench.store.writer import RunWriter

TOOLS = sys.argv[3:]


def play(root, folder, name, tools=TOOLS):
    size = {"seeds": 1, "options": {"rounds": 1}} if TOOLS else {"seeds": 2, "options": {"rounds": 2}}
    feltbench.run("roulette", f"m@{root}/{name}/v1", out=f"{folder}/{name}", seed="s", tools=tools, **size)


def killed_at(boundary, *arguments):
    """Whether the run got as far as that boundary."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    boundaries, commit = count(1), RunWriter.commit

    def commit_or_die(writer):
        for act in (lambda: None, lambda: commit(writer)):
            act()
            if next(boundaries) == boundary:
                os.kill(os.getpid(), signal.SIGKILL)

    RunWriter.commit = commit_or_die
    play(*arguments)
    os._exit(0)


if __name__ == "__main__":
    root, folder = sys.argv[1:3]
    # The sandbox's threads would not survive a fork.
    play(root, f"{folder}/..", "warm", tools=None)
    for boundary in count(1):
        if not killed_at(boundary, root, folder, boundary):
            break
        killed_at(None, root, folder, boundary)
