import json
import sys
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

import pytest

import feltbench
from feltbench.core.seeds import seeds_from_text
from tests.support.training import play

pytest.importorskip("verifiers")
pytestmark = pytest.mark.slow


def lines_of(folder, name):
    (path,) = folder.rglob(name)
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(params=["v1", "classic"])
def evaluate(request, command, tmp_path):
    """Each episode's reward and metrics, from the command of that generation of verifiers."""

    def v1(name, url, count, settings):
        flags = [word for key, value in settings.items() for word in (f"--env.taskset.{key}", as_flag(value))]
        command("eval", url, "--no-rich", *flags, name=name)
        traces = [trace for episode in lines_of(tmp_path, "traces.jsonl") for trace in episode["traces"]]
        return [{"reward": trace["rewards"]["feltbench"]["score"], **trace["metrics"]} for trace in traces]

    def classic(name, url, count, settings):
        command("vf-eval", url, "-n", count, "-r", 1, "-a", json.dumps(settings), "-s", "--disable-tui", name=name)
        return [{"reward": result["reward"], **result["metrics"]} for result in lines_of(tmp_path, "results.jsonl")]

    return {"v1": v1, "classic": classic}[request.param]


def as_flag(value):
    return value if isinstance(value, str) else json.dumps(value)


def test_verifiers_sends_the_requests_and_gives_the_skill_of_feltbench_exam(sat, evaluate):
    settings = {"games": sat.games, "questions": sat.questions, "retries": 1}
    episodes = evaluate("feltbench-exam", sat.server.url, sat.questions * len(sat.games), settings)
    assert sat.take_requests() == sat.requests
    assert fmean(episode["skill"] for episode in episodes) == pytest.approx(sat.overall.score)
    assert fmean(episode["reward"] for episode in episodes) == pytest.approx(sat.overall.score / 100)


def test_verifiers_gives_the_mastery_of_the_advanced_exam(estimator, stand_in, evaluate):
    episodes = evaluate("feltbench-exam", stand_in.url, 6, {"games": ["blackjack"], "questions": 6, "advanced": True})
    assert fmean(episode["mastery"] for episode in episodes) == pytest.approx(estimator)
    assert fmean(episode["reward"] for episode in episodes) == pytest.approx(estimator / 100)


def test_the_docs_name_the_release_that_is_installed_and_its_tasksets_need_no_classic_api():
    assert f"verifiers {version('verifiers')}" in (Path(__file__).parents[2] / "docs" / "training.md").read_text()
    import feltbench_exam
    import feltbench_match

    assert feltbench_exam.ExamTaskset and feltbench_match.MatchTaskset
    assert "feltbench.integrations.verifiers.classic" not in sys.modules


def reply_to(request):
    if len(request) % 5 == 0:
        return "I refuse."
    return json.dumps({"action": "check" if "check" in request.rpartition("Valid actions: ")[2] else "call"})


def test_a_match_earns_what_it_does_in_environment(stand_in, evaluate):
    stand_in.responder = lambda call: reply_to(call.prompt)
    shared = {"options": {"hands": 3}, "opponent": "bot:loose", "retries": 1}
    episodes = evaluate("feltbench-match", stand_in.url, 4, {"game": "holdem", "matches": 4, "seed": "s", **shared})
    expected = []
    for seed in seeds_from_text("s", 2):
        for seat in range(2):
            environment = feltbench.Environment("holdem", seat=seat, penalty=True, **shared)
            told = play(environment, seed, lambda feedback: reply_to(feedback.messages[-1]["content"]))
            expected.append((sum(each.reward for each in told), told[-1].score, sum(bool(each.error) for each in told)))
    assert sorted((episode["reward"], episode["score"], episode["unusable"]) for episode in episodes) == sorted(
        expected
    )
    assert any(unusable for _, _, unusable in expected)
