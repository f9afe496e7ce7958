"""One stand-in model, which sits the same exam through each library and through `feltbench exam`."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import feltbench
from feltbench.core.question import Question
from feltbench.core.registry import built_in_games
from feltbench.training.supply import prompt_rows
from tests.support.server import StandIn
from tests.support.wire import Answer

PAGE = Path(__file__).parents[2] / "docs" / "training.md"
GAMES = built_in_games()
QUESTIONS = 8


class Sat:
    """The exam as `feltbench exam` gave it: its rows by game, and each request that it sent."""

    questions, games = QUESTIONS, GAMES

    def __init__(self, server, folder):
        self.server = server
        run = feltbench.exam(GAMES, f"m@{server.url}", questions=QUESTIONS, retries=1, max_tokens=64_000, out=folder)
        self.rows = {row.game: row for row in run.leaderboard()}
        self.overall = self.rows["overall"]
        self.requests = self.take_requests()
        assert self.overall.failures.keys() >= {"empty", "truncated", "unparsable"}
        assert self.overall.fallback_rate

    def take_requests(self):
        calls, self.server.calls = self.server.calls, []
        return sorted(list(map(tuple, call.messages)) for call in calls if call.messages[1][1] in KEYS)


KEYS = {}


def unreliable(call):
    """Its reply depends on every message, and four in ten are unusable."""
    question = KEYS.get(call.messages[1][1])
    if question is None:
        return "A question that does not count."
    dice, pick = call.digest % 10, call.digest // 10
    move = json.dumps((question.best if dice > 6 else question.answers[pick % len(question.answers)]).move)
    unusable = ["", "<think>Hm.</think> I would rather not.", Answer(f"{move} Or rather", ending="length"), "{}"]
    return unusable[dice] if dice < len(unusable) else move


@pytest.fixture(scope="session")
def _sat_once(tmp_path_factory):
    for row in prompt_rows(GAMES, QUESTIONS, None):
        KEYS[row["prompt"][1]["content"]] = Question.from_json(row["answer_key"])
    with StandIn(unreliable) as server:
        yield Sat(server, tmp_path_factory.mktemp("exam"))


@pytest.fixture
def sat(_sat_once):
    _sat_once.take_requests()
    return _sat_once


@pytest.fixture
def command(tmp_path):
    """Run a library's command as the docs give it, with more flags, in an empty home. It can reach loopback alone."""
    (tmp_path / "sitecustomize.py").write_text(Path(__file__).with_name("loopback_only.py").read_text())
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    own = {"HOME": str(tmp_path), "PYTHONPATH": paths, "LOCAL_API_KEY": "none", "HF_HUB_OFFLINE": "1"}

    def run(program, url, *flags, name="feltbench-exam"):
        line = re.search(rf"^{program} (.*)", PAGE.read_text(encoding="utf-8"), re.MULTILINE)[1]
        line = line.replace("http://127.0.0.1:8080/v1", url).replace("feltbench-exam", name)
        words = [str(Path(sys.executable).with_name(program)), *shlex.split(line), *map(str, flags)]
        ended = subprocess.run(words, cwd=tmp_path, env=direct | own, capture_output=True, text=True, timeout=900)
        assert ended.returncode == 0, ended.stdout[-3000:] + ended.stderr[-3000:]
        assert [path.read_text() for path in tmp_path.glob("reached-for")] == []

    return run


@pytest.fixture
def estimator(stand_in, tmp_path):
    """Make the stand-in guess at blackjack's edges, and return its mastery of six in `feltbench exam`."""

    def guess(call):
        return json.dumps({"action": "estimate", "edge": call.digest % 7}) if call.digest % 4 else "I cannot."

    stand_in.responder = guess
    run = feltbench.exam("blackjack", f"m@{stand_in.url}", advanced=True, questions=6, out=tmp_path / "advanced")
    return run.leaderboard()[0].score
