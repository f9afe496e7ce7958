"""Runs that were stored by a release open, whole and with the same results, in every later one. Never rewrite them."""

import json
import shutil
from operator import attrgetter
from pathlib import Path

import pytest

import feltbench

STORED = sorted(path.parent for path in (Path(__file__).parents[1] / "data").glob("format-*/*/run.sqlite"))


EARLIER_PROMPTS = {f"format-1/{game}": 4 for game in ("blackjack", "roulette", "holdem", "deal")} | {
    "format-2/exam": 20
}
"""These count each run's matches whose prompts `verify` can no longer compare. They grow when a version rises."""
EARLIER_SCORES = {"format-1/holdem": 4, "format-2/holdem": 4, "format-2/exam": 36}
"""These count the matches whose scores it can no longer work out again, since a grader or a bot has changed."""


def test_there_is_a_run_of_each_game():
    assert {folder.name for folder in STORED} == {"blackjack", "roulette", "holdem", "deal", "exam", "advanced"}


@pytest.mark.slow
@pytest.mark.parametrize("stored", STORED, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_stored_run_opens_whole(stored, tmp_path):
    expected = json.loads((stored / "expected.json").read_text(encoding="utf-8"))
    run = feltbench.open_run(shutil.copytree(stored, tmp_path / "run"))
    # An exam's overall rows come last, and so are the ones kept.
    rows = {row.player: row for row in run.leaderboard()}
    assert rows.keys() == expected.keys()
    for player, figures in expected.items():
        if stored.match("format-1/blackjack") and figures["fallback_rate"]:
            # That release gave a fallback the default move's value, where it now earns at most a random move's.
            assert rows[player].score < figures.pop("score")
        assert {name: getattr(rows[player], name) for name in figures} == pytest.approx(figures)

    attempts = [attempt for match in run.match_ids() for step in run.match(match).steps for attempt in step.attempts]
    assert len(attempts) == expected["model"]["calls"] and any(attempt.rejection for attempt in attempts)
    assert all(attempt.reply.thinking and "Valid actions" in attempt.messages[1].text for attempt in attempts)
    assert all("model" in run.transcript(match) or "bot:" in run.transcript(match) for match in run.match_ids())
    run.export("decisions", tmp_path / "decisions.jsonl")
    exported = (tmp_path / "decisions.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(exported) == sum(figures["decisions"] for figures in expected.values())
    assert run.report(tmp_path / "site").is_file()
    # A merge grades everything again, so a score may move where a grader has improved.
    merged, kept = feltbench.merge([run.folder], tmp_path / "merged"), attrgetter("game", "player", "matches", "calls")
    assert sorted(map(kept, merged.leaderboard())) == sorted(map(kept, run.leaderboard()))
    if stored.name == "holdem":
        assert all(row.low < expected[row.player]["score"] < row.high for row in merged.leaderboard())
    assert stored.name in ("exam", "holdem") or merged.leaderboard() == run.leaderboard()

    # If a rules version rises, this fails. Decide then what the release can still prove of the runs before it.
    checked = run.verify()
    assert (checked.matches, checked.other_versions) == (len(run.match_ids()), 0)
    name = f"{stored.parent.name}/{stored.name}"
    assert checked.earlier_prompts == EARLIER_PROMPTS.get(name, 0)
    assert checked.earlier_scores == EARLIER_SCORES.get(name, 0)
    assert checked.earlier_reader == (0 if stored.parent.name == "format-3" else len(attempts))
