"""Grading comes after play, loses nothing, and is done once."""

import time

import pytest
from feltbench_kuhn import Kuhn

import feltbench
from feltbench.core import Appraisal, Grader, Scoring
from feltbench.core.registry import build
from feltbench.grading import matches
from tests.conftest import installed
from tests.support.cli import feltbench as command
from tests.support.runs import rows_of, sql


class Watched(Scoring):
    scored, reviewed = [], []

    def before_scoring(self):
        pass

    def score(self, record):
        self.before_scoring()
        self.scored.append(record.spec.id)
        return super().score(record)

    def review_tallies(self, record, seat, appraisals):
        self.reviewed.append(record.spec.players[seat].name)
        return {"graded": len(appraisals)}


class Slow(Grader):
    is_slow = True

    def appraise(self, decision, observation, move):
        return Appraisal({}, "bet", move["action"], 0.5, 0.5)


class Scored(Kuhn):
    name = "graded"

    def __init__(self, options):
        super().__init__(options)
        self.scoring = Watched(self.scoring.metric)
        self.grader = Slow()


@pytest.fixture(autouse=True)
def graded():
    Watched.scored.clear()
    Watched.reviewed.clear()
    build.cache_clear()
    matches._prepared.cache_clear()
    yield from installed(graded=f"{__name__}:Scored")


def play(stand_in, folder, seeds=2):
    return feltbench.run("graded", [f"m@{stand_in.url}", "bot:sound"], out=folder, seeds=seeds, options={"hands": 2})


def test_a_slow_grader_leaves_latencies_true(stand_in, tmp_path, monkeypatch):
    in_flight = []
    stand_in.delay = 0.02
    monkeypatch.setattr(Watched, "before_scoring", lambda _: in_flight.append(stand_in.count) or time.sleep(0.25))
    started = time.monotonic()
    play(stand_in, tmp_path)
    assert in_flight == [stand_in.count] * 4
    (slowest,) = sql(tmp_path, "SELECT max(latency_ms) FROM attempts")[0]
    assert 20 <= slowest <= 1000 * (time.monotonic() - started - 4 * 0.25)


def test_a_grader_that_raises_loses_nothing(stand_in, tmp_path, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Watched, "before_scoring", lambda _: 1 / 0)
        with pytest.raises(feltbench.CheckFailed, match=r"ZeroDivisionError.*feltbench grade"):
            play(stand_in, tmp_path)
        assert len(sql(tmp_path, "SELECT 1 FROM results")) == 4
        assert "4 that the grader fails on" in command("leaderboard", tmp_path).out
    calls = stand_in.count
    assert command("grade", tmp_path).status == 0
    assert rows_of(play(stand_in, tmp_path))["m"].matches == 4 and stand_in.count == calls


def test_each_version_of_a_grade_is_made_once(stand_in, tmp_path, monkeypatch):
    run = play(stand_in, tmp_path)
    run.leaderboard()
    assert feltbench.grade(tmp_path) == feltbench.Grading(0, 0) and len(Watched.scored) == 4
    monkeypatch.setattr(Watched, "version", 2)
    assert feltbench.grade(tmp_path) == feltbench.Grading(4, 0)
    run.leaderboard()
    assert len(Watched.scored) == 8


def test_bots_are_reviewed_only_on_request(stand_in, tmp_path):
    play(stand_in, tmp_path)
    assert Watched.reviewed == ["m"] * 4
    assert feltbench.grade(tmp_path, bots=True) == feltbench.Grading(0, 4)
    assert Watched.reviewed[4:] == ["bot:sound"] * 4


def test_grading_that_was_stopped_goes_on_from_there(stand_in, tmp_path, monkeypatch):
    def stop_at_the_fourth(_):
        if len(Watched.scored) == 3:
            raise KeyboardInterrupt

    play(stand_in, tmp_path, seeds=4)
    Watched.scored.clear()
    monkeypatch.setattr(Watched, "version", 2)
    with monkeypatch.context() as stopping:
        stopping.setattr(Watched, "before_scoring", stop_at_the_fourth)
        assert command("grade", tmp_path).status == 130
    assert 5 <= feltbench.grade(tmp_path).scored < 8
